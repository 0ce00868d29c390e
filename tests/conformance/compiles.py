#!/usr/bin/python3
"""Compiles each module, in each of its forms, to a code object."""

import sys
from functools import partial

from checking import Check, make_parser, run, run_checks
from modules import select_modules


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--form", choices=["raw", "opt"], help="by default both")
    options = parser.parse_args()
    command = [options.lathe, "compile", f"-mcpu={options.cpu}", "-filetype=null", *options.flags]
    checks: list[tuple[str, Check]] = [
        (f"{form}/{module.name}", partial(run, *command, path))
        for module in select_modules(options)
        for form, path in module.forms().items() if options.form in (None, form)
    ]
    return run_checks("compiles", checks, options)


if __name__ == "__main__":
    sys.exit(main())
