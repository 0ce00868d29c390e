#!/usr/bin/python3
"""Checks that lathe finds miscompiles that are known: LLVM 22's own, and one from a bug report.

A later release of LLVM may mend its faults, so this is not among the tests.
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
from stated_values import Function

FUNNEL_SHIFT = b"""
define <2 x i16> @f(<2 x i16> %v) {
  %r = call <2 x i16> @llvm.fshl(<2 x i16> zeroinitializer, <2 x i16> %v, <2 x i16> <i16 32, i16 3>)
  ret <2 x i16> %r
}
"""


def expect(status: int, words: str, *command: str | Path) -> None:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(result.stdout.partition("\n")[0])
    if result.returncode != status or words not in result.stdout:
        raise Failed(f"expected status {status} and '{words}', got status {result.returncode}")


def verify(lathe: str, folder: Path, before: bytes, after: bytes, status: int, words: str) -> None:
    (folder / "before.ll").write_bytes(before)
    (folder / "after.ll").write_bytes(after)
    expect(status, words, lathe, "verify", folder / "before.ll", folder / "after.ll")


def check_llc(lathe: str, folder: Path, name: str) -> None:
    """Runs the file's cases as the lanes of one wave."""
    function = Function(ROOT / "tests/lit/wrong-code" / f"{name}.ll")
    parameters, loads, buffers = [], [], []
    for at, width in enumerate(function.widths):
        parameters.append(f"ptr addrspace(1) %in{at}")
        loads += [f"%p{at} = getelementptr i{width}, ptr addrspace(1) %in{at}, i32 %lane",
                  f"%a{at} = load i{width}, ptr addrspace(1) %p{at}"]
        values = ",".join(str(case.arguments[at]) for case in function.cases)
        buffers.append(f"--buffer=u{width}={values}")
    source, code = folder / "kernel.ll", folder / "kernel.hsaco"
    source.write_bytes(run("opt-22", "-S", "-mtriple=amdgcn-amd-amdhsa", "-passes=inline",
                           stdin=function.with_kernel(parameters, loads)))
    run("llc-22", "-mcpu=gfx1100", "-filetype=obj", source, "-o", folder / "kernel.o")
    run("ld.lld-22", "-shared", folder / "kernel.o", "-o", code)
    lanes = len(function.cases)
    expect(1, "arg0", lathe, "run", code, f"--check={source}", "--quiet", f"--grid={lanes}",
           f"--group={lanes}", f"--buffer=u{function.result_width}:{lanes}", *buffers)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("--shader", type=Path,
                        help="Mesa's pixel shader from LLVM's bug report on isKnownNonZero")
    parser.set_defaults(jobs=1, verbose=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        compare = partial(verify, options.lathe, Path(name))
        combined = run("opt-22", "-S", "-passes=instcombine", stdin=FUNNEL_SHIFT)
        checks: list[tuple[str, Check]] = [
            ("opt-22 on fshl", partial(compare, FUNNEL_SHIFT, combined, 1, "refuted"))]
        checks += [(f"llc-22 on {case}", partial(check_llc, options.lathe, Path(name), case))
                   for case in ("mul24-mask-lost", "sdiv-narrow-overflow")]
        if options.shader:
            shader = options.shader.read_bytes()
            right = run(options.lathe, "opt", "-O2", "-S", stdin=shader)
            wrong = shader.replace(b"icmp ne i32 %33, 1", b"icmp eq i32 0, 0")
            checks += [("the shader at -O2", partial(compare, shader, right, 0, "proved")),
                       ("the miscompiled shader",
                        partial(compare, shader, wrong, 1, "other arguments for"))]
        return run_checks("known faults", checks, options)


if __name__ == "__main__":
    sys.exit(main())
