"""Compiles saxpy.ll in this process, and writes saxpy.hsaco to the current folder."""

from pathlib import Path

import lathe

ir = (Path(__file__).parent.parent / "saxpy.ll").read_text(encoding="utf-8")
code_object, kernels = lathe.compile_with_report(ir, mcpu="gfx1100")
Path("saxpy.hsaco").write_bytes(code_object)
for kernel in kernels:
    print(f"{kernel.name}: {kernel.vgprs} VGPRs, {kernel.occupancy} waves on a SIMD")

try:
    lathe.compile(ir, mcpu="gfx9999")
except lathe.UnsupportedError as error:
    print("refused:", error)
