"""LLVM 22 in this process, through its C API."""

import ctypes
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

TRIPLE = b"amdgcn-amd-amdhsa"
# Enumerators of llvm-c.
LEVEL_DEFAULT = 2
RELOC_PIC = 2
MODEL_DEFAULT = 0
OBJECT_FILE = 1
RETURN_STATUS = 2
SEVERITY_ERROR = 0

DiagnosticHandler = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)


class LlvmError(Exception):
    pass


class Llvm:
    def __init__(self, cpu: str) -> None:
        self.library = ctypes.CDLL("libLLVM.so.22.1")
        self.cpu = cpu.encode()
        for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser", "Disassembler"):
            self.call(f"InitializeAMDGPU{part}")
        self.target = c_void_p()
        self.call_checked("GetTargetFromTriple", TRIPLE, byref(self.target))
        self.machines: dict[str, c_void_p] = {}
        self.pass_options = self.create("CreatePassBuilderOptions")
        # As opt -O2 and clang -O2 have it.
        self.call("PassBuilderOptionsSetSLPVectorization", self.pass_options, 1)
        self.errors: list[str] = []
        self.handler = DiagnosticHandler(self.keep_error)
        self.disassembler = self.create("CreateDisasmCPU", TRIPLE, self.cpu, None, 0, None, None)

    def call(self, name: str, *arguments: object, result: type = c_int) -> Any:
        function = getattr(self.library, "LLVM" + name)
        function.restype = result
        return function(*arguments)

    def create(self, name: str, *arguments: object) -> c_void_p:
        return c_void_p(self.call(name, *arguments, result=c_void_p))

    def call_checked(self, name: str, *arguments: object, last: object = None) -> None:
        """For a function that takes a place for its message after `arguments`."""
        message = c_char_p()
        if self.call(name, *arguments, byref(message), last):
            raise LlvmError((message.value or b"").decode(errors="replace"))

    def keep_error(self, diagnostic: int, _: int) -> None:
        if self.call("GetDiagInfoSeverity", c_void_p(diagnostic)) == SEVERITY_ERROR:
            text = self.call("GetDiagInfoDescription", c_void_p(diagnostic), result=c_char_p)
            self.errors.append(text.decode(errors="replace"))

    def machine(self, features: str) -> c_void_p:
        if features not in self.machines:
            self.machines[features] = self.create(
                "CreateTargetMachine", self.target, TRIPLE, self.cpu, features.encode(),
                LEVEL_DEFAULT, RELOC_PIC, MODEL_DEFAULT)
        return self.machines[features]

    def compile(self, ir: bytes, features: str) -> bytes:
        """Reads, verifies, runs default<O2> and emits a relocatable object."""
        self.errors.clear()
        context = self.create("ContextCreate")
        try:
            self.call("ContextSetDiagnosticHandler", context, self.handler, None)
            return self.compile_in(context, ir, self.machine(features))
        finally:
            self.call("ContextDispose", context)

    def compile_in(self, context: c_void_p, ir: bytes, machine: c_void_p) -> bytes:
        source = self.create("CreateMemoryBufferWithMemoryRange", ir, c_size_t(len(ir)), b"ir", 0)
        module, output = c_void_p(), c_void_p()
        self.call_checked("ParseIRInContext", context, source, byref(module))
        self.call_checked("VerifyModule", module, RETURN_STATUS)
        if self.create("RunPasses", module, b"default<O2>", machine, self.pass_options):
            raise LlvmError("the passes could not be run")
        self.call_checked("TargetMachineEmitToMemoryBuffer", machine, module, OBJECT_FILE,
                          last=byref(output))
        data = ctypes.string_at(self.create("GetBufferStart", output),
                                self.call("GetBufferSize", output, result=c_size_t))
        self.call("DisposeMemoryBuffer", output)
        if self.errors:
            raise LlvmError(self.errors[0])
        return data

    def mnemonics(self, code: bytes) -> Iterator[bytes]:
        decode = self.library.LLVMDisasmInstruction
        decode.restype = c_size_t
        decode.argtypes = [c_void_p, c_void_p, c_uint64, c_uint64, c_char_p, c_size_t]
        start = ctypes.cast(c_char_p(code), c_void_p).value or 0
        text = ctypes.create_string_buffer(32)
        offset = 0
        while offset < len(code):
            size = decode(self.disassembler, start + offset, len(code) - offset, 0, text, len(text))
            if size == 0:
                raise LlvmError(f"cannot disassemble the word at offset {offset}")
            offset += size
            yield text.value.split()[0]
