lathe_library(isa)
