"""Prints a kernel with a loop around many nested divergent branches, each with a phi."""
DEPTH = 70

print("""define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %round = phi i32 [0, %entry], [%next, %join0]
  %step = mul i32 %round, 29
  %reach = xor i32 %id, %step
  br label %level0""")
for level in range(DEPTH):
    print(f"""level{level}:
  store volatile i32 {level}, ptr addrspace(1) %place
  %deeper{level} = icmp ugt i32 %reach, {level}
  br i1 %deeper{level}, label %level{level + 1}, label %join{level}""")
print(f"level{DEPTH}:\n  br label %join{DEPTH}\njoin{DEPTH}:\n  %sum{DEPTH} = add i32 %id, 1")
for level in reversed(range(DEPTH)):
    print(f"""  br label %join{level}
join{level}:
  %inner{level} = phi i32 [%round, %level{level}], [%sum{level + 1}, %join{level + 1}]
  %old{level} = atomicrmw add ptr addrspace(1) %place, i32 %inner{level} monotonic
  %sum{level} = xor i32 %old{level}, {level}""")
print("""  %total = getelementptr i32, ptr addrspace(1) %place, i32 96
  %before = atomicrmw add ptr addrspace(1) %total, i32 %sum0 monotonic
  %next = add i32 %round, 1
  %rounds = and i32 %id, 3
  %again = icmp ult i32 %round, %rounds
  br i1 %again, label %loop, label %exit
exit:
  ret void
}""")
