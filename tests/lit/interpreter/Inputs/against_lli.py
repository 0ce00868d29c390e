"""Runs each operation at several types, on edge cases and random bits, in lli and the interpreter.

The operations are guarded so that none gives poison. NaNs are made alike before they are compared.
"""

import random
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROWS = 48
INTEGERS = {"i1": 1, "i7": 7, "i16": 16, "i32": 32, "i33": 33, "i64": 64, "i128": 128,
            "<4 x i8>": 8, "<2 x i64>": 64}
FLOATS = {"half": "i16", "float": "i32", "double": "i64", "<2 x float>": "i64"}
FLOAT_EDGES = [0, 1, 0x3C00, 0x3E00, 0x7BFF, 0x7C00, 0x7E00, 0x8000, 0x3F000000, 0x3FC00000,
               0x4F000000, 0x7F7FFFFF, 0x7F800000, 0x7FC00000, 0x80000000, 0xC0200000,
               0x3FE0000000000000, 0xC004000000000000, 0x43E0000000000000, 0x7FF0000000000000]

# The type of %r, and the instructions that make it from %a, %b and %c.
Case = tuple[str, str]


def shaped(like: str, scalar: str) -> str:
    return f"{like.split(' x ')[0]} x {scalar}>" if like.startswith("<") else scalar


def splat(type_: str, number: int) -> str:
    return f"splat ({type_.split(' x ')[1][:-1]} {number})" if "<" in type_ else str(number)


def call(result: str, name: str, type_: str, operands: str, more: str = "") -> Case:
    arguments = ", ".join(f"{type_} %{operand}" for operand in operands)
    return result, f"%r = call {result} @llvm.{name}({arguments}{more})"


def integer_cases(t: str, width: int) -> Iterator[Case]:
    truth = shaped(t, "i1")
    for op in "add sub mul and or xor".split():
        yield t, f"%r = {op} {t} %a, %b"
    for predicate in "eq ne ugt uge ult ule sgt sge slt sle".split():
        yield truth, f"%r = icmp {predicate} {t} %a, %b"
    for name in "smin smax umin umax uadd.sat sadd.sat usub.sat ssub.sat".split():
        yield call(t, name, t, "ab")
    for name in "ctpop", "bitreverse", *(["bswap"] if width % 16 == 0 else []):
        yield call(t, name, t, "a")
    for name in "abs", "ctlz", "cttz":
        yield call(t, name, t, "a", ", i1 false")
    for to in "i5", "i40", "i60" if "<" in t else "i100":
        for op in ["trunc"] if int(to[1:]) < width else ["zext", "sext"]:
            yield shaped(t, to), f"%r = {op} {t} %a to {shaped(t, to)}"
    if width == 1:
        return
    for name in "fshl", "fshr":
        yield call(t, name, t, "abc")
    for name in "ucmp", "scmp":
        yield call(shaped(t, "i8"), name, t, "ab")
    for name in "uadd sadd usub ssub umul smul".split():
        yield truth, (f"%p = call {{{t}, {truth}}} @llvm.{name}.with.overflow({t} %a, {t} %b)\n"
                      f"%r = extractvalue {{{t}, {truth}}} %p, 1")
    amount = f"%n = urem {t} %b, {splat(t, width)}\n"
    for op in "shl", "lshr", "ashr":
        yield t, f"{amount}%r = {op} {t} %a, %n"
    for name in "ushl.sat", "sshl.sat":
        yield t, amount + call(t, name, t, "an")[1]
    divisor = (f"%p = add {t} %b, {splat(t, 1)}\n%q = icmp ult {t} %p, {splat(t, 2)}\n"
               f"%n = select {truth} %q, {t} {splat(t, 3)}, {t} %b\n")
    for op in "udiv sdiv urem srem".split():
        yield t, f"{divisor}%r = {op} {t} %a, %n"
    for to in ["float"] if "<" in t else ["float", "double"]:
        for op in "uitofp", "sitofp":
            yield shaped(t, to), f"%r = {op} {t} %a to {shaped(t, to)}"


def float_cases(t: str) -> Iterator[Case]:
    for op in "fadd fsub fmul fdiv frem".split():
        yield t, f"%r = {op} {t} %a, %b"
    for predicate in "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split():
        yield shaped(t, "i1"), f"%r = fcmp {predicate} {t} %a, %b"
    for name in "fabs floor ceil trunc rint round roundeven sqrt".split():
        yield call(t, name, t, "a")
    for name in "copysign minimum maximum".split():
        yield call(t, name, t, "ab")
    for mask in 0x1, 0x2, 0x64, 0x90, 0x308:
        yield call(shaped(t, "i1"), "is.fpclass", t, "a", f", i32 {mask}")
    for name in "fptoui.sat", "fptosi.sat":
        for to in "i9", "i32", "i64":
            yield call(shaped(t, to), name, t, "a")
    # x86 rounds these twice.
    if t != "half":
        yield call(t, "fma", t, "abc")
    if t in ("half", "float"):
        yield "double", f"%r = fpext {t} %a to double"
    if t in ("float", "double"):
        yield "half", f"%r = fptrunc {t} %a to half"


