"""Makes tinygrad compile with lathe where it would use LLVM for an AMD GPU (DEV=AMD:LLVM)."""


def install() -> None:
    """Call it before tinygrad opens the device. What lathe refuses raises CompileError."""
    # Imported here, so that the rest of the package works without tinygrad.
    from . import _tinygrad_compiler

    _tinygrad_compiler.install()
