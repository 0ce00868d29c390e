"""Builds piglit's modules with either compiler, and runs their cases through `lathe run`."""

import argparse
import math
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from checking import run
from modules import Module, select_modules
from peer import llc_code_object
from piglit_cases import Argument, Case, read_cases

LLC = "llc"
INTERPRETER = "interpreter"
MAX_GROUP_SIZE = 1024
# Ends a loop that a wrong compiler has made endless.
MAX_STEPS = 20_000_000
LONGEST_INLINE_BUFFER = 16384
# piglit's words for samplers and images, and those of `lathe run`.
ADDRESSING = {"NONE": "edge", "CLAMP_TO_EDGE": "edge", "CLAMP": "border", "REPEAT": "repeat"}
CHANNEL_TYPES = {"FLOAT": "32f", "SIGNED_INT8": "8i", "UNSIGNED_INT8": "8ui"}

# The lines of `lathe run --stats`.
Statistics = dict[str, int]


def select_piglit(options: argparse.Namespace) -> list[tuple[Module, Path]]:
    """Each module with the file that holds its cases."""
    rows = (options.corpus / "manifest.tsv").read_text().splitlines()
    sources = {name: Path(source) for name, source, _ in (row.split("\t") for row in rows)}

    def test_file(module: Module) -> Path:
        # Several .program_test files share one source, which is what the manifest names.
        source: Path = options.corpus / sources[module.name]
        tests = [test for test in source.parent.glob("*.program_test")
                 if module.name.endswith(("/" + test.stem, "-" + test.stem))]
        return max(tests, key=lambda test: len(test.name), default=source)

    return [(module, test_file(module))
            for module in select_modules(options) if module.source == "piglit"]


def load_cases(path: Path, pattern: str = "") -> list[Case]:
    """Like piglit, this skips a case whose group is too large for the GPU."""
    return [
        case for case in read_cases(path)
        if math.prod(case.group) <= MAX_GROUP_SIZE
        and re.search(pattern, f"{case.kernel} {case.name}")
    ]


def build(module: Module, compiler: str, folder: Path, options: argparse.Namespace) -> Path:
    """`compiler` is llc, which gets the IR after opt -O2, or one of lathe's levels, such as O2."""
    assert module.optimized
    if compiler == INTERPRETER:
        return module.raw
    if compiler == LLC:
        return llc_code_object(module.optimized, options.cpu, options.corpus / "llc", options.mattr)
    output = folder / f"{compiler}.hsaco"
    run(options.lathe, "compile", f"-mcpu={options.cpu}", f"-mattr={options.mattr}",
        f"-{compiler}", *options.flags, module.raw, "-o", output)
    return output


def write_array_bytes(path: Path, data: bytes) -> Path:
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': ({len(data)},), }}\n".encode()
    path.write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + data)
    return path


def read_array_bytes(path: Path) -> bytes:
    contents = path.read_bytes()
    return contents[contents.index(b"\n", 10) + 1:]


def sampler_text(properties: dict[str, str]) -> str:
    words = [properties["filter_mode"].lower(), ADDRESSING[properties["addressing_mode"]]]
    return ",".join(words + ["normalized"] * int(properties["normalized_coords"]))


def image_text(image: Argument) -> str:
    properties = image.properties
    channels = properties["image_channel_order"].lower()
    number = CHANNEL_TYPES[properties["image_channel_data_type"]]
    values = ",".join(map(str, image.element.decode(image.data)))
    return f"{channels}{number}:{properties['image_width']}x{properties['image_height']}={values}"


def argument_words(argument: Argument, spare_file: Path) -> list[str]:
    if argument.kind == "local":
        return ["--local", str(len(argument.data))]
    if argument.kind == "sampler":
        return ["--sampler", sampler_text(argument.properties)]
    if argument.kind == "image":
        return ["--image", image_text(argument)]
    if len(argument.data) > LONGEST_INLINE_BUFFER:
        return ["--buffer", str(write_array_bytes(spare_file, argument.data))]
    width = argument.element.lane_bytes
    lanes = memoryview(argument.data).cast({1: "B", 2: "H", 4: "I", 8: "Q"}[width])
    flag = "--arg" if argument.kind == "value" else "--buffer"
    return [flag, f"u{8 * width}=" + ",".join(map(hex, lanes))]


def launch_words(case: Case, folder: Path) -> list[str]:
    words = ["--kernel", case.kernel]
    for flag, sizes in (("--grid", case.grid), ("--group", case.group), ("--offset", case.offset)):
        words += [flag, ",".join(map(str, sizes))]
    for index, argument in enumerate(case.arguments()):
        words += argument_words(argument, folder / f"input{index}.npy")
    return words


def read_statistics(output: bytes) -> Statistics:
    lines = re.findall(r"(?m)^ *([\w ]+): (\d+)$", output.decode())
    return {name: int(count) for name, count in lines}


def run_case(runner: Sequence[str | Path], code: Path, case: Case) -> Statistics:
    """Raises Failed unless the case gives its expected values."""
    with tempfile.TemporaryDirectory() as folder:
        output = run(*runner, code, *launch_words(case, Path(folder)), "--save", folder)
        for index, expected in case.outputs.items():
            expected.check(f"arg{index}", read_array_bytes(Path(folder) / f"arg{index}.npy"))
    return read_statistics(output)


def emulator(options: argparse.Namespace) -> list[str | Path]:
    return [options.lathe, "run", "--stats", "--max-steps", str(MAX_STEPS)]
