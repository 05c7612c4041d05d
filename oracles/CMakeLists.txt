dissent_library(oracles dissent-interpreter dissent-toolchain)
