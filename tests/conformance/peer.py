"""Compiles with LLVM's tools. The results are kept in a folder, since llc is slow."""

import hashlib
import tempfile
from pathlib import Path

from checking import run


def cached_output(source: Path, cached: Path, *command: str) -> Path:
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder:
            partial_file = Path(folder) / cached.name
            run(*command, source, "-o", partial_file)
            partial_file.replace(cached)
    return cached


def llc_object(path: Path, cpu: str, cache: Path) -> Path:
    cached = cache / f"{hashlib.sha256(path.read_bytes()).hexdigest()[:32]}-{cpu}.o"
    return cached_output(path, cached, "llc-22", f"-mcpu={cpu}", "-filetype=obj")


def llc_code_object(path: Path, cpu: str, cache: Path) -> Path:
    relocatable = llc_object(path, cpu, cache)
    return cached_output(relocatable, relocatable.with_suffix(".hsaco"), "ld.lld-22", "-shared")
