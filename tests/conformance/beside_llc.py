#!/usr/bin/python3
"""Runs Mesa's shaders and some of darktable's kernels with lathe's code and with llc-22's.

Both get the same random inputs, and all that they write or export is compared. Integers must be
equal. The compilers fuse different multiplications and additions, so floats get a tolerance.
"""

import argparse
import math
import random
import struct
import sys
import tempfile
from functools import partial
from pathlib import Path

from checking import Check, Failed, make_parser, run, run_checks
from modules import Module, select_modules
from peer import llc_code_object

# Relative to the larger of the two values and 1. Pixel shaders export halves.
TOLERANCE = 2.0 ** -14
TOLERANCE_OF_HALVES = 2.0 ** -9

IMAGE = "--image rgba32f:16x12"
SIZE = "--arg u32=16 --arg u32=12"
FILTER = f"{IMAGE} {IMAGE} {SIZE}"
MIX = f"{IMAGE} {FILTER}"

# By module and kernel, the arguments.
DARKTABLE = {
    ("basecurve", "basecurve_reduce"): FILTER,
    ("bloom", "bloom_threshold"): f"{FILTER} --arg f32=1.5 --arg f32=0.2",
    ("bspline", "blur_2D_Bspline_vertical"): f"{FILTER} --arg u32=2",
    ("demosaic_ppg", "clip_and_zoom"):
        f"{FILTER} --arg u32=0 --arg u32=0 --arg u32=16 --arg u32=12 --arg f32=0.75",
    ("demosaic_ppg", "color_smoothing"): f"{FILTER} --local 4096",
    ("extended", "splittoning"): FILTER + " --arg f32=0.2 --arg f32=0.5" * 3,
    ("extended", "velvia"): f"{FILTER} --arg f32=0.5 --arg f32=0.8",
    ("extended", "vibrance"): f"{FILTER} --arg f32=0.25",
    ("extended", "relight"): f"{FILTER} --arg f32=0.1 --arg f32=4 --arg f32=0.7",
    ("negadoctor", "negadoctor"): FILTER + " --arg f32=0.9,0.6,0.4,1" * 3 + " --arg f32=0.8" * 5,
    ("sharpen", "sharpen_mix"): f"{MIX} --arg f32=0.5 --arg f32=0.1",
    ("soften", "soften_overexposed"): f"{FILTER} --arg f32=0.8 --arg f32=1.2",
}


def words_buffer(floats: list[float], integers: dict[int, int]) -> str:
    words = list(struct.unpack(f"{len(floats)}I", struct.pack(f"{len(floats)}f", *floats)))
    for index, number in integers.items():
        words[index] = number
    return "--buffer u32=" + ",".join(map(str, words))


def shader_launches() -> dict[str, str]:
    """By the name of the file, the inputs that its descriptor tables ask for."""
    numbers = random.Random(1)

    def floats(count: int, most: float = 1) -> list[float]:
        return [round(numbers.uniform(0, most), 3) for _ in range(count)]

    pixels = "--grid 8,8 --group 8,4"
    attributes = " ".join("--attribute " + ",".join(map(str, floats(12))) for _ in range(2))
    constants = words_buffer(floats(96), {84: 20})
    texture = "--image rgba8:8x8 --sampler linear,normalized,repeat"
    vertices = words_buffer(floats(16 * 8, most=4), {})
    return {
        "cs_sort": "--grid 512 --group 256 --table 224 --buffer u32:513",
        "fs_loop": f"{pixels} --table 0 {constants} --arg u32=0 {attributes}",
        "fs_tex_discard": f"{pixels} --table 0,32,112,128,208 {constants} {texture} {texture} "
                          f"--arg u32=0 {attributes}",
        "vs_skin": f"--grid 8 --group 8 --table 0:64 {vertices} --arg u32=0 "
                   "--table 0,224 --buffer f32:96 --buffer f32:256",
    }


def are_close(ours: str, theirs: str, tolerance: float) -> bool:
    try:
        left, right = float(ours), float(theirs)
    except ValueError:
        return ours == theirs
    if math.isnan(left) or math.isnan(right):
        return math.isnan(left) and math.isnan(right)
    return math.isclose(left, right, rel_tol=tolerance, abs_tol=tolerance)


def compare(ours: str, theirs: str, tolerance: float) -> None:
    our_lines, their_lines = (dict(line.split(": ") for line in text.splitlines())
                              for text in (ours, theirs))
    if our_lines.keys() != their_lines.keys():
        raise Failed(f"only one of them gives '{min(our_lines.keys() ^ their_lines.keys())}'")
    for name, line in our_lines.items():
        allowed = TOLERANCE_OF_HALVES if name.startswith("mrt") else tolerance
        for index, (own, peer) in enumerate(zip(line.split(), their_lines[name].split())):
            if not are_close(own, peer, allowed):
                raise Failed(f"'{name}' has {own} at {index}, but {peer} with llc's code")


def check(own: list[str | Path], peer: Path, launch: str, tolerance: float,
          options: argparse.Namespace) -> None:
    command = [options.lathe, "run", *launch.split(), "--random=1"]
    theirs = run(*command, peer).decode()
    if theirs == run(*command, peer, "--max-groups=0").decode():
        raise Failed("it gave no results, so nothing was compared")
    for level in ("-O0", "-O2"):
        compare(run(*command, f"-mcpu={options.cpu}", level, *options.flags, *own).decode(),
                theirs, tolerance)


def check_kernel(module: Module, kernel: str, arguments: str, options: argparse.Namespace) -> None:
    assert module.optimized
    peer = llc_code_object(module.optimized, options.cpu, options.corpus / "llc")
    launch = f"--kernel {kernel} --grid 16,12 --group 8,4 {arguments}"
    check([module.raw], peer, launch, TOLERANCE, options)


def check_shader(path: Path, launch: str, options: argparse.Namespace) -> None:
    if "+wavefrontsize64" in path.read_text(encoding="utf-8"):
        launch += " -mattr=+wavefrontsize64"
    with tempfile.TemporaryDirectory() as folder:
        peer = Path(folder) / "llc.o"
        run("llc-22", f"-mcpu={options.cpu}", "-filetype=obj", "-o", peer,
            stdin=run("opt-22", "-O2", f"-mcpu={options.cpu}", path))
        check([path], peer, launch, 0 if path.stem.startswith("cs_") else TOLERANCE, options)


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--shaders", type=Path, help="a folder of Mesa's shaders for this GPU")
    options = parser.parse_args()
    modules = {module.name: module for module in select_modules(options)}
    checks: list[tuple[str, Check]] = [
        (kernel, partial(check_kernel, modules[f"darktable/{name}"], kernel, arguments, options))
        for (name, kernel), arguments in DARKTABLE.items() if f"darktable/{name}" in modules
    ]
    launches = shader_launches()
    for path in sorted(options.shaders.glob("*.ll")) if options.shaders else []:
        checks.append((path.stem, partial(check_shader, path, launches[path.stem], options)))
    return run_checks("beside llc", checks, options)


if __name__ == "__main__":
    sys.exit(main())
