"""Compiles with LLVM's tools. The results are kept in a folder, since llc is slow."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from checking import run
from llvm_api import Llvm

CORPUS_CPU = "gfx1100"


def cached(source: Path, suffix: str, cache: Path, make: Callable[[], bytes]) -> Path:
    path = cache / (hashlib.sha256(source.read_bytes()).hexdigest()[:32] + suffix)
    if not path.exists():
        contents = make()
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=cache, delete=False) as partial_file:
            partial_file.write(contents)
        Path(partial_file.name).replace(path)
    return path


def link(relocatable: Path) -> bytes:
    return run("ld.lld-22", "-shared", relocatable, "-o", "-")


def for_any_gpu(path: Path) -> bytes:
    """The IR without the attributes that name its GPU, which would override llc's -mcpu."""
    return re.sub(rb' "target-(cpu|features)"="[^"]*"', b"", run("llvm-dis-22", path, "-o", "-"))


def llc_object(path: Path, cpu: str, cache: Path, features: str = "") -> Path:
    def compile_module() -> bytes:
        ir = path.read_bytes() if cpu == CORPUS_CPU and not features else for_any_gpu(path)
        flags = [f"-mcpu={cpu}", f"-mattr={features}", "-filetype=obj"]
        return run("llc-22", *flags, "-o", "-", stdin=ir)
    return cached(path, f"-{cpu}{features}.o", cache, compile_module)


def llc_code_object(path: Path, cpu: str, cache: Path, features: str = "") -> Path:
    return cached(path, f"-{cpu}{features}.hsaco", cache,
                  lambda: link(llc_object(path, cpu, cache, features)))


def tinygrad_code_object(path: Path, cpu: str, cache: Path) -> Path:
    """LLVM takes tinygrad's IR only through its C API. This optimizes it too, as tinygrad does."""
    def relocatable() -> Path:
        return cached(path, f"-{cpu}.o", cache,
                      lambda: Llvm(cpu).compile(path.read_bytes(), "+cumode"))
    return cached(path, f"-{cpu}.hsaco", cache, lambda: link(relocatable()))
