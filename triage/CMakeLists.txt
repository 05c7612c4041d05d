dissent_library(triage dissent-oracles)
