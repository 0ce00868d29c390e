"""Applies the conformance checks to one file, and shows that they notice a changed byte."""

import sys
import unittest
from pathlib import Path

sys.path.append(str(Path(__file__).parents[3] / "conformance"))
import metadata  # noqa: E402
import round_trip  # noqa: E402
from checking import Failed, run  # noqa: E402
from elf import ObjectFile  # noqa: E402

path, *flags = sys.argv[1:]
target = [path, "-mcpu=gfx1100"]
own = run("lathe", "compile", *target, "-filetype=obj")
assembled = round_trip.assemble(run("lathe", "compile", *target), "gfx1100")
expect = unittest.TestCase()

round_trip.compare(ObjectFile(own), assembled)
with expect.assertRaisesRegex(Failed, r"\.text differs"):
    end_of_program, nop = bytes.fromhex("0000b0bf"), bytes.fromhex("000080bf")
    round_trip.compare(ObjectFile(own.replace(end_of_program, nop)), assembled)

if "--llc" in flags:
    peer = ObjectFile(run("llc", *target, "-filetype=obj", "-o", "-"))
    metadata.compare(ObjectFile(own), peer, is_optimized=True)
    with expect.assertRaisesRegex(Failed, r"\.offset is '9'"):
        moved = own.replace(b".offset\x08", b".offset\x09")
        metadata.compare(ObjectFile(moved), peer, is_optimized=True)
