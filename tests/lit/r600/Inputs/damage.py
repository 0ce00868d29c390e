"""damage.py FILE OLD NEW: prints FILE with the first of the bytes OLD, in hex, changed to NEW."""

import sys
from pathlib import Path

contents = Path(sys.argv[1]).read_bytes()
old, new = map(bytes.fromhex, sys.argv[2:])
assert old in contents
sys.stdout.buffer.write(contents.replace(old, new, 1))
