"""Reads the cases of a piglit program test: the launch, the arguments and the expected values."""

import math
import random
import re
import struct
from dataclasses import dataclass, field
from pathlib import Path

from checking import Failed

# struct's letter for each scalar type of OpenCL.
LETTERS = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
    "long": "q", "ulong": "Q", "half": "e", "float": "f", "double": "d",
}
# Where a case leaves the group size to the runtime.
LARGEST_GROUP = 256
# Fills an output buffer, so that a missing store of 0 shows.
UNWRITTEN = b"\xcd"
# These kernels copy eight elements from a buffer of seven, and never use the last. A runtime's
# allocation has room for that, so both compilers get it here.
OVERRUNS_ITS_INPUT = r"vload(_half)?3_(local|private)_offset"


@dataclass(frozen=True)
class Element:
    """A scalar or vector type, such as float3."""

    letter: str
    lanes: int

    @staticmethod
    def parse(name: str) -> "Element":
        scalar = name.rstrip("0123456789")
        return Element(LETTERS[scalar], int(name[len(scalar):] or 1))

    @property
    def is_float(self) -> bool:
        return self.letter in "efd"

    @property
    def lane_bytes(self) -> int:
        return struct.calcsize("<" + self.letter)

    @property
    def padding(self) -> int:
        return self.lane_bytes if self.lanes == 3 else 0

    def encode_lane(self, text: str) -> bytes:
        if not self.is_float:
            is_octal = re.fullmatch(r"-?0[0-7]+", text)
            number = int(text, 8 if is_octal else 16 if "x" in text.lower() else 10)
            return (number % (1 << 8 * self.lane_bytes)).to_bytes(self.lane_bytes, "little")
        value = float.fromhex(text) if "x" in text.lower() else float(text)
        try:
            return struct.pack("<" + self.letter, value)
        except OverflowError:
            return struct.pack("<" + self.letter, math.copysign(math.inf, value))

    def encode(self, texts: list[str], count: int) -> bytes:
        """Repeats the values to fill `count` elements."""
        lanes = [self.encode_lane(text) for text in texts]
        return b"".join(
            b"".join(lanes[(index * self.lanes + lane) % len(lanes)] for lane in range(self.lanes))
            + bytes(self.padding)
            for index in range(count)
        )

    def decode(self, data: bytes) -> list[float]:
        layout = f"<{self.lanes}{self.letter}{self.padding}x"
        return [lane for element in struct.iter_unpack(layout, data) for lane in element]

    def distance_in_ulps(self, left: float, right: float) -> int:
        def rank(value: float) -> int:
            bits = int.from_bytes(struct.pack("<" + self.letter, abs(value)), "little")
            return -bits if value < 0 else bits
        return abs(rank(left) - rank(right))


@dataclass
class Argument:
    # "value", "buffer", "local", "image" or "sampler".
    kind: str
    element: Element = Element("B", 1)
    data: bytes = b""
    tolerance: float = 0
    tolerance_is_in_ulps: bool = False
    # Of an image or a sampler, such as image_width.
    properties: dict[str, str] = field(default_factory=dict)

    def accepts(self, value: float, expected: float) -> bool:
        if not math.isfinite(value) or not math.isfinite(expected):
            return value == expected or (math.isnan(value) and math.isnan(expected))
        if self.tolerance_is_in_ulps and self.element.is_float:
            return self.element.distance_in_ulps(value, expected) <= self.tolerance
        return abs(value - expected) <= self.tolerance

    def check(self, name: str, data: bytes) -> None:
        values = self.element.decode(data[:len(self.data)])
        for index, (value, expected) in enumerate(zip(values, self.element.decode(self.data))):
            if not self.accepts(value, expected):
                raise Failed(f"wrong value: {name}[{index}] is '{value}', not '{expected}'")


@dataclass
class Case:
    name: str
    kernel: str
    grid: list[int]
    group: list[int]
    offset: list[int]
    inputs: dict[int, Argument]
    outputs: dict[int, Argument]

    def arguments(self) -> list[Argument]:
        """In the kernel's order, as they are before the run."""
        blanks = {
            index: Argument(output.kind, output.element, UNWRITTEN * len(output.data),
                            properties=output.properties)
            for index, output in self.outputs.items()
        }
        return [argument for _, argument in sorted((blanks | self.inputs).items())]


def take_properties(words: list[str]) -> dict[str, str]:
    """Removes the pairs such as `image_width 2` from the end."""
    start = next((index for index, word in enumerate(words) if "_" in word), len(words))
    properties = dict(zip(words[start::2], words[start + 1::2]))
    del words[start:]
    return properties


def parse_argument(words: list[str]) -> Argument:
    kind = words.pop(0) if words[0] in ("buffer", "image", "sampler") else "value"
    argument = Argument(kind)
    if "tolerance" in words:
        start = words.index("tolerance")
        argument.tolerance = float(words[start + 1])
        argument.tolerance_is_in_ulps = words[start + 2:start + 3] == ["ulp"]
        del words[start:start + 2 + argument.tolerance_is_in_ulps]
    argument.properties = take_properties(words)
    if kind == "sampler":
        return argument

    type_name, _, length = words[0].rstrip("]").partition("[")
    element = argument.element = Element.parse(type_name)
    values = [word for word in words[1:] if word != "repeat"]
    count = int(length or 1) if kind != "image" else len(values) // element.lanes
    if values == ["NULL"]:
        argument.kind, values = "local", ["0"]
    elif values == ["random"]:
        values = [str(number) for number in random.Random(count).sample(range(100), 97)]
    argument.data = element.encode(values, count)
    return argument


def choose_group(grid: list[int]) -> list[int]:
    group: list[int] = []
    for size in grid:
        room = LARGEST_GROUP // math.prod(group)
        group.append(max(divisor for divisor in range(1, room + 1) if size % divisor == 0))
    return group


Section = list[tuple[str, str]]


def read_sections(text: str) -> list[tuple[str, Section]]:
    header = re.search(r"(?s)/\*!(.*?)!\*/", text)
    text = header[1] if header else text.split("[program source]")[0]
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    sections: list[tuple[str, Section]] = []
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            sections.append((line.strip("[]"), []))
        elif line and sections:
            key, _, value = line.partition(":")
            sections[-1][1].append((key.strip(), value.strip()))
    return sections


def make_case(config: Section, test: Section) -> Case:
    settings = dict(config + test)

    def sizes(key: str) -> list[int]:
        words = settings.get(key, "").replace("NULL", "").split()
        return [int(word) for word in words[:int(settings.get("dimensions", 1))]]

    def arguments(key: str) -> dict[int, Argument]:
        lines = [value.split() for name, value in test if name == key]
        return {int(words[0]): parse_argument(words[1:]) for words in lines}

    grid = sizes("global_size") or [1]
    inputs = arguments("arg_in")
    if re.fullmatch(OVERRUNS_ITS_INPUT, settings["kernel_name"]):
        inputs[0].data += bytes(inputs[0].element.lane_bytes)
    return Case(settings.get("name", ""), settings["kernel_name"], grid,
                sizes("local_size") or choose_group(grid), sizes("global_offset") or [0],
                inputs, arguments("arg_out"))


def read_cases(path: Path) -> list[Case]:
    sections = read_sections(path.read_text("latin-1"))
    config = [entry for name, entries in sections if name == "config" for entry in entries]
    return [make_case(config, entries) for name, entries in sections if name == "test"]
