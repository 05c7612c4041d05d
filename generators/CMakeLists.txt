dissent_library(generators dissent-interpreter dissent-toolchain)