def vector_cases() -> Iterator[Case]:
    t = "<4 x i8>"
    yield "<3 x i8>", f"%r = shufflevector {t} %a, {t} %b, <3 x i32> <i32 7, i32 0, i32 5>"
    index = f"%p = extractelement {t} %c, i32 1\n%n = and i8 %p, 3\n"
    yield "i8", f"{index}%r = extractelement {t} %a, i8 %n"
    yield t, f"{index}%r = insertelement {t} %a, i8 %p, i8 %n"
    yield "<2 x i16>", f"%r = bitcast {t} %a to <2 x i16>"
    for name in "add mul and or xor smin umax".split():
        yield call("i8", f"vector.reduce.{name}", t, "a")


def bits_in(type_: str) -> int:
    count, _, scalar = type_.strip("<>").rpartition(" x ")
    sizes = {"half": 16, "float": 32, "double": 64}
    return int(count or 1) * (sizes.get(scalar) or int(scalar[1:]))


def function(number: int, operand: str, case: Case) -> str:
    result, body = case
    inputs = "".join(f"%{x}.cut = trunc i256 %{x}.all to i{bits_in(operand)}\n"
                     f"%{x} = bitcast i{bits_in(operand)} %{x}.cut to {operand}\n" for x in "abc")
    plain = f"%plain = bitcast {result} %r to {result}"
    if "i" not in result.split(" x ")[-1]:
        plain = (f"%nan = fcmp uno {result} %r, %r\n%plain = select {shaped(result, 'i1')} %nan, "
                 f"{result} zeroinitializer, {result} %r")
    return (f"define i256 @f{number}(i256 %a.all, i256 %b.all, i256 %c.all) {{\n{inputs}{body}\n"
            f"{plain}\n%bits = bitcast {result} %plain to i{bits_in(result)}\n"
            f"%all = zext i{bits_in(result)} %bits to i256\nret i256 %all\n}}\n")


def draw(source: random.Random) -> int:
    width = source.choice([7, 16, 32, 33, 64, 128])
    return source.choice([source.getrandbits(128), source.getrandbits(128), source.randrange(70),
                          2 ** width - 1, 2 ** (width - 1), 2 ** (width - 1) - 1,
                          source.choice(FLOAT_EDGES), source.choice(FLOAT_EDGES)])


def main() -> int:
    cases = [(t, case) for t, width in INTEGERS.items() for case in integer_cases(t, width)]
    cases += [(t, case) for t in FLOATS for case in float_cases(t)]
    cases += [("<4 x i8>", case) for case in vector_cases()]
    source = random.Random(1)
    rows = [[draw(source) for _ in "abc"] for _ in range(ROWS)]
    words = 4 * len(cases) * ROWS

    table = ", ".join(f"i256 {number}" for row in rows for number in row)
    text = f"@rows = constant [{3 * ROWS} x i256] [{table}]\n"
    text += "".join(function(number, t, case) for number, (t, case) in enumerate(cases))
    text += "define void @row(ptr %out, i32 %row) {\n"
    for position, x in enumerate("abc"):
        text += (f"%{x}.at = getelementptr [3 x i256], ptr @rows, i32 %row, i32 {position}\n"
                 f"%{x} = load i256, ptr %{x}.at, align 8\n")
    for n in range(len(cases)):
        text += (f"%r{n} = call i256 @f{n}(i256 %a, i256 %b, i256 %c)\n"
                 f"%p{n} = getelementptr [{len(cases)} x i256], ptr %out, i32 %row, i32 {n}\n"
                 f"store i256 %r{n}, ptr %p{n}, align 8\n")
    text += "ret void\n}\n"

    host, device = Path(sys.argv[1] + ".host.ll"), Path(sys.argv[1] + ".device.ll")
    calls = "".join(f"call void @row(ptr @out, i32 {row})\n" for row in range(ROWS))
    host.write_text(f"{text}@out = global [{words} x i64] zeroinitializer\n"
                    f"declare i64 @write(i32, ptr, i64)\ndefine i32 @main() {{\n{calls}"
                    f"call i64 @write(i32 1, ptr @out, i64 {8 * words})\nret i32 0\n}}\n")
    device.write_text(f"{text}define amdgpu_kernel void @all(ptr %out) {{\n"
                      "%row = call i32 @llvm.amdgcn.workitem.id.x()\n"
                      "call void @row(ptr %out, i32 %row)\nret void\n}\n")
    expected = subprocess.check_output(["lli", "-O0", host])
    launch = ["-mcpu=gfx1100", f"--grid={ROWS}", f"--group={ROWS}", f"--buffer=u64:{words}"]
    printed = subprocess.check_output(["lathe", "run", str(device), "--interpret", *launch])
    actual = b"".join(int(word).to_bytes(8, "little") for word in printed.split()[1:])
    assert len(actual) == len(expected) == 8 * words

    differences = 0
    for start in range(0, len(actual), 32):
        if actual[start:start + 32] != expected[start:start + 32]:
            row, number = divmod(start // 32, len(cases))
            print(cases[number][1][1], "of", *map(hex, rows[row]), "gives",
                  hex(int.from_bytes(actual[start:start + 32], "little")), "but lli gives",
                  hex(int.from_bytes(expected[start:start + 32], "little")))
            differences += 1
    print(f"{len(cases)} operations on {ROWS} inputs: {differences} differences")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
