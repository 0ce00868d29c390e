lathe_library(isa lathe_semantics)
