dissent_library(isolate dissent-languages)
