; ROCm's device libraries read these constants to learn the GPU and the accuracy that is wanted.
; Newer releases have a file for each (oclc_*.bc); Debian 12's predates gfx1100.
target triple = "amdgcn-amd-amdhsa"

@__oclc_ISA_version = linkonce_odr addrspace(4) constant i32 11000
@__oclc_ABI_version = linkonce_odr addrspace(4) constant i32 600
@__oclc_wavefrontsize64 = linkonce_odr addrspace(4) constant i8 0
@__oclc_daz_opt = linkonce_odr addrspace(4) constant i8 0
@__oclc_finite_only_opt = linkonce_odr addrspace(4) constant i8 0
@__oclc_unsafe_math_opt = linkonce_odr addrspace(4) constant i8 0
@__oclc_correctly_rounded_sqrt32 = linkonce_odr addrspace(4) constant i8 0
