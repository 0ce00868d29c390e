#!/usr/bin/python3
"""Runs the first work-group of each tinygrad kernel on random data, compiled and interpreted.

The interpreter could share a mistake about where a wave keeps its matrices, so the GEMM kernels
are also compared with NumPy's product.
"""

import argparse
import math
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy
from numpy.typing import NDArray

from checking import Check, Failed, make_parser, run, run_checks
from modules import select_modules
from peer import tinygrad_code_object

LLVM = "llvm"
# The longest group takes about as long as `lathe run` allows by default.
MAX_SECONDS = "--max-seconds=120"
# Relative to the largest element. The results are rounded to 16 bits.
PRODUCT_TOLERANCE = 2.0 ** -7


def launch_of(path: Path) -> list[str]:
    launch = re.search(r"(?m)^; LAUNCH:(.*)", path.read_text(encoding="utf-8"))
    if launch is None:
        raise Failed("it has no '; LAUNCH:' line")
    return launch[1].split()


def run_first_group(path: Path, level: str, options: argparse.Namespace, *flags: str) -> bytes:
    code, how = path, [f"-O{level}"]
    if level == LLVM:
        code, how = tinygrad_code_object(path, options.cpu, options.corpus / "llc"), []
    return run(
        options.lathe, "run", code, f"-mcpu={options.cpu}", "-mattr=+cumode", *how,
        *launch_of(path), f"--random={options.seed}", "--max-groups=1", MAX_SECONDS,
        *flags, *options.flags,
    )


def load_square(path: Path) -> NDArray[numpy.float32]:
    """NumPy has no bfloat, so those are saved as integers."""
    array = numpy.load(path)
    if array.dtype == numpy.uint16:
        array = (array.astype(numpy.uint32) << 16).view(numpy.float32)
    return numpy.asarray(array, numpy.float32).reshape(math.isqrt(array.size), -1)


def check_product(path: Path, level: str, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as before, tempfile.TemporaryDirectory() as after:
        run_first_group(path, level, options, "--max-groups=0", f"--save={before}")
        run_first_group(path, level, options, f"--save={after}")
        product, left, right = (load_square(Path(after) / f"arg{index}.npy") for index in range(3))
        rows, columns = numpy.nonzero(product != load_square(Path(before) / "arg0.npy"))
    expected = numpy.einsum("ij,ji->i", left[rows], right[:, columns])
    error = abs(product[rows, columns] - expected).max() / abs(expected).max()
    if not error <= PRODUCT_TOLERANCE:
        raise Failed(f"it differs from the plain product by {error:.3g} of the largest element")


def check(path: Path, level: str, options: argparse.Namespace) -> None:
    if b"; 0 changed" in run_first_group(path, level, options, f"--check={path}", "--quiet"):
        raise Failed("the kernel wrote nothing, so nothing was compared")
    if path.name.startswith("gemm-"):
        check_product(path, level, options)


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("-O", dest="levels", action="append",
                        help=f"by default 0 and 2; {LLVM} takes LLVM's code in place of lathe's")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    checks: list[tuple[str, Check]] = [
        (f"{module.name} -O{level}", partial(check, module.raw, level, options))
        for module in select_modules(options) if module.source == "tinygrad"
        for level in options.levels or ["0", "2"]
    ]
    return run_checks("tinygrad", checks, options)


if __name__ == "__main__":
    sys.exit(main())
