dissent_library(program)
