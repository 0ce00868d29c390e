lathe_library(driver $<TARGET_NAME_IF_EXISTS:lathe_llvm_io> lathe_opt $<TARGET_NAME_IF_EXISTS:lathe_codegen> lathe_object)
