"""Prints a kernel in which COUNT loaded values are live at once: crowd.py uniform|branches COUNT"""

import sys

kind, count = sys.argv[1], int(sys.argv[2])
source = "workgroup" if kind == "uniform" else "workitem"
print(f"""define amdgpu_kernel void @k(ptr addrspace(4) %in, ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.{source}.id.x()
  %first = getelementptr i32, ptr addrspace(4) %in, i32 %id
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id""")
for i in range(count):
    print(f"  %p{i} = getelementptr i32, ptr addrspace(4) %first, i32 {i}")
    print(f"  %x{i} = load i32, ptr addrspace(4) %p{i}")
print("  %sum0 = add i32 %id, 1")
for i in range(count):
    print(f"  %scaled{i} = mul i32 %sum{i}, 3\n  %sum{i + 1} = add i32 %scaled{i}, %x{i}")
print(f"  %back0 = add i32 %sum{count}, 1")
for i in range(count):
    print(f"  %mixed{i} = mul i32 %back{i}, 5\n  %back{i + 1} = xor i32 %mixed{i}, %x{i}")
    if kind == "branches":
        print(f"""  %c{i} = icmp slt i32 %back{i + 1}, 0
  br i1 %c{i}, label %then{i}, label %join{i}
then{i}:
  store volatile i32 %x{i}, ptr addrspace(1) %place
  br label %join{i}
join{i}:""")
print(f"  store i32 %back{count}, ptr addrspace(1) %place\n  ret void\n}}")
