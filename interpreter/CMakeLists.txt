find_library(Z3_LIBRARY z3 REQUIRED)
dissent_library(interpreter dissent-program ${Z3_LIBRARY})
