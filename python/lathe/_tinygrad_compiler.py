"""The class that takes the place of tinygrad's AMDLLVMCompiler."""

from typing import Any

from tinygrad.device import CompileError, Compiler  # type: ignore
from tinygrad.helpers import amdgpu_disassemble  # type: ignore
from tinygrad.renderer.llvmir import AMDLLVMRenderer  # type: ignore
from tinygrad.runtime.support import compiler_llvm  # type: ignore

import lathe


class LatheCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, arch: str) -> None:
        self.arch = arch
        super().__init__(f"compile_lathe_{lathe.version().replace('.', '_')}_{arch}")

    def compile(self, src: str) -> bytes:
        try:
            # tinygrad's loader does the relocations itself, and starts waves in CU mode.
            return lathe.compile(src, self.arch, filetype="obj", options=["-mattr=+cumode"])
        except lathe.Error as error:
            raise CompileError(str(error)) from error

    def disassemble(self, lib: bytes) -> None:
        amdgpu_disassemble(lib)


def install() -> None:
    compiler_llvm.AMDLLVMCompiler = LatheCompiler
    # tinygrad also compiles in fresh processes, which rebuild the renderer from a pickle.
    AMDLLVMRenderer.__reduce__ = lambda self: (rebuild_renderer, (type(self), self.target))


def rebuild_renderer(kind: type, target: Any) -> Any:
    install()
    return kind(target)
