"""Prints a kernel that writes, for each work-item, all zero counts of a value made from its id.

The values are all those of 8 and 16 bits, and 0, -1 and each single bit at the other widths.
"""

WIDTHS = (8, 16, 24, 32, 48, 64)

print("""define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %item = call i32 @llvm.r600.read.tidig.x()
  %group = call i32 @llvm.r600.read.tgid.x()
  %first = shl i32 %group, 6
  %id = add i32 %first, %item
  %amount = zext i32 %item to i64
  %bit = shl i64 1, %amount
  %kind = urem i32 %group, 3
  %isOnes = icmp eq i32 %kind, 1
  %isBit = icmp eq i32 %kind, 0
  %fill = sext i1 %isOnes to i64
  %wide = select i1 %isBit, i64 %bit, i64 %fill
  %sum0 = add i32 0, 0""")
step = 0
for width in WIDTHS:
    kind = f"i{width}"
    source = "trunc i32 %id" if width <= 16 else f"{'trunc' if width < 64 else 'bitcast'} i64 %wide"
    print(f"  %x{width} = {source} to {kind}\n  %zero{width} = icmp eq {kind} %x{width}, 0")
    for count in ("cttz", "ctlz"):
        for poison in ("false", "true"):
            at_zero = "-1" if poison == "true" else f"%n{step}"
            resize = "trunc" if width > 32 else "zext" if width < 32 else "bitcast"
            print(f"""  %n{step} = call {kind} @llvm.{count}.{kind}({kind} %x{width}, i1 {poison})
  %m{step} = select i1 %zero{width}, {kind} {at_zero}, {kind} %n{step}
  %w{step} = {resize} {kind} %m{step} to i32
  %s{step} = mul i32 %sum{step}, 67
  %sum{step + 1} = add i32 %s{step}, %w{step}""")
            step += 1
print(f"""  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum{step}, ptr addrspace(1) %slot
  ret void
}}""")
