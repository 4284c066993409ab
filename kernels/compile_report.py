"""Compile the Triton kernels at the full model's sizes, with no GPU, and print what each one uses as JSON."""

import argparse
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

from bip3d_kernels.cuda import aggregation, deformable, norm, windows
from bip3d_kernels.cuda.common import launch_options

SCALARS = dict.fromkeys(("near", "bins_per_metre", "epsilon"), "fp32")
SCALARS |= dict.fromkeys(("rows", "queries", "tokens", "windows", "heads"), "i32")


def variants(dtype: str) -> Iterator[tuple[str, Any, dict[str, Any], dict[str, str]]]:
    """Yield each kernel's name, function, constants, and the pointer types that are not float32."""
    for direction, backward in (("forward", False), ("backward", True)):
        fixed = deformable.constants(backward, heads=8, channels=32, levels=4, points=4)
        pointers = dict.fromkeys(("values", "output", "offsets", "grad_offsets"), dtype) | {"levels": "i64"}
        yield f"deformable {direction}", deformable.kernel, fixed, pointers
        for mode, bins in (("plain", 0), ("depth-weighted", 64)):
            fixed = aggregation.constants(groups=8, channels=32, levels=4, points=16, bins=bins)
            pointers = {"values": dtype, "levels": "i64", "view_starts": "i64"}
            yield f"{mode} aggregation {direction}", getattr(aggregation, f"{direction}_kernel"), fixed, pointers
        if dtype != "fp32":  # The model leaves these two to PyTorch in float32.
            pointers = dict.fromkeys(("x", "output", "grad_output", "grad_x"), dtype)
            yield f"layer norm {direction}", getattr(norm, f"{direction}_kernel"), norm.constants(96), pointers
            pointers = dict.fromkeys(("qkv", "padding", "output", "grad_qkv"), dtype) | {
                "slots": "i32",
                "regions": "i32",
            }
            for size in (7, 12):
                fixed = windows.constants(channels=32, area=size**2) | {"BACKWARD": backward}
                yield f"{size}×{size} windows {direction}", windows.kernel, fixed, pointers


def resources(kernel: Any, constants: dict[str, Any], pointers: dict[str, str], architecture: int) -> dict[str, int]:
    options = {name: constants.pop(name) for name in (*launch_options(1), "maxnreg") if name in constants}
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
    return {
        "registers": numbers["REG"],
        "spilled_bytes": numbers["STACK"] + numbers["LOCAL"],
        "shared_bytes": binary.metadata.shared,
        "conversions_in_loops": conversions_in_loops(binary.asm["ttgir"]),
        "barriers": len(re.findall(r"\bbar(?:rier)?\.sync", binary.asm["ptx"])),
    }


def conversions_in_loops(code: str) -> int:
    """Count the layout conversions inside loops. Each one passes a tensor among threads, mostly via shared memory."""
    loops = re.findall(r"^( +)[^\n]*scf\.for (.*?)^\1\}", code, re.MULTILINE | re.DOTALL)
    return sum(body.count("ttg.convert_layout") for _, body in loops)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--architectures", type=int, nargs="+", default=[80, 89, 90])
    parser.add_argument("--dtypes", nargs="+", default=["fp32", "bf16", "fp16"])
    options = parser.parse_args()
    for architecture, dtype in product(options.architectures, options.dtypes):
        for name, *variant in variants(dtype):
            kernel, constants, pointers = variant
            usage = resources(kernel, constants, pointers, architecture)
            row = {"kernel": name, "target": f"sm_{architecture}", "dtype": dtype, **usage}
            print(json.dumps(row, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
