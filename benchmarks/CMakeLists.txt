add_executable(dissent-family-benchmark FamilyBenchmark.cpp)
target_link_libraries(dissent-family-benchmark PRIVATE dissent-generators)
target_precompile_headers(dissent-family-benchmark REUSE_FROM dissent-program)
