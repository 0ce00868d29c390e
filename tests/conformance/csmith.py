#!/usr/bin/python3
"""Checks that Csmith's programs keep their checksum through `lathe opt -O2` and on the GPUs.

The reference is lli on clang's unoptimized IR. Many programs never end, and some take a packed
member for an aligned one, so a seed stands for the first of a series that does neither. Programs
and their checksums are kept in a folder.
"""

import argparse
import hashlib
import os
import signal
import subprocess
import sys
import tempfile
from functools import partial

from pathlib import Path

from checking import Check, Failed, run, run_checks
from modules import ROOT

HEADER = Path(__file__).parent / "csmith/csmith.h"
CSMITH = ["csmith", "--no-argc", "--max-funcs", "4"]
CLANG = ["clang-22", "-w", "-xc", "-ffreestanding", "-O1", "-Xclang", "-disable-llvm-passes",
         "-emit-llvm", "-c", "-idirafter", "/usr/include/csmith", "-o-", "-"]
TRAP_IF_MISALIGNED = ["-fsanitize=alignment", "-fsanitize-trap=alignment"]
# The default engine takes three times as long.
LLI = ["lli-22", "--jit-kind=mcjit", "-O0"]
REFERENCE_MILLISECONDS = 10
OPTIMIZED_MILLISECONDS = 900
# Between the seeds of a series.
STRIDE = 1_000_003
GPUS = "gfx1100,gfx1201,gfx942,gfx1030,gfx900,gfx803"


def generate(seed: int) -> bytes:
    # Csmith leaves a file in its working folder.
    with tempfile.TemporaryDirectory() as folder:
        command = [*CSMITH, "--seed", str(seed)]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout


def checksum_of(ir: bytes, milliseconds: int) -> bytes | None:
    """Gives None if the program needs more CPU time, or traps."""
    result = subprocess.run(LLI, input=ir, capture_output=True,
                            env=os.environ | {"MILLISECONDS": str(milliseconds)})
    if -result.returncode in (signal.SIGVTALRM, signal.SIGILL, signal.SIGTRAP):
        return None
    if result.returncode != 0:
        raise Failed(f"lli ends with status {result.returncode}")
    return result.stdout.strip()


def prepare(seed: int, folder: Path) -> None:
    clang = [*CLANG, f"-I{HEADER.parent}"]
    checksum = None
    while checksum is None:
        source = generate(seed)
        reference = run(*clang, *TRAP_IF_MISALIGNED, stdin=source)
        checksum = checksum_of(reference, REFERENCE_MILLISECONDS)
        seed += STRIDE
    for_cpu = run(*clang, stdin=source)
    for_gpu = run(*clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", stdin=source)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "program.c").write_bytes(source)
    (folder / "cpu.bc").write_bytes(for_cpu)
    (folder / "gpu.bc").write_bytes(for_gpu)
    # Written last, so that an interrupted run does not look finished.
    (folder / "checksum").write_bytes(checksum)


def check(seed: int, gpu: str, folder: Path, lathe: str) -> None:
    if not (folder / "checksum").exists():
        prepare(seed, folder)
    expected = (folder / "checksum").read_bytes()

    def compare(actual: bytes | None, place: str) -> None:
        if actual is None:
            raise Failed(f"{place} it traps or does not end")
        if actual != expected:
            raise Failed(f"{place} the checksum is {actual.decode()}, not {expected.decode()}")

    optimized = run(lathe, "opt", "-O2", "-verify-each", folder / "cpu.bc")
    compare(checksum_of(optimized, OPTIMIZED_MILLISECONDS), "after opt")
    for level in ("-O0", "-O2"):
        output = run(lathe, "run", folder / "gpu.bc", f"-mcpu={gpu}", level, "--max-seconds=0",
                     "-verify-machineinstrs", "--grid=1", "--group=1", "--buffer=u32:1")
        compare(output.split()[1], f"at {level}")


def recipe() -> str:
    """Changes when the kept programs are out of date."""
    commands = repr([CSMITH, CLANG, TRAP_IF_MISALIGNED])
    return hashlib.sha256(HEADER.read_bytes() + commands.encode()).hexdigest()[:8]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--cpu", default=GPUS, help="the GPUs, which take turns")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/csmith",
                        help="where to keep the programs")
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.set_defaults(verbose=True)
    options = parser.parse_args()
    gpus = options.cpu.split(",")
    programs = options.programs / recipe()
    checks: list[tuple[str, Check]] = []
    for seed in range(options.seed, options.seed + options.count):
        gpu, folder = gpus[seed % len(gpus)], programs / str(seed)
        checks.append((f"{folder}, {gpu}", partial(check, seed, gpu, folder, options.lathe)))
    return run_checks("csmith", checks, options)


if __name__ == "__main__":
    sys.exit(main())
