"""Tests of the Python module."""

import ctypes
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import lathe

KERNEL = """
define amdgpu_kernel void @"größe"(ptr addrspace(1) %out, i32 %x) {
  %y = call i32 @twice(i32 %x)
  store i32 %y, ptr addrspace(1) %out
  ret void
}
"""
TWICE = "define i32 @twice(i32 %x) {\n %y = add i32 %x, %x\n ret i32 %y\n}"
WHOLE = KERNEL + TWICE


class PythonInterface(unittest.TestCase):
    def test_takes_text_or_bytes(self) -> None:
        code = lathe.compile(WHOLE, "gfx1100")
        self.assertEqual(code[:4], b"\x7fELF")
        self.assertEqual(code, lathe.compile(bytearray(WHOLE.encode()), mcpu="gfx1100"))

    def test_passes_options_on(self) -> None:
        text = lathe.compile(WHOLE, "gfx1100", filetype="asm", options=["-mattr=+cumode"])
        self.assertIn(b".amdhsa_workgroup_processor_mode 0", text)

    def test_reports_kernels(self) -> None:
        _, [kernel] = lathe.compile_with_report(WHOLE, "gfx1100")
        self.assertEqual((kernel.name, kernel.occupancy, kernel.lds_bytes), ("größe", 16, 0))
        self.assertGreaterEqual(kernel.code_bytes, 4 * kernel.instructions)

    def test_raises_by_kind(self) -> None:
        with self.assertRaisesRegex(lathe.BadInputError, "<ir>:1:1"):
            lathe.compile("junk", "gfx1100")
        with self.assertRaisesRegex(lathe.UnsupportedError, "inline assembly"):
            lathe.compile('module asm "s_nop 0"', "gfx1100")
        with self.assertRaisesRegex(lathe.BadOptionError, "--fast"):
            lathe.compile(WHOLE, "gfx1100", options=["--fast"])
        with self.assertRaisesRegex(lathe.BadOptionError, "zero byte"):
            lathe.compile(WHOLE, "gfx1100\0")
        with self.assertRaisesRegex(lathe.BadInputError, "mine.ll:1:1"):
            lathe.Library("junk", "mine.ll")

    def test_shares_a_library_between_threads(self) -> None:
        libraries = [lathe.Library(TWICE)]
        ir = KERNEL + "declare i32 @twice(i32)"
        with ThreadPoolExecutor(8) as pool:
            codes = pool.map(lambda _: lathe.compile(ir, "gfx1100", libraries=libraries), range(64))
        self.assertEqual(set(codes), {lathe.compile(WHOLE, "gfx1100")})


if __name__ == "__main__":
    # Another copy of LLVM, in use and with its symbols open to all, must make no difference.
    for name in sys.argv[1:]:
        llvm = ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
        llvm.LLVMInitializeAMDGPUTargetInfo()
        llvm.LLVMInitializeAMDGPUTarget()
        llvm.LLVMModuleCreateWithName(b"module")
    unittest.main(argv=sys.argv[:1])
