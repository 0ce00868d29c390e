lathe_library(object lathe_ir lathe_isa LLVMBinaryFormat)
