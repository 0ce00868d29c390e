lathe_library(semantics lathe_ir)
