dissent_library(fuzzers dissent-generators dissent-triage)
