"""Prints kernels that count zeros and give -1 for 0, in each spelling, for several types."""

import itertools

TYPES = ("i7", "i8", "i16", "i17", "i32", "i33", "i64", "<2 x i8>", "<2 x i16>", "<2 x i64>")


def guarded(index: int, op: str, type_: str, poison: str, test: str, tested: str) -> str:
    lane = type_.strip("<>").split()[-1]
    condition = type_.replace(lane, "i1")

    def constant(value: str) -> str:
        return value if lane == type_ else f"splat ({lane} {value})"

    at_zero = constant("0" if tested == "x" else lane[1:])
    arms = [f"{type_} {constant('-1')}", f"{type_} %count{index}"]
    return f"""
  %in{index} = getelementptr {type_}, ptr addrspace(1) %in, i32 %case
  %x{index} = load {type_}, ptr addrspace(1) %in{index}
  %count{index} = call {type_} @llvm.{op}({type_} %x{index}, i1 {poison})
  %test{index} = icmp {test} {type_} %{tested}{index}, {at_zero}
  %r{index} = select {condition} %test{index}, {', '.join(arms if test == 'eq' else arms[::-1])}
  %out{index} = getelementptr [8 x <2 x i64>], ptr addrspace(1) %out, i32 {index}, i32 %case
  store {type_} %r{index}, ptr addrspace(1) %out{index}"""


SPELLINGS = (("true", "eq", "x"), ("false", "ne", "x"), ("false", "eq", "count"))
for name, case in (("lanes", "tidig"), ("uniform", "tgid")):
    print(f"define amdgpu_kernel void @{name}(ptr addrspace(1) noalias %out, "
          f"ptr addrspace(1) noalias %in) {{\n  %case = call i32 @llvm.r600.read.{case}.x()")
    forms = itertools.product(("cttz", "ctlz"), TYPES, SPELLINGS)
    for index, (op, type_, spelling) in enumerate(forms):
        print(guarded(index, op, type_, *spelling))
    print("  ret void\n}")
