// Starts a kernel with one buffer, 16 bytes of scratch, 256 of LDS and 32 vector registers,
// and on CDNA 32 accumulation registers.
// s[2:3] is the buffer, v0 the work-item and v1 four times that.

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: test
    .symbol: test.kd
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 256
    .private_segment_fixed_size: 16
    .max_flat_workgroup_size: 256
    .wavefront_size: 32
    .sgpr_count: 32
    .vgpr_count: 32
.end_amdgpu_metadata

// An instruction that is left out, or put in, when the symbol is defined.
.macro unless fault, instruction:vararg
  .ifndef \fault
    \instruction
  .endif
.endm
.macro when fault, instruction:vararg
  .ifdef \fault
    \instruction
  .endif
.endm

// Writes the register to the work-item's place in a row of the buffer that has `items` words.
.macro result register, row=0, items=4
  global_store_dword v1, \register, s[2:3] offset:4*\items*\row
.endm

.macro descriptor first, second, vectors
  .rodata
  .p2align 6
  .amdhsa_kernel test
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 8
    .amdhsa_group_segment_fixed_size 256
    .amdhsa_private_segment_fixed_size 16
    \first
    \second
    .amdhsa_next_free_sgpr 32
    .amdhsa_next_free_vgpr \vectors
  .end_amdhsa_kernel
.endm
.if .amdgcn.gfx_generation_number == 9
  descriptor ".amdhsa_accum_offset 32", "", 64
.else
  descriptor ".amdhsa_enable_private_segment 1", ".amdhsa_wavefront_size32 64/WAVE-1", 32
.endif

.text
.globl test, test.kd
.protected test
.type test, @function
.p2align 8
test:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
