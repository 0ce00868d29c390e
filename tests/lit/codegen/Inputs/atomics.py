"""Prints a kernel with each kind of atomicrmw at each width, in the address space that is given.

Each has a cell of its own, which starts as %old. The kernel stores the cell and the result.
"""

import sys

INTEGER_KINDS = ("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond "
                 "usub_sat").split()
FLOAT_KINDS = "xchg fadd fsub fmax fmin fmaximum fminimum".split()
FLOATS = {"half": 16, "bfloat": 16, "float": 32, "double": 64, "<2 x half>": 32}
ATOMICS = [(kind, f"i{bits}", bits) for bits in (8, 16, 32, 64) for kind in INTEGER_KINDS] + [
    (kind, name, bits) for name, bits in FLOATS.items() for kind in FLOAT_KINDS
    if not (kind == "xchg" and name.startswith("<"))
]

space = sys.argv[1]
pointer = f"ptr addrspace({space})"
print("""@shared = internal addrspace(3) global [4 x i64] poison
define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr %flat) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %pair = getelementptr <2 x i64>, ptr addrspace(1) %in, i32 %lane
  %second = getelementptr i64, ptr addrspace(1) %pair, i32 1
  %global = addrspacecast ptr %flat to ptr addrspace(1)""")
base = {"0": "%flat", "1": "%global", "3": "@shared"}[space]
for index, (kind, name, bits) in enumerate(ATOMICS):
    print(f"""  %old{index} = load {name}, ptr addrspace(1) %pair
  %operand{index} = load {name}, ptr addrspace(1) %second
  %cell{index} = getelementptr i{bits}, {pointer} {base}, i32 %lane
  store {name} %old{index}, {pointer} %cell{index}
  %result{index} = atomicrmw {kind} {pointer} %cell{index}, {name} %operand{index} seq_cst
  %new{index} = load {name}, {pointer} %cell{index}
  fence syncscope("wavefront") seq_cst
  %first{index} = getelementptr [4 x [2 x i64]], ptr addrspace(1) %out, i32 {index}, i32 %lane
  %next{index} = getelementptr i64, ptr addrspace(1) %first{index}, i32 1
  store {name} %result{index}, ptr addrspace(1) %first{index}
  store {name} %new{index}, ptr addrspace(1) %next{index}""")
print("  ret void\n}")
