find_library(SECCOMP_LIBRARY seccomp REQUIRED)
dissent_library(toolchain dissent-program ${SECCOMP_LIBRARY})
