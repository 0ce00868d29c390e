#!/usr/bin/python3
"""Checks that Csmith's programs keep their checksum through `lathe opt -O2` and on the GPU.

The reference is lli on clang's unoptimized IR. A program that it does not finish soon is left out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from checking import Check, Failed, run, run_checks
from modules import ROOT

REFERENCE_SECONDS = 5
CLANG = ["clang-22", "-w", "-xc", "-ffreestanding", "-O1", "-Xclang", "-disable-llvm-passes",
         "-emit-llvm", "-c", f"-I{Path(__file__).parent / 'csmith'}", "-I/usr/include/csmith",
         "-o-", "-"]
LLI = ["lli-22", "-O0"]


def generate(seed: int) -> bytes:
    # Csmith leaves a file in its working folder. On the GPU every call is inlined.
    with tempfile.TemporaryDirectory() as folder:
        command = ["csmith", "--seed", str(seed), "--no-argc", "--max-funcs", "4"]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout


def check(seed: int, options: argparse.Namespace, unfinished: list[int]) -> None:
    source = generate(seed)
    for_cpu = run(*CLANG, stdin=source)
    try:
        expected = subprocess.run(LLI, input=for_cpu, capture_output=True, check=True,
                                  timeout=REFERENCE_SECONDS).stdout.strip()
    except subprocess.TimeoutExpired:
        unfinished.append(seed)
        return

    optimized = run(options.lathe, "opt", "-O2", "-verify-each", stdin=for_cpu)
    if (actual := run(*LLI, stdin=optimized).strip()) != expected:
        raise Failed(f"after opt the checksum is {actual.decode()}, not {expected.decode()}")

    for_gpu = run(*CLANG, "--target=amdgcn-amd-amdhsa", f"-mcpu={options.cpu}", "-nogpulib",
                  stdin=source)
    for level in ("-O0", "-O2"):
        output = run(options.lathe, "run", level, "-verify-machineinstrs", "--grid=1", "--group=1",
                     "--buffer=u32:1", stdin=for_gpu)
        if (actual := output.split()[1]) != expected:
            raise Failed(f"at {level} the GPU gives {actual.decode()}, not {expected.decode()}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--cpu", default="gfx1100")
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.set_defaults(verbose=True)
    options = parser.parse_args()
    unfinished: list[int] = []
    checks: list[tuple[str, Check]] = [
        (f"seed {seed}", partial(check, seed, options, unfinished))
        for seed in range(options.seed, options.seed + options.count)
    ]
    status = run_checks("csmith", checks, options)
    print(f"Of those that passed, {len(unfinished)} were not compared, as they run too long.")
    return status


if __name__ == "__main__":
    sys.exit(main())
