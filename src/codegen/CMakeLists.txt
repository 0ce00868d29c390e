lathe_library(codegen lathe_opt lathe_isa)
lathe_matcher(lathe_codegen select select)
