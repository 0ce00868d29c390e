"""damage.py ROUNDS FILE COPY COMMAND...: runs the command on copies with a few bytes changed."""

import random
import subprocess
import sys
from pathlib import Path

rounds, original, copy, *command = sys.argv[1:]
contents = Path(original).read_bytes()
places = [place for place in range(4, len(contents)) if any(contents[place - 4:place + 1])]
generator = random.Random(1)
statuses = set()
for _ in range(int(rounds)):
    damaged = bytearray(contents)
    for place in generator.sample(places, 3):
        damaged[place] = generator.randrange(256)
    Path(copy).write_bytes(damaged)
    result = subprocess.run(command, capture_output=True)
    if result.returncode not in (0, 1):
        sys.exit(f"status {result.returncode} on {copy}")
    statuses.add(result.returncode)
sys.exit(0 if statuses == {0, 1} else "the damage should be harmless at times, and fatal at others")
