#!/usr/bin/python3
"""Runs piglit's OpenCL cases on cypress in the emulator, with llc-22's code and with lathe's.

The corpus comes from `tools/make_corpus.py --cpu cypress --source piglit`. The check fails if
lathe's code fails a case that is not known to be faulty and that llc's does not fail too, or passes
every case in under 300 files.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from checking import Failed, cause_of, make_parser
from modules import Module
from peer import llc_object
from piglit_cases import Case
from piglit_runs import LLC, build, emulator, load_cases, run_case, select_piglit

LEAST_FILES = 300
PASSED, REFUSED, WRONG, EMPTY = "passed", "refused", "wrong", "without cases"
# Some cases go out of their own bounds, or expect a value that OpenCL does not give.
SHARED = "faulty as tests"
KINDS = (PASSED, WRONG, SHARED, REFUSED, EMPTY)
# These expect NaN for fmod(3, inf) and at a pole, against C. llc gives no code that can show it.
FAULTY_EXPECTATIONS = (r"fmod float\d+: wrong value: .* is '3.0', not 'nan'"
                       r"|[lt]gamma float\d+: wrong value: .* is 'inf', not 'nan'")


@dataclass(frozen=True)
class Verdict:
    kind: str
    cause: str = ""


def compile_with(compiler: str, module: Module, folder: Path, options: argparse.Namespace) -> Path:
    if compiler != LLC:
        return build(module, compiler, folder, options)
    assert module.optimized
    return llc_object(module.optimized, options.cpu, options.corpus / "llc")


def failure_of(code: Path, case: Case, options: argparse.Namespace) -> str | None:
    try:
        run_case(emulator(options), code, case)
    except Failed as failure:
        return f"{case.name}: {str(failure).split(f'{code}: ')[-1]}"
    return None


def fails_with_llc(module: Module, case: Case, options: argparse.Namespace) -> bool:
    try:
        code = compile_with(LLC, module, options.corpus, options)
    except Failed:
        return False
    cause = failure_of(code, case, options)
    return cause is not None and "not supported" not in cause


def judge(compiler: str, options: argparse.Namespace, test: tuple[Module, Path]) -> Verdict:
    module, path = test
    cases = load_cases(path)
    verdict = Verdict(PASSED if cases else EMPTY)
    with tempfile.TemporaryDirectory() as folder:
        try:
            code = compile_with(compiler, module, Path(folder), options)
        except Failed as failure:
            crashed = "signal" in str(failure) or "internal error" in str(failure)
            return Verdict(WRONG if crashed and compiler != LLC else REFUSED, str(failure))
        for case in cases:
            cause = failure_of(code, case, options)
            if cause is None:
                continue
            if "not supported" in cause:
                return Verdict(REFUSED, cause)
            if compiler == LLC or not (re.fullmatch(FAULTY_EXPECTATIONS, cause)
                                       or fails_with_llc(module, case, options)):
                return Verdict(WRONG, cause)
            verdict = Verdict(SHARED, cause)
    return verdict


def report(compiler: str, verdicts: dict[str, Verdict], verbose: bool) -> Counter[str]:
    refusals: Counter[str] = Counter()
    for name, verdict in verdicts.items():
        if verdict.kind == WRONG or (verbose and verdict.cause):
            print(f"{verdict.kind.upper()} {compiler} {name}: {verdict.cause}")
        if verdict.kind == REFUSED:
            refusals[cause_of(verdict.cause).split(": ")[-1]] += 1
    for cause, count in refusals.most_common():
        print(f"  {count} refused: {cause}")
    counts = Counter(verdict.kind for verdict in verdicts.values())
    summary = ", ".join(f"{counts[kind]} {kind}" for kind in KINDS)
    print(f"piglit on cypress, {compiler}: of {len(verdicts)} files, {summary}", flush=True)
    return counts


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--compilers", type=lambda text: text.split(","), default="llc,O0,O2",
                        metavar="LIST", help="of llc and lathe's levels; by default llc,O0,O2")
    parser.set_defaults(cpu="cypress", mattr="")
    options = parser.parse_args()
    tests = select_piglit(options)
    least = 1 if options.filter or options.sample > 1 else LEAST_FILES
    status = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for compiler in options.compilers:
            verdicts = pool.map(partial(judge, compiler, options), tests)
            named = {module.name: verdict for (module, _), verdict in zip(tests, verdicts)}
            counts = report(compiler, named, options.verbose)
            if counts[PASSED] < least or (counts[WRONG] and compiler != LLC):
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
