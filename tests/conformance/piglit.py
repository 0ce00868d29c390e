#!/usr/bin/python3
"""Runs piglit's OpenCL cases in the emulator, with llc-22's code and with lathe's.

It fails if llc's code passes under 97% of the cases or draws a report of a missing wait or a
hazard, or if lathe's code fails a case that llc's passes.
"""

import argparse
import re
import shlex
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from checking import EXAMPLES_OF_A_CAUSE, Failed, cause_of, make_parser
from modules import Module
from piglit_cases import Case
from piglit_runs import (
    INTERPRETER, LLC, Statistics, build, emulator, launch_words, load_cases, run_case,
    select_piglit,
)

LEAST_SHARE_FOR_LLC = 0.97

Outcome = Statistics | Failed


@dataclass
class Result:
    module: Module
    case: Case
    # By compiler.
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.module.name}: {self.case.name}"

    def command(self) -> str:
        words = launch_words(self.case, Path(tempfile.gettempdir()))
        return shlex.join(["lathe", "run", str(self.module.raw), *words])


def run_with(compiler: str, module: Module, cases: list[Case],
             options: argparse.Namespace) -> list[Outcome]:
    runner = emulator(options)
    if options.runner:
        runner = [*shlex.split(options.runner)]
    if compiler == INTERPRETER:
        runner = [*emulator(options), "--interpret"]
    outcomes: list[Outcome] = []
    with tempfile.TemporaryDirectory() as folder:
        try:
            code = build(module, compiler, Path(folder), options)
        except Failed as failure:
            return [failure] * len(cases)
        for case in cases:
            try:
                outcomes.append(run_case(runner, code, case))
            except Failed as failure:
                outcomes.append(Failed(str(failure).split(f"{code}: ")[-1]))
    return outcomes


def run_module(options: argparse.Namespace, test: tuple[Module, Path]) -> list[Result]:
    module, path = test
    cases = load_cases(path, options.case)
    results = [Result(module, case) for case in cases]
    for compiler in options.compilers if cases else []:
        for result, outcome in zip(results, run_with(compiler, module, cases, options)):
            result.outcomes[compiler] = outcome
    return results


def run_piglit(options: argparse.Namespace) -> list[Result]:
    with ProcessPoolExecutor(options.jobs) as pool:
        modules = pool.map(partial(run_module, options), select_piglit(options))
        return [result for results in modules for result in results]


def list_failures(compiler: str, failed: list[Result], options: argparse.Namespace) -> None:
    by_cause: dict[str, list[Result]] = defaultdict(list)
    for result in failed:
        by_cause[cause_of(str(result.outcomes[compiler]))].append(result)
    for results in sorted(by_cause.values(), key=len, reverse=True):
        shown = results if options.verbose else results[:EXAMPLES_OF_A_CAUSE]
        for result in shown:
            print(f"FAIL {compiler} {result.name}: {result.outcomes[compiler]}")
            if options.commands:
                print(f"     {result.command()}")
        if len(results) > len(shown):
            print(f"     and {len(results) - len(shown)} more of this kind")


def report(compiler: str, results: list[Result], options: argparse.Namespace) -> bool:
    """Returns whether the compiler meets its bar."""
    failed = [result for result in results if isinstance(result.outcomes[compiler], Failed)]
    passed = len(results) - len(failed)
    if compiler == LLC:
        list_failures(compiler, failed, options)
        reports = sum(bool(re.search("missing wait:|hazard:", str(result.outcomes[LLC])))
                      for result in failed)
        print(f"piglit, llc: {passed} of {len(results)} passed, "
              f"{reports} with a report of a wait or a hazard")
        return passed >= LEAST_SHARE_FOR_LLC * len(results) and reports == 0

    own = [result for result in failed if not isinstance(result.outcomes.get(LLC), Failed)]
    list_failures(compiler, own, options)
    title = compiler if compiler == INTERPRETER else f"lathe -{compiler}"
    print(f"piglit, {title}: {passed} passed, {len(own)} failed, "
          f"{len(failed) - len(own)} failed with llc too")
    return not own


def make_piglit_parser(description: str | None) -> argparse.ArgumentParser:
    parser = make_parser(description)
    parser.add_argument("--case", default="", metavar="PATTERN",
                        help="a regular expression for the kernel's or the case's name")
    parser.add_argument("--mattr", default="", metavar="FEATURES",
                        help="for both compilers, as in --mattr=+wavefrontsize64")
    parser.set_defaults(runner=None, commands=False)
    return parser


def main() -> int:
    parser = make_piglit_parser(__doc__)
    parser.add_argument("--compilers", type=lambda text: text.split(","), default="llc,O0,O2",
                        metavar="LIST",
                        help="of llc, lathe's levels and interpreter; by default llc,O0,O2")
    parser.add_argument("--runner", metavar="COMMAND", help="run this in place of `lathe run`")
    parser.add_argument("--commands", action="store_true",
                        help="show the command that repeats each failure")
    options = parser.parse_args()
    results = run_piglit(options)
    verdicts = [report(compiler, results, options) for compiler in options.compilers]
    return 0 if results and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
