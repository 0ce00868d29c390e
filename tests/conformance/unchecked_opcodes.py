#!/usr/bin/python3
"""Lists the opcodes that lathe emits but that no passing run of LLVM's code executes.

The compiler and the emulator share their tables, so for these only the manual can show a mistake.
A run passes if it gives piglit's values, or for tinygrad the interpreter's.
"""

import argparse
import re
import sys
import textwrap
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from checking import Failed, run
from executed import run_tinygrad_with_llvm
from modules import Module, select_modules
from piglit import make_piglit_parser, run_piglit
from piglit_runs import LLC


def emitted_by_lathe(options: argparse.Namespace, module: Module) -> set[str]:
    try:
        assembly = run(options.lathe, "compile", f"-mcpu={options.cpu}", *options.flags, module.raw)
    except Failed:
        return set()
    mnemonics = re.findall(r"(?m)(?:^\s+|:: )([a-z]+_\w+)(?: |$)", assembly.decode())
    return {re.sub(r"(_e32|_e64)?(_dpp)?$", "", mnemonic) for mnemonic in set(mnemonics)}


def executed_in_tinygrad(options: argparse.Namespace, module: Module) -> set[str]:
    try:
        return set(run_tinygrad_with_llvm(module, options, f"--check={module.raw}",
                                          f"-mcpu={options.cpu}"))
    except Failed as failure:
        print(f"left out {module.name}: {failure}", file=sys.stderr)
        return set()


def main() -> int:
    options = make_piglit_parser(__doc__).parse_args()
    options.compilers = [LLC]
    outcomes = [result.outcomes[LLC] for result in run_piglit(options)]
    executed = {name for outcome in outcomes if isinstance(outcome, dict) for name in outcome}
    modules = select_modules(options)
    tinygrad = [module for module in modules if module.source == "tinygrad"]
    with ProcessPoolExecutor(options.jobs) as pool:
        executed.update(*pool.map(partial(executed_in_tinygrad, options), tinygrad))
        emitted = set[str]().union(*pool.map(partial(emitted_by_lathe, options), modules))
    unchecked = sorted(emitted - executed)
    print(textwrap.fill(" ".join(unchecked), width=100))
    print(f"lathe emits {len(emitted)} opcodes; LLVM's code executes all but {len(unchecked)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
