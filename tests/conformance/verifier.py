#!/usr/bin/python3
"""Measures `lathe verify` on tests that were written for other tools.

alive2       A folder of Alive2's tests. One with `ERROR:` is wrong, and one with neither that nor
             `CHECK` is right. Fails if a wrong one is proved or a right one refuted.
instcombine  A folder of modules. Checks what `lathe opt` makes of each, and fails on a refutation.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from modules import ROOT

VERDICTS = {0: "proved", 1: "refuted", 2: "not read", 3: "undecided"}
UNCHANGED = "the two are the same"
# Its target clears bytes that it has just copied. Its own comment says that Alive2 misses this.
WRONG_WITHOUT_LABEL = {"bugs-pr23599.srctgt.ll"}


@dataclass(frozen=True)
class Report:
    name: str
    verdict: str
    detail: str
    seconds: float


def verify(options: argparse.Namespace, *files: Path) -> tuple[str, list[Report]]:
    """The verdict on all functions together, and on each."""
    result = subprocess.run([options.lathe, "verify", "--json", *options.flags, *files],
                            capture_output=True, text=True)
    reports = [Report(f"{files[0].name} @{line['function']}", line["verdict"], line["detail"],
                      line["seconds"]) for line in map(json.loads, result.stdout.splitlines())]
    return VERDICTS.get(result.returncode, "crashed"), reports


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


def show(report: Report) -> None:
    print(f"{report.name}: {report.verdict} in {report.seconds:.1f} s: {report.detail}")


def measure_alive2(options: argparse.Namespace, files: list[Path], pool: ThreadPoolExecutor) -> int:
    faults = 0
    decided: dict[bool, list[bool]] = {False: [], True: []}
    for path, (verdict, reports) in zip(files, pool.map(lambda path: verify(options, path), files)):
        text = path.read_text()
        is_wrong = "ERROR:" in text or path.name in WRONG_WITHOUT_LABEL
        if verdict == "crashed" or verdict == ("proved" if is_wrong else "refuted"):
            faults += is_wrong or "CHECK" not in text
            print(f"{path.name} is labelled {'wrong' if is_wrong else 'right'}, but was {verdict}")
        for report in reports:
            if options.verbose and report.verdict == "undecided":
                show(report)
        has_pointers = re.search(r"\bptr\b", text) is not None
        decided[has_pointers].append(verdict in ("proved", "refuted"))
    everything = decided[False] + decided[True]
    print(f"decided: {share(sum(everything), len(everything))}; without pointers: "
          f"{share(sum(decided[False]), len(decided[False]))}; against the label: {faults}")
    return 1 if faults else 0


def bodies(text: str) -> dict[str, str]:
    """By name. The numbers of attribute groups and metadata shift when others come and go."""
    return {found[1].strip('"'): re.sub(r"[#!]\d+", "", found[2]) for found in
            re.finditer(r'^define [^@]*@("[^"]*"|[^(]*)(.*?)^}', text, re.MULTILINE | re.DOTALL)}


def check_optimized(options: argparse.Namespace, path: Path) -> list[Report]:
    with tempfile.NamedTemporaryFile(suffix=".ll") as optimized:
        command = [options.optimizer] if options.optimizer else [options.lathe, "opt"]
        run = subprocess.run([*command, f"-passes={options.passes}", "-S", path, "-o",
                              optimized.name], capture_output=True, text=True)
        if run.returncode != 0:
            return [Report(path.name, "not optimized", run.stderr.strip(), 0)]
        printed = subprocess.run([options.lathe, "opt", "-S", path], stdout=subprocess.PIPE,
                                 text=True, check=True)
        before, after = bodies(printed.stdout), bodies(Path(optimized.name).read_text())
        if before == after:
            return []
        verdict, reports = verify(options, path, Path(optimized.name))
    same = {f"{path.name} @{name}" for name in before if before[name] == after.get(name)}
    reports = [report for report in reports if report.name not in same]
    if verdict in ("crashed", "not read"):
        reports.append(Report(path.name, verdict, "", 0))
    return reports


def measure_instcombine(options: argparse.Namespace, files: list[Path],
                        pool: ThreadPoolExecutor) -> int:
    verdicts: Counter[str] = Counter()
    for reports in pool.map(lambda path: check_optimized(options, path), files):
        for report in reports:
            if report.detail == UNCHANGED:
                continue
            verdicts[report.verdict] += 1
            if report.verdict != "proved" and (options.verbose or report.verdict != "undecided"):
                show(report)
    print(f"changed functions proved: {share(verdicts['proved'], verdicts.total())};",
          f"undecided: {verdicts['undecided']}; refuted: {verdicts['refuted']}")
    return 0 if verdicts["proved"] + verdicts["undecided"] == verdicts.total() else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["alive2", "instcombine"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("--passes", default="instcombine,aggressive-instcombine")
    parser.add_argument("--optimizer", help="check this program in place of lathe opt")
    parser.add_argument("--flag", action="append", default=[], dest="flags",
                        help="pass this on to lathe verify, as in --flag=--effort=2")
    parser.add_argument("--sample", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("-v", "--verbose", action="store_true", help="list what is undecided")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.ll"))[::options.sample]
    if not files:
        parser.error(f"{options.folder} has no .ll file")
    measure = measure_alive2 if options.suite == "alive2" else measure_instcombine
    with ThreadPoolExecutor(options.jobs) as pool:
        return measure(options, files, pool)


if __name__ == "__main__":
    sys.exit(main())
