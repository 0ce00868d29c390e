lathe_library(ir)
