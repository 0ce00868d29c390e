#!/usr/bin/python3
"""Runs the first work-group of each tinygrad kernel on random data, compiled and interpreted."""

import argparse
import re
import sys
from functools import partial
from pathlib import Path

from checking import Check, Failed, make_parser, run, run_checks
from modules import select_modules


def launch_of(path: Path) -> list[str]:
    launch = re.search(r"(?m)^; LAUNCH:(.*)", path.read_text(encoding="utf-8"))
    if launch is None:
        raise Failed("it has no '; LAUNCH:' line")
    return launch[1].split()


def check(path: Path, level: str, options: argparse.Namespace) -> None:
    summary = run(
        options.lathe, "run", path, f"-mcpu={options.cpu}", "-mattr=+cumode", f"-O{level}",
        *launch_of(path), f"--random={options.seed}", "--max-groups=1", "--check", "--quiet",
        *options.flags,
    )
    if b"; 0 changed" in summary:
        raise Failed("the kernel wrote nothing, so nothing was compared")


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("-O", dest="levels", action="append", help="by default 0 and 2")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    checks: list[tuple[str, Check]] = [
        (f"{module.name} -O{level}", partial(check, module.raw, level, options))
        for module in select_modules(options) if module.source == "tinygrad"
        for level in options.levels or ["0", "2"]
    ]
    return run_checks("tinygrad", checks, options)


if __name__ == "__main__":
    sys.exit(main())
