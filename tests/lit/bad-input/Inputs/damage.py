"""Compiles truncated and bit-flipped copies of a file. usage: damage.py FILE COUNT

Each must compile, or get one line that names the file and leave the old output as it was.
"""

import random
import resource
import subprocess
import sys
from pathlib import Path


def damaged(original: bytes, seed: int) -> bytes:
    choices = random.Random(seed)
    position = choices.randrange(len(original))
    if seed % 4 == 0:
        return original[:position]
    flipped = bytearray(original)
    flipped[position] ^= 1 << choices.randrange(8)
    return bytes(flipped)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    original = Path(sys.argv[1]).read_bytes()
    output = Path("out")
    refused = 0
    for seed in range(int(sys.argv[2])):
        Path("damaged").write_bytes(damaged(original, seed))
        output.write_text("old")
        command = ["lathe", "compile", "-mcpu=gfx1100", "damaged", "-o", "out"]
        result = subprocess.run(command, capture_output=True)
        if result.returncode == 0:
            assert output.read_bytes().startswith(b"\x7fELF"), seed
            continue
        assert result.returncode == 1, (seed, result)
        assert result.stderr.startswith(b"lathe: error: damaged"), (seed, result)
        assert result.stderr.count(b"\n") == 1, (seed, result)
        assert output.read_text() == "old", seed
        refused += 1
    assert refused > 0


main()
