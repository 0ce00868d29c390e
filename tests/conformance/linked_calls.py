"""Checks the calling convention: lathe's functions and llc's call each other.

Each case is a chain of functions with random signatures. The compilers take turns along it,
ld.lld links the objects, and the result must be what the interpreter gets from the whole IR.
"""

import argparse
import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

from call_chain import Chain
from checking import Failed, run, run_checks
from modules import ROOT

WORK_ITEMS = 70

# llc gives a kernel only the registers that the functions of its own module use.
ROOM_FOR_CALLEES = """
define void @room() {
  call void asm sideeffect "", "~{v255},~{s87}ACCUMULATORS"()
  ret void
}
"""


def check(seed: int, options: argparse.Namespace) -> None:
    modules = Chain(random.Random(seed)).modules()
    target = [f"-mcpu={options.cpu}", *([f"-mattr={options.mattr}"] if options.mattr else [])]
    has_accumulators = options.cpu.startswith(("gfx90a", "gfx94"))
    room = ROOM_FOR_CALLEES.replace("ACCUMULATORS", ",~{a63}" if has_accumulators else "")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.save / str(seed) if options.save else Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        sources = [folder / f"{index}.ll" for index in range(len(modules))]
        for index, (source, text) in enumerate(zip(sources, modules)):
            source.write_text(text)
            if (index + seed) % 2 == 0:
                run(options.lathe, "compile", *target, "-verify-machineinstrs", *options.flags,
                    source, "-o", source.with_suffix(".o"))
            else:
                run("llc-22", *target, "-filetype=obj", "-o", source.with_suffix(".o"),
                    stdin=(text + (room if index == 0 else "")).encode())
        whole, code = folder / "whole.bc", folder / "linked.hsaco"
        run("llvm-link-22", *sources, "-o", whole)
        run("ld.lld-22", "-shared", *(source.with_suffix(".o") for source in sources), "-o", code)
        try:
            run(options.lathe, "run", code, f"--check={whole}", "--quiet", "--grid", "70,1,2",
                "--group", "35,1,2", "--buffer", f"u32:{2 * WORK_ITEMS}")
        except Failed as failure:
            raise Failed(str(failure).replace(str(folder), "")) from None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("--cpu", default="gfx1100")
    parser.add_argument("--mattr", default="")
    parser.add_argument("--flag", action="append", default=[], dest="flags",
                        help="pass this on to lathe, as in --flag=-O0")
    parser.add_argument("--seed", type=int, default=0, help="that of the first case")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--save", type=Path, help="keep each case's files in this folder")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("-v", "--verbose", action="store_true", help="list every failure")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.count)
    checks = [(f"seed {seed}", partial(check, seed, options)) for seed in seeds]
    return run_checks(f"Linked calls on {options.cpu}", checks, options)


if __name__ == "__main__":
    sys.exit(main())
