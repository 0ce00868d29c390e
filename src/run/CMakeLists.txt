lathe_library(run lathe_isa lathe_ir LLVMBinaryFormat)
if(TARGET lathe_semantics)
  target_link_libraries(lathe_run PUBLIC lathe_semantics)
endif()
