#!/usr/bin/python3
"""Checks the values that a file states for its function @f, in lines like `; CASE: 2, 3 -> 5`.

Each case runs with uniform arguments, and then all run as the lanes of one wave, at -O0 and -O2.
The parameters and the result are i8, i16, i32 or i64.
"""

import argparse
import os
import re
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from checking import Check, Failed, run, run_checks
from modules import ROOT


@dataclass(frozen=True)
class Case:
    arguments: list[int]
    result: int


class Function:
    def __init__(self, path: Path) -> None:
        self.text = path.read_text(encoding="utf-8-sig")
        signature = re.search(r"(?m)^define .*?i(\d+) @f\((.*)\)", self.text)
        self.cases = [
            Case([int(argument, 0) for argument in arguments.split(",")], int(result, 0))
            for arguments, result in re.findall(r"(?m)^; CASE:(.*)->(.*)", self.text)
        ]
        if signature is None or not self.cases:
            raise SystemExit(f"{path} needs a function @f and a CASE line")
        self.result_width = int(signature[1])
        self.widths = [int(width) for width in re.findall(r"(?:^|,)\s*i(\d+)", signature[2])]

    def with_kernel(self, parameters: list[str], loads: list[str]) -> bytes:
        """Adds a kernel in which each lane stores f(%a0, %a1, ...)."""
        result = f"i{self.result_width}"
        arguments = ", ".join(f"i{width} %a{index}" for index, width in enumerate(self.widths))
        return "\n".join([
            self.text,
            f"define amdgpu_kernel void @cases(ptr addrspace(1) %out, {', '.join(parameters)}) {{",
            "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
            *loads,
            f"%result = call {result} @f({arguments})",
            f"%slot = getelementptr {result}, ptr addrspace(1) %out, i32 %lane",
            f"store {result} %result, ptr addrspace(1) %slot",
            "ret void",
            "}",
        ]).encode()

    def expect(self, command: list[str], ir: bytes, cases: list[Case], inputs: list[str]) -> None:
        lanes = len(cases)
        output = run(*command, f"--grid={lanes}", f"--group={lanes}",
                     f"--buffer=u{self.result_width}:{lanes}", *inputs, stdin=ir)
        values = output.splitlines()[0].split()[1:]
        for case, value in zip(cases, values, strict=True):
            if int(value) != case.result % 2 ** self.result_width:
                raise Failed(f"f{tuple(case.arguments)} is {int(value)}, not {case.result}")

    def check_uniform(self, command: list[str]) -> None:
        ir = self.with_kernel([f"i{width} %a{at}" for at, width in enumerate(self.widths)], [])
        for case in self.cases:
            inputs = [f"--arg=u{width}={value % 2 ** width}"
                      for width, value in zip(self.widths, case.arguments, strict=True)]
            self.expect(command, ir, [case], inputs)

    def check_lanes(self, command: list[str]) -> None:
        parameters, loads, inputs = [], [], []
        for at, width in enumerate(self.widths):
            parameters.append(f"ptr addrspace(1) %in{at}")
            loads.append(f"%p{at} = getelementptr i{width}, ptr addrspace(1) %in{at}, i32 %lane")
            loads.append(f"%a{at} = load i{width}, ptr addrspace(1) %p{at}")
            values = (str(case.arguments[at] % 2 ** width) for case in self.cases)
            inputs.append(f"--buffer=u{width}={','.join(values)}")
        self.expect(command, self.with_kernel(parameters, loads), self.cases, inputs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("--cpu", "-mcpu", default="gfx1100")
    parser.add_argument("-mattr", default="")
    parser.set_defaults(jobs=1, verbose=True)
    options = parser.parse_args()
    checks: list[tuple[str, Check]] = []
    for path in options.files:
        function = Function(path)
        for level in ("-O0", "-O2"):
            command = [options.lathe, "run", f"-mcpu={options.cpu}", level,
                       "-verify-machineinstrs"]
            command += [f"-mattr={options.mattr}"] if options.mattr else []
            checks += [
                (f"{path.stem} {level} uniform", partial(function.check_uniform, command)),
                (f"{path.stem} {level} as lanes", partial(function.check_lanes, command)),
            ]
    return run_checks("stated-values", checks, options)


if __name__ == "__main__":
    sys.exit(main())
