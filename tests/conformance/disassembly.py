"""The instructions of a code object, as llvm-objdump-22 reads them."""

import re
from dataclasses import dataclass
from pathlib import Path

from checking import run


@dataclass(frozen=True)
class Line:
    text: str
    address: int

    @property
    def branch_target(self) -> int | None:
        if not self.matches("s_c?branch"):
            return None
        words = (int(self.text.split()[1]) + 0x8000) % 0x10000 - 0x8000
        return self.address + 4 + 4 * words

    def matches(self, pattern: str) -> bool:
        return re.match(pattern, self.text) is not None


def disassemble(code: Path) -> dict[str, list[Line]]:
    """By function, without the padding after each."""
    functions = {}
    output = run("llvm-objdump-22", "--disassemble", code).decode()
    for name, body in re.findall(r"(?m)^\w+ <(.*)>:\n((?:\t.*\n)+)", output):
        lines = [Line(text, int(address, 16))
                 for text, address in re.findall(r"(?m)^\t(.*?) *// (\w+):", body)]
        while lines and lines[-1].matches("s_nop|s_code_end"):
            lines.pop()
        functions[name] = lines
    return functions
