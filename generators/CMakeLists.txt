dissent_library(generators dissent-interpreter)
