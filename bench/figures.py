"""What the benchmark measures. lathe's output and LLVM's go through the same code."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from elf import Metadata, ObjectFile
from llvm_api import Llvm
from modules import Module

WAITS_AND_DELAYS = (b"s_wait", b"s_delay_alu", b"s_nop")

# One SIMD of gfx1100 in wave32, and its share of the LDS.
MAX_WAVES = 16
VECTOR_REGISTERS = 1536
REGISTER_GRANULE = 24
LDS_BYTES = 32768


@dataclass(frozen=True)
class KernelFigures:
    # Waits and delays aside.
    instructions: int
    vgprs: int
    occupancy: int
    spills: int
    scratch_bytes: int


@dataclass
class Figures:
    """Of one module, from one compiler."""

    seconds: float
    # In all functions, also those that LLVM did not inline.
    instructions: int = 0
    waits_and_delays: int = 0
    kernels: dict[str, KernelFigures] = field(default_factory=dict)
    # What the emulator counts, for each launch that the module comes with.
    executed: dict[str, dict[str, int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    module: Module
    lathe: Figures
    llvm: Figures

    @property
    def speedup(self) -> float:
        return self.llvm.seconds / self.lathe.seconds


def time_on_this_thread(job: Callable[[], bytes], runs: int) -> tuple[float, bytes]:
    times = []
    for _ in range(max(runs, 1)):
        start = time.thread_time()
        output = job()
        times.append(time.thread_time() - start)
    return min(times), output


def occupancy(kernel: Metadata) -> int:
    granules = -(-max(kernel[".vgpr_count"], 1) // REGISTER_GRANULE)
    waves: int = min(MAX_WAVES, VECTOR_REGISTERS // (granules * REGISTER_GRANULE))
    if lds := kernel[".group_segment_fixed_size"]:
        simds = 4 if kernel.get(".workgroup_processor_mode") else 2
        waves_in_group = -(-kernel[".max_flat_workgroup_size"] // kernel[".wavefront_size"])
        waves = min(waves, -(-(simds * LDS_BYTES // lds) * waves_in_group // simds))
    return waves


def inspect(seconds: float, data: bytes, llvm: Llvm) -> Figures:
    file = ObjectFile(data)
    kernels = file.kernels()
    figures = Figures(seconds)
    for name, code in file.code_by_name().items():
        mnemonics = list(llvm.mnemonics(code))
        idle = sum(mnemonic.startswith(WAITS_AND_DELAYS) for mnemonic in mnemonics)
        figures.instructions += len(mnemonics) - idle
        figures.waits_and_delays += idle
        if kernel := kernels.get(name):
            figures.kernels[name] = KernelFigures(
                len(mnemonics) - idle, kernel[".vgpr_count"], occupancy(kernel),
                kernel[".vgpr_spill_count"] + kernel[".sgpr_spill_count"],
                kernel[".private_segment_fixed_size"])
    return figures


def peak_kilobytes(command: list[str | Path], ir: Path | str) -> int:
    """By GNU time: a child of this process would start with this process's peak."""
    result = subprocess.run(["time", "--format=%M", *command, ir, "-o", "/dev/null"],
                            input=b"; an empty module", capture_output=True, check=True)
    return int(result.stderr.split()[-1])


def memory_above_empty_run(command: list[str | Path], ir: Path) -> int:
    return peak_kilobytes(command, ir) - peak_kilobytes(command, "-")
