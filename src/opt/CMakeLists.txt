lathe_library(opt lathe_analysis lathe_semantics lathe_isa)
lathe_matcher(lathe_opt simplify combine)
lathe_matcher(lathe_opt combine combine)
lathe_matcher(lathe_opt expand expand)
