dissent_library(fuzzers dissent-languages)

if(NOT DISSENT_FUZZING_ENGINE)
  # Nothing links it here, but it is compiled and linted like the rest.
  add_library(dissent-fuzzer-main OBJECT libfuzzer/Main.cpp)
  target_compile_definitions(dissent-fuzzer-main PRIVATE DISSENT_TARGET="opt")
  target_link_libraries(dissent-fuzzer-main PRIVATE dissent-options)
  target_precompile_headers(dissent-fuzzer-main REUSE_FROM dissent-program)
  return()
endif()

separate_arguments(engine NATIVE_COMMAND "${DISSENT_FUZZING_ENGINE}")
add_custom_target(fuzzers ALL)
foreach(name opt polly codegen roundtrip interpreter)
  add_executable(${name}-fuzzer libfuzzer/Main.cpp)
  target_compile_definitions(${name}-fuzzer PRIVATE DISSENT_TARGET="${name}")
  target_link_libraries(${name}-fuzzer PRIVATE dissent-fuzzers ${engine})
  target_precompile_headers(${name}-fuzzer REUSE_FROM dissent-program)
  set_target_properties(${name}-fuzzer PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${DISSENT_FUZZER_DIR} ENABLE_EXPORTS ON)
  add_dependencies(fuzzers ${name}-fuzzer)
endforeach()

# Beside the targets: the findings that they skip, and a dissent with their
# sanitizers, to reduce what only those show.
add_custom_target(fuzzer-companions
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${DISSENT_FUZZER_DIR}/known
  COMMAND ${CMAKE_COMMAND} -E copy_directory
    ${PROJECT_SOURCE_DIR}/corpus/findings ${DISSENT_FUZZER_DIR}/known
  COMMAND ${CMAKE_COMMAND} -E copy_if_different
    $<TARGET_FILE:dissent> ${DISSENT_FUZZER_DIR}/dissent)
add_dependencies(fuzzers fuzzer-companions)
