"""Strict loading, with errors that name the tensors."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from bip3d.errors import Bip3dError


class SkipInit(TorchFunctionMode):
    """Skips random initialisation, which takes seconds, in a network whose weights will all be loaded."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is Tensor.normal_:  # A truncated normal draws until its values are in range, so they must be set.
            return args[0].zero_()
        if getattr(function, "__name__", "") in ("uniform_", "normal_", "kaiming_uniform_", "erfinv_"):
            return args[0] if args else kwargs["tensor"]
        return function(*args, **kwargs or {})


def load_strict(
    module: nn.Module, state: Mapping[str, Tensor], source: str, origins: Mapping[str, str] | None = None
) -> None:
    """Load `state`, which must match the module exactly. `origins` maps our tensor names to those in `source`."""
    expected, origins = module.state_dict(), origins or {}
    problems = [f"{origins.get(name, name)} is not part of the model" for name in state if name not in expected]
    for name, tensor in expected.items():
        if name not in state:
            problems.append(f"{origins.get(name, name)} is missing")
        elif state[name].shape != tensor.shape:
            problems.append(f"{origins.get(name, name)} is {tuple(state[name].shape)}, not {tuple(tensor.shape)}")
    if problems := list(dict.fromkeys(problems)):
        more = f"; and {len(problems) - 6} more" if len(problems) > 6 else ""
        raise Bip3dError(f"{source}: {'; '.join(problems[:6])}{more}")
    module.load_state_dict(state)
