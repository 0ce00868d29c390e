#!/usr/bin/python3
"""Deletes each wait and nop from llc-22's code for piglit, one at a time, and reruns the cases.

The emulator should object. The script fails if it lets one pass for none of the known reasons.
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

from checking import Failed
from disassembly import Line, disassemble
from elf import ObjectFile
from modules import Module
from piglit import make_piglit_parser
from piglit_cases import Case
from piglit_runs import LLC, build, emulator, load_cases, run_case, select_piglit

# These take an instruction's place, so that no address changes: s_setprio 0 and s_trap 2.
NOTHING = bytes.fromhex("0000b5bf")
TRAP = bytes.fromhex("020090bf")

CACHE_LINE = 64
LOADS_OF_COUNTER = {
    "vmcnt": r"(global|scratch|flat)_(load|atomic.* glc)|image_(load|sample)",
    "lgkmcnt": r"s_load|ds_load|ds_\w+_rtn|flat_load",
}

CAUGHT = "caught"
NOT_RUN = "no case runs it"
UNEXPLAINED = "unexplained"


@dataclass(frozen=True)
class Site:
    function: str
    lines: list[Line]
    index: int

    @property
    def line(self) -> Line:
        return self.lines[self.index]

    @property
    def kind(self) -> str:
        return re.sub(r"\(\d+\)| (null, )?(0x)?[\da-f]+$", "", self.line.text)

    def context(self) -> str:
        return "; ".join(line.text for line in self.lines[max(self.index - 3, 0):self.index + 5])

    def block_before(self) -> list[Line]:
        """The instructions before it, back to a branch, a branch's target or a join of lanes."""
        targets = {line.branch_target for line in self.lines}
        start = self.index
        while start > 0 and self.lines[start].address not in targets:
            if self.lines[start - 1].matches("s_c?branch|s_or_b32 exec"):
                break
            start -= 1
        return self.lines[start:self.index]

    def neighbour(self, step: int, skipped: str) -> Line:
        """The nearest instruction before or after it that does not match `skipped`."""
        lines = self.lines[self.index::step][1:]
        return next((line for line in lines if not line.matches(skipped)), Line("", 0))


def find_waits(code: Path) -> list[Site]:
    return [
        Site(function, lines, index)
        for function, lines in disassemble(code).items()
        for index, line in enumerate(lines) if line.matches("s_waitcnt|s_nop|v_nop")
    ]


def registers_of(text: str) -> set[str]:
    return {
        f"{file}{number}"
        for file, first, last in re.findall(r"\b([sv])\[?(\d+)(?::(\d+))?", text)
        for number in range(int(first), int(last or first) + 1)
    }


def loads_in_block(site: Site) -> list[Line]:
    """The loads of its own block that it waits for."""
    loads = []
    for counter, pattern in LOADS_OF_COUNTER.items():
        allowed = re.search(rf"{counter}\((\d+)\)", site.line.text)
        pending = []
        for line in reversed(site.block_before() if allowed else []):
            if line.matches(rf"s_waitcnt .*{counter}\(0\)"):
                break
            pending += [line] if line.matches(pattern) else []
        loads += pending[int(allowed[1]) if allowed else 0:]
    return loads


def reason_to_pass(site: Site, source: str) -> str:
    """Judges by the listing alone, apart from the emulator."""
    before = site.neighbour(-1, "s_waitcnt")
    after = site.neighbour(1, "s_waitcnt|s_delay_alu|s_clause")
    if site.line.matches("s_nop"):
        following = site.neighbour(1, "s_nop").address
        if following % CACHE_LINE == 0 and any(line.branch_target == following
                                               for line in site.lines):
            return "it aligns a loop"
        return "the source has it as inline assembly" if "s_nop" in source else UNEXPLAINED
    if site.index == 0 or after.matches("s_setpc"):
        return "the calling convention asks for it"
    if before.matches(r".* dlc$"):
        return "it orders a volatile access"
    if after.matches(r"s_barrier|buffer_gl._inv|\w+_atomic"):
        return "it belongs to a fence that these cases can do without"
    loads = loads_in_block(site)
    if loads and all(load.matches("flat_load") for load in loads) and "vmcnt" not in site.line.text:
        return "no lane of the flat load goes to LDS"
    needed = [load for load in loads
              if registers_of(load.text.split(",")[0]) & registers_of(after.text)]
    if needed and all(load.matches("ds_load") for load in [*needed, after]):
        return "LDS loads to one register finish in order"
    if not needed and any(line.matches("s_c?branch|s_or_b32 exec") for line in site.lines):
        return "it is for a path that no case takes"
    return UNEXPLAINED


class Mutator:
    def __init__(self, code: Path, folder: Path, options: argparse.Namespace) -> None:
        self.original = code.read_bytes()
        text = ObjectFile(self.original).section(".text")
        self.file_offset = self.original.index(text.contents) - text.address
        self.path = folder / "changed.hsaco"
        self.runner = emulator(options)

    def failure(self, contents: bytes, cases: list[Case]) -> str:
        """Empty if all cases pass."""
        self.path.write_bytes(contents)
        try:
            for case in cases:
                run_case(self.runner, self.path, case)
        except Failed as failure:
            return str(failure)
        return ""

    def replaced(self, site: Site, word: bytes) -> bytes:
        start = self.file_offset + site.line.address
        return self.original[:start] + word + self.original[start + len(word):]

    def verdict(self, site: Site, cases: list[Case], source: str) -> str:
        if re.search("missing wait|hazard", self.failure(self.replaced(site, NOTHING), cases)):
            return CAUGHT
        if not self.failure(self.replaced(site, TRAP), cases):
            return NOT_RUN
        return reason_to_pass(site, source)


def try_module(options: argparse.Namespace, test: tuple[Module, Path]) -> Counter[tuple[str, str]]:
    """Counts by the kind of wait and the verdict."""
    module, path = test
    source = path.read_text("latin-1")
    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        code = build(module, LLC, Path(folder), options)
        mutator = Mutator(code, Path(folder), options)
        kernels = ObjectFile(mutator.original).kernels()
        passing = [case for case in load_cases(path, options.case)
                   if not mutator.failure(mutator.original, [case])]
        for site in find_waits(code):
            cases = [case for case in passing
                     if case.kernel == site.function or site.function not in kernels]
            verdict = mutator.verdict(site, cases, source)
            counts[site.kind, verdict] += 1
            if verdict == UNEXPLAINED or (options.verbose and verdict not in (CAUGHT, NOT_RUN)):
                print(f"{verdict}: {module.name}, {site.function} at {site.line.address:#x}: "
                      f"{site.context()}", flush=True)
    return counts


def main() -> int:
    options = make_piglit_parser(__doc__).parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        counts: Counter[tuple[str, str]] = sum(
            pool.map(partial(try_module, options), select_piglit(options)), Counter())
    totals: Counter[str] = Counter()
    for (kind, verdict), count in sorted(counts.items()):
        print(f"{count:7} {kind}: {verdict}")
        totals[verdict] += count
    explained = totals.total() - totals[CAUGHT] - totals[NOT_RUN] - totals[UNEXPLAINED]
    print(f"deleted waits: {totals[CAUGHT]} caught, {totals[NOT_RUN]} not run, "
          f"{explained} pass for a known reason, {totals[UNEXPLAINED]} unexplained")
    return 1 if totals[UNEXPLAINED] or not totals[CAUGHT] else 0


if __name__ == "__main__":
    sys.exit(main())
