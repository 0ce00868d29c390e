lathe_library(opt lathe_analysis)
