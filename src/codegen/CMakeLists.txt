lathe_library(codegen lathe_opt lathe_isa)
lathe_matcher(lathe_codegen select select)
lathe_matcher(lathe_codegen r600-expand r600)
lathe_matcher(lathe_codegen r600-select r600)
