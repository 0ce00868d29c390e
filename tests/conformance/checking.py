"""Runs a check on each module, and sums up the failures by their cause."""

import argparse
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from modules import ROOT, add_selection_flags

TIMEOUT_SECONDS = 600
EXAMPLES_OF_A_CAUSE = 2

Check = Callable[[], object]


class Failed(Exception):
    pass


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add_selection_flags(parser)
    parser.add_argument("--lathe", default=os.environ.get("LATHE", ROOT / "build/lathe"))
    parser.add_argument("--flag", action="append", default=["-verify-machineinstrs"], dest="flags",
                        help="pass this on to lathe, as in --flag=-O0")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("-v", "--verbose", action="store_true", help="list every failure")
    return parser


def run(*command: str | Path, stdin: bytes = b"") -> bytes:
    """Returns what the command prints, or raises with the first line of its complaint."""
    tool = Path(command[0]).name
    try:
        result = subprocess.run(command, input=stdin, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Failed(f"{tool} took more than {TIMEOUT_SECONDS} s") from None
    if result.returncode == 0:
        return result.stdout
    complaint = " ".join(result.stderr.decode(errors="replace").split("\n")[:2]).strip()
    if result.returncode < 0:
        raise Failed(f"{tool} died of signal {-result.returncode} {complaint}")
    raise Failed(complaint)


def cause_of(message: str) -> str:
    """Drops what differs between two failures of one kind: paths, quoted names and numbers."""
    return re.sub(r"'.*?'(?=[:, ]|$)|\S*/\S*|\b(0x)?\d+\b", "_", message)


def run_checks(title: str, checks: Sequence[tuple[str, Check]], options: argparse.Namespace) -> int:
    """Prints a summary, and returns the exit status."""
    failures: dict[str, list[str]] = defaultdict(list)
    with ThreadPoolExecutor(options.jobs) as pool:
        futures = [(name, pool.submit(check)) for name, check in checks]
        for done, (name, future) in enumerate(futures):
            if sys.stderr.isatty():
                print(f"{done} of {len(futures)}\r", end="", file=sys.stderr)
            try:
                future.result()
            except Failed as failure:
                failures[cause_of(str(failure))].append(f"{name}: {failure}")

    for cases in sorted(failures.values(), key=len, reverse=True):
        shown = cases if options.verbose else cases[:EXAMPLES_OF_A_CAUSE]
        print("\n".join(f"FAIL {case}" for case in shown))
        if len(cases) > len(shown):
            print(f"     and {len(cases) - len(shown)} more of this kind")
    failed = sum(map(len, failures.values()))
    passed = len(checks) - failed
    print(f"{title}: {passed} passed, {failed} failed")
    return 1 if failed or not passed else 0
