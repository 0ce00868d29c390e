#!/usr/bin/python3
"""Shows how the time and the memory of `lathe compile` grow when its input grows tenfold."""

import argparse
import os
import re
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from shapes import SHAPES, Shape


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measure_once(path: Path, options: argparse.Namespace) -> Cost:
    command = [options.lathe, "compile", path, "-mcpu=gfx1100", "-filetype=null", *options.flags]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(["time", "--format=%M", "timeout", str(options.timeout), *command],
                            capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode:
        raise Failed("too slow" if result.returncode == 124 else result.stderr.splitlines()[0])
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(seconds, int(result.stderr.split()[-1]) / 1024)


def measure(shape: Shape, size: int, folder: Path, options: argparse.Namespace) -> Cost:
    path = folder / f"{shape.__name__}-{size}.ll"
    path.write_text(shape(size), encoding="utf-8")
    costs = [measure_once(path, options) for _ in range(options.runs)]
    return min(costs, key=lambda cost: cost.seconds)


def compare(shape: Shape, folder: Path, options: argparse.Namespace) -> str:
    try:
        small, large = (measure(shape, size, folder, options)
                        for size in (options.size // 10, options.size))
    except Failed as failure:
        return f"{failure} | | | |"
    return (f"{large.seconds:.2f} | {large.seconds / small.seconds:.1f} | "
            f"{large.megabytes:.0f} | {large.megabytes / small.megabytes:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="a regular expression for the shapes")
    parser.add_argument("--size", type=int, default=500_000, help="the larger input's instructions")
    parser.add_argument("--runs", type=int, default=1, help="take the best of so many")
    parser.add_argument("--timeout", type=int, default=30, help="in seconds, for one run")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the inputs in this folder")
    parser.add_argument("--flag", action="append", default=[], dest="flags")
    parser.add_argument("--lathe", default=os.environ.get("LATHE", "build/lathe"))
    options = parser.parse_args()

    print(f"| Shape | Seconds at {options.size:,} | Growth | Peak MiB | Growth |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for shape in SHAPES:
            if re.search(options.filter, shape.__name__):
                name = shape.__name__.replace("_", " ")
                print(f"| {name} | {compare(shape, folder, options)}", flush=True)


if __name__ == "__main__":
    main()
