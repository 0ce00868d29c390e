lathe_library(analysis lathe_ir)
