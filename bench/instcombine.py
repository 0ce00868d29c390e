#!/usr/bin/python3
"""Sets `lathe opt -passes=instcombine` beside LLVM 22's InstCombine on a folder of .ll files.

Reports how many instructions each removes, and how long each takes without reading and writing
the files. LLVM's verifier checks all that lathe writes. The time to set up LLVM's pass manager is
taken off its figure; lathe's includes importing each function and writing it back. LLVM's is CPU
time and lathe's elapsed time, so a busy machine cannot favour lathe.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

from llvm_api import RETURN_STATUS, Llvm, LlvmError
from modules import ROOT


class Peer:
    def __init__(self) -> None:
        self.llvm = Llvm("gfx1100")

    @contextmanager
    def parsed(self, ir: bytes) -> Iterator[c_void_p]:
        context = self.llvm.create("ContextCreate")
        try:
            source = self.llvm.create("CreateMemoryBufferWithMemoryRange", ir, c_size_t(len(ir)),
                                      b"ir", 0)
            module = c_void_p()
            self.llvm.call_checked("ParseIRInContext", context, source, byref(module))
            self.llvm.call_checked("VerifyModule", module, RETURN_STATUS)
            yield module
        finally:
            self.llvm.call("ContextDispose", context)

    def children(self, kind: str, parent: c_void_p) -> Iterator[c_void_p]:
        child = self.llvm.create("GetFirst" + kind, parent)
        while child:
            yield child
            child = self.llvm.create("GetNext" + kind, child)

    def size(self, module: c_void_p) -> int:
        return sum(1 for function in self.children("Function", module)
                   for block in self.children("BasicBlock", function)
                   for _ in self.children("Instruction", block))

    def time_passes(self, module: c_void_p, passes: bytes) -> float:
        start = time.thread_time()
        if self.llvm.create("RunPasses", module, passes, None, self.llvm.pass_options):
            raise LlvmError("the passes could not be run")
        return time.thread_time() - start

    def combine(self, module: c_void_p) -> float:
        set_up = min(self.time_passes(module, b"no-op-function") for _ in range(2))
        return self.time_passes(module, b"instcombine<no-verify-fixpoint>") - set_up

    def time_one(self, ir: bytes) -> float:
        with self.parsed(ir) as module:
            return self.combine(module)


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def count(peer: Peer, lathe: Path, path: Path) -> tuple[int, int, int]:
    """The instructions of the input, of LLVM's output and of lathe's."""
    with peer.parsed(path.read_bytes()) as module:
        before = peer.size(module)
        peer.combine(module)
        after = peer.size(module)
    with peer.parsed(run(lathe, "opt", "-passes=instcombine", "-verify-each", path)) as module:
        return before, after, peer.size(module)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="lathe's build folder")
    parser.add_argument("--runs", type=int, default=3, help="take each file's best of so many")
    parser.add_argument("--worst", type=int, default=0, metavar="N",
                        help="list the N files where lathe is furthest behind")
    arguments = parser.parse_args()
    paths = sorted(arguments.folder.glob("*.ll"))
    if not paths:
        parser.error(f"there is no .ll file in {arguments.folder}")

    peer = Peer()
    counts = {}
    for path in paths:
        try:
            counts[path.name] = count(peer, arguments.build / "lathe", path)
        except (LlvmError, subprocess.CalledProcessError) as error:
            sys.exit(f"{path}: {error}")
    behind = sorted(counts, key=lambda name: counts[name][1] - counts[name][2])
    for name in behind[:arguments.worst]:
        print("{}: {} instructions, {} after LLVM, {} after lathe".format(name, *counts[name]))
    before, after_llvm, after_lathe = map(sum, zip(*counts.values()))
    print(f"{before} instructions: {after_llvm} after LLVM, {after_lathe} after lathe, which "
          f"removes {(before - after_lathe) / max(before - after_llvm, 1):.0%} as many")

    inputs = [path.read_bytes() for path in paths]
    timer = arguments.build / "lathe-time-instcombine"
    rounds = [([peer.time_one(ir) for ir in inputs], list(map(float, run(timer, *paths).split())))
              for _ in range(arguments.runs)]
    if rounds:
        theirs, ours = (sum(map(min, zip(*side))) for side in zip(*rounds))
        print(f"LLVM takes {theirs * 1e3:.1f} ms, lathe {ours * 1e3:.1f} ms: "
              f"{theirs / ours:.1f} times as fast")
    return 0


if __name__ == "__main__":
    sys.exit(main())
