#!/usr/bin/python3
"""Checks that llvm-mc-22 assembles lathe's assembly to the object that lathe writes itself.

Code, descriptors, data, metadata, symbols and relocations must all be the same.
"""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from checking import Check, Failed, make_parser, run, run_checks
from elf import SECTION_SYMBOL, ObjectFile
from modules import select_modules

SECTIONS = (".text", ".rodata", ".data", ".bss", ".note")


def describe_place(file: ObjectFile, section: str, offset: int) -> str:
    for symbol in file.symbols:
        if symbol.section == section and 0 <= offset - symbol.value < symbol.size:
            return f"'{symbol.name}' + {offset - symbol.value:#x}"
    return f"offset {offset:#x}"


def compare_section(name: str, own: ObjectFile, assembled: ObjectFile) -> None:
    ours, theirs = own.section(name), assembled.section(name)
    if ours.contents != theirs.contents:
        offset = next(at for at in range(0, max(ours.size, theirs.size), 4)
                      if ours.contents[at:at + 4] != theirs.contents[at:at + 4])
        words = [section.contents[offset:offset + 4][::-1].hex() for section in (ours, theirs)]
        raise Failed(f"{name} differs at {describe_place(own, name, offset)}: "
                     f"lathe has '{words[0]}', llvm-mc '{words[1]}'")
    if ours.size != theirs.size:
        raise Failed(f"{name} has {ours.size} bytes from lathe, {theirs.size} from llvm-mc")
    if own.relocations(name) != assembled.relocations(name):
        raise Failed(f"the relocations of {name} differ")


def compare(own: ObjectFile, assembled: ObjectFile) -> None:
    if (own.flags, own.abi_version) != (assembled.flags, assembled.abi_version):
        raise Failed("the ELF headers differ")
    for name in SECTIONS:
        compare_section(name, own, assembled)
    ours, theirs = (
        {symbol for symbol in file.symbols if symbol.binding and symbol.kind != SECTION_SYMBOL}
        for file in (own, assembled)
    )
    if ours != theirs:
        raise Failed(f"the symbol '{min(symbol.name for symbol in ours ^ theirs)}' differs")


def assemble(assembly: bytes, cpu: str, flags: Sequence[str] = ()) -> ObjectFile:
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj"]
    wave_size = [flag for flag in flags if flag.startswith("-mattr=+wavefrontsize")]
    return ObjectFile(run(*command, *wave_size, stdin=assembly))


def check(path: Path, options: argparse.Namespace) -> None:
    command = [options.lathe, "compile", path, f"-mcpu={options.cpu}", *options.flags]
    assembled = assemble(run(*command, "-filetype=asm"), options.cpu, options.flags)
    compare(ObjectFile(run(*command, "-filetype=obj")), assembled)


def main() -> int:
    options = make_parser(__doc__).parse_args()
    checks: list[tuple[str, Check]] = [
        (module.name, partial(check, module.raw, options)) for module in select_modules(options)
    ]
    return run_checks("round-trip", checks, options)


if __name__ == "__main__":
    sys.exit(main())
