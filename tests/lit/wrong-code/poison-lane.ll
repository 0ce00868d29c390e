; RUN: %{python} %{root}/tests/conformance/stated_values.py %s
; RUN: %{python} %{root}/tests/conformance/stated_values.py %s --cpu gfx803

; The low lane of each vector is poison, and the high lane shares its register. A count of 0 leaves
; -1 there, which must be masked although no count is above 16. The result packs the high lanes
; that went through memory and through a call.
; CASE: 0x00010000 -> 0x0f0f
; CASE: 0x40000000 -> 0x0101
; CASE: 0x00f00001 -> 0x0808
define i32 @f(i32 %x) {
  %slot = alloca <2 x i16>, addrspace(5)
  %lanes = bitcast i32 %x to <2 x i16>
  %counts = call <2 x i16> @llvm.ctlz.v2i16(<2 x i16> %lanes, i1 true)
  store volatile <2 x i16> %counts, ptr addrspace(5) %slot
  %loaded = load volatile <2 x i16>, ptr addrspace(5) %slot
  %stored = extractelement <2 x i16> %loaded, i32 1
  %passed = call i16 @high(<2 x i16> %counts)
  %up = shl i16 %passed, 8
  %both = or i16 %up, %stored
  %result = zext i16 %both to i32
  ret i32 %result
}

define internal i16 @high(<2 x i16> %lanes) noinline {
  %lane = extractelement <2 x i16> %lanes, i32 1
  ret i16 %lane
}
