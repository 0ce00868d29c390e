#!/usr/bin/python3
"""Compares the emulator's estimated cycles with llvm-mca-22's, on straight-line piglit kernels.

Both time llc's code for one wave, up to the issue of s_endpgm. llvm-mca gets no s_delay_alu, for
which it would count a cycle.
"""

import argparse
import json
import statistics
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from checking import Failed, run
from disassembly import Line, disassemble
from modules import Module
from piglit import make_piglit_parser
from piglit_runs import LLC, build, emulator, load_cases, run_case, select_piglit

CLOSE = 0.1
LEAST_SHARE_CLOSE = 0.9


def mca_cycles(lines: list[Line], cpu: str) -> int:
    text = "\n".join(line.text for line in lines if not line.matches("s_delay_alu"))
    report = json.loads(run(
        "llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-iterations=1", "-json",
        "-all-views=false", "-timeline", "-timeline-max-cycles=0", stdin=text.encode(),
    ))
    return int(report["CodeRegions"][0]["TimelineView"]["TimelineInfo"][-1]["CycleIssued"]) + 1


def compare_module(options: argparse.Namespace, test: tuple[Module, Path]) -> dict[str, float]:
    module, path = test
    code = build(module, LLC, Path(), options)
    functions = disassemble(code)
    ratios = {}
    for kernel, case in {case.kernel: case for case in load_cases(path, options.case)}.items():
        if any(line.matches("s_c?branch|s_swappc|s_barrier") for line in functions[kernel]):
            continue
        try:
            counts = run_case(emulator(options), code, case)
        except Failed:
            continue
        cycles = counts["estimated cycles"] / counts["waves"]
        ratios[f"{module.name}: {kernel}"] = cycles / mca_cycles(functions[kernel], options.cpu)
    return ratios


def main() -> int:
    options = make_piglit_parser(__doc__).parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        modules = pool.map(partial(compare_module, options), select_piglit(options))
        ratios = {name: ratio for module in modules for name, ratio in module.items()}
    far = {name: ratio for name, ratio in ratios.items() if abs(ratio - 1) > CLOSE}
    for name, ratio in far.items() if options.verbose else []:
        print(f"{ratio:6.2f} {name}")
    print(f"cost model over llvm-mca: {statistics.geometric_mean(ratios.values()):.3f} as the "
          f"geometric mean of {len(ratios)} kernels, {len(ratios) - len(far)} within {CLOSE:.0%}, "
          f"all from {min(ratios.values()):.2f} to {max(ratios.values()):.2f}")
    return 0 if len(far) <= (1 - LEAST_SHARE_CLOSE) * len(ratios) else 1


if __name__ == "__main__":
    sys.exit(main())
