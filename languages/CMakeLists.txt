dissent_library(languages dissent-triage)
