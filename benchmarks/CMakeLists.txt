add_executable(dissent-family-benchmark FamilyBenchmark.cpp)
target_link_libraries(dissent-family-benchmark PRIVATE dissent-generators)
target_precompile_headers(dissent-family-benchmark REUSE_FROM dissent-program)

find_package(benchmark REQUIRED)
add_executable(dissent-interpreter-benchmark InterpreterBenchmark.cpp)
target_link_libraries(dissent-interpreter-benchmark PRIVATE
  dissent-interpreter dissent-toolchain benchmark::benchmark_main)
target_precompile_headers(dissent-interpreter-benchmark REUSE_FROM dissent-program)

add_executable(dissent-identity-benchmark IdentityBenchmark.cpp)
target_link_libraries(dissent-identity-benchmark PRIVATE dissent-languages)
target_precompile_headers(dissent-identity-benchmark REUSE_FROM dissent-program)
target_compile_definitions(dissent-identity-benchmark PRIVATE
  DISSENT_WITNESSES="${CMAKE_CURRENT_SOURCE_DIR}/slips/witnesses")
