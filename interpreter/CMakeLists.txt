find_library(Z3_LIBRARY z3 REQUIRED)
dissent_library(interpreter dissent-program ${Z3_LIBRARY})

add_subdirectory(runtime)
add_dependencies(dissent-interpreter dissent-runtime-bitcode)
target_include_directories(dissent-interpreter PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/runtime)

# The `interpreter` target is guided by this library. The rest of Dissent goes
# without counters, which would only reward inputs for being odd to read.
if(DISSENT_FUZZING_ENGINE STREQUAL "-fsanitize=fuzzer")
  target_compile_options(dissent-interpreter PRIVATE
    -fsanitize-coverage=inline-8bit-counters,pc-table)
endif()
