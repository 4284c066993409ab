"""Compile the Triton kernels at the full model's sizes, with no GPU, and print their registers and spills as JSON."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from bip3d_kernels.cuda import aggregation, deformable

SCALARS = {"near": "fp32", "bins_per_metre": "fp32", "rows": "i32", "queries": "i32", "tokens": "i32"}


def variants(dtype: str) -> Iterator[tuple[str, Any, dict[str, Any], dict[str, str]]]:
    """Yield each kernel's name, function, constants, and the pointer types that are not float32."""
    for direction in ("forward", "backward"):
        fixed = deformable.constants(heads=8, channels=32, levels=4, points=4) | {"BACKWARD": direction == "backward"}
        yield f"deformable {direction}", deformable.kernel, fixed, {"values": dtype, "output": dtype, "levels": "i64"}
        for mode, bins in (("plain", 0), ("depth-weighted", 64)):
            fixed = aggregation.constants(groups=8, channels=32, levels=4, points=16, bins=bins)
            pointers = {"values": dtype, "levels": "i64", "view_starts": "i64"}
            yield f"{mode} aggregation {direction}", getattr(aggregation, f"{direction}_kernel"), fixed, pointers


def resources(kernel: Any, constants: dict[str, Any], pointers: dict[str, str], architecture: int) -> dict[str, int]:
    options = {name: constants.pop(name) for name in ("num_warps", "maxnreg") if name in constants}
    signature = {
        name: "constexpr" if name in constants else SCALARS.get(name, "*" + pointers.get(name, "fp32"))
        for name in kernel.arg_names
    }
    # As at a real launch: torch aligns its allocations, which lets Triton vectorise loads.
    aligned = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(signature.values()) if kind.startswith("*")}
    source = ASTSource(kernel, signature, constants, aligned)
    binary = triton.compile(source, target=GPUTarget("cuda", architecture, 32), options=options)
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        file.write(binary.asm["cubin"])
        file.flush()
        usage = subprocess.check_output([triton.knobs.nvidia.cuobjdump.path, "-res-usage", file.name], text=True)
    numbers = {key: int(value) for key, value in re.findall(r"(REG|STACK|LOCAL):(\d+)", usage)}
    return {"registers": numbers["REG"], "spilled_bytes": numbers["STACK"] + numbers["LOCAL"]}


def main() -> None:
    for architecture, dtype in product((80, 89, 90), ("fp32", "bf16", "fp16")):
        for name, *variant in variants(dtype):
            kernel, constants, pointers = variant
            usage = resources(kernel, constants, pointers, architecture)
            print(json.dumps({"kernel": name, "target": f"sm_{architecture}", "dtype": dtype, **usage}), flush=True)


if __name__ == "__main__":
    main()
