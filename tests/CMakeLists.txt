find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(dissent-tests ${unit_sources})
target_link_libraries(dissent-tests PRIVATE dissent-fuzzers dissent-isolate GTest::gmock GTest::gtest_main)
target_precompile_headers(dissent-tests REUSE_FROM dissent-program)
gtest_discover_tests(dissent-tests DISCOVERY_MODE PRE_TEST)

# Passes with planted faults. LLVM's symbols come from whatever loads them.
foreach(name Faults Slips Folds Overclaims derived Twins Twins-new)
  string(TOLOWER dissent-${name} plugin)
  string(REGEX REPLACE "-.*" "" source ${name})
  file(GLOB plugin_sources CONFIGURE_DEPENDS plugin/${source}.cpp plugin/${source}/*.cpp)
  add_library(${plugin} MODULE ${plugin_sources})
  target_include_directories(${plugin} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  # The stock opt loads it too, and has no sanitizer.
  target_compile_options(${plugin} PRIVATE -Wall -Wextra -fno-rtti -O1 -fno-sanitize=all)
  target_link_options(${plugin} PRIVATE -fno-sanitize=all)
  set_target_properties(${plugin} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()
# One has debug information and one has none, as users' plugins may.
target_compile_options(dissent-slips PRIVATE -g)
target_compile_definitions(dissent-twins-new PRIVATE WITH_NEW_FAULT)

# Two builds of opt that differ by a patch in one of their libraries.
set(source_before patch/Rewrites.cpp)
set(source_after ${PROJECT_BINARY_DIR}/patch/Rewrites.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source_before})
file(READ ${source_before} text)
string(REGEX REPLACE "  if [^\n]*hasNoSignedWrap[^\n]*\n[^\n]*\n" "" text "${text}")
file(CONFIGURE OUTPUT ${source_after} CONTENT "${text}" @ONLY)
foreach(side before after)
  add_library(LLVMRewrites-${side} SHARED ${source_${side}})
  add_executable(opt-${side} patch/Opt.cpp)
  target_link_libraries(opt-${side} PRIVATE
    ${LLVM_LIBRARY_DIR}/libLLVMOptDriver.a LLVMRewrites-${side} LLVM)
  set_target_properties(opt-${side} PROPERTIES
    OUTPUT_NAME opt RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/patch/${side}/bin)
  foreach(target LLVMRewrites-${side} opt-${side})
    target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
    target_compile_options(${target} PRIVATE -Wall -Wextra -fno-rtti -fvisibility-inlines-hidden -O1 -gline-tables-only -UNDEBUG -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
  endforeach()
endforeach()

find_program(LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
file(GLOB command_tests CONFIGURE_DEPENDS lit/*.ll lit/*.c lit/*.test)
foreach(file ${command_tests})
  cmake_path(GET file FILENAME name)
  add_test(NAME command/${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-lit.sh ${LIT} ${file}
    -Dbuild=${PROJECT_BINARY_DIR} -Dllvm_bin=${LLVM_TOOLS_BINARY_DIR}
    -Dfuzzers=$<$<BOOL:${DISSENT_FUZZING_ENGINE}>:${DISSENT_FUZZER_DIR}>)
  set_tests_properties(command/${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

set(regression ${PROJECT_SOURCE_DIR}/corpus/regression)
file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE ${regression}
  ${regression}/*.ll ${regression}/*.f90)
foreach(case ${cases})
  file(STRINGS ${regression}/${case} lists REGEX "^[;!] (bad|good):")
  string(REGEX MATCHALL "[0-9]+" releases "${lists}")
  foreach(release IN LISTS releases ITEMS linked)
    add_test(NAME ${case}@${release} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-case.sh
      $<TARGET_FILE:dissent> ${regression}/${case} ${release} ${LLVM_VERSION_MAJOR})
    set_tests_properties(${case}@${release} PROPERTIES SKIP_RETURN_CODE 77)
    if(NOT release STREQUAL "linked")
      set_tests_properties(${case}@${release} PROPERTIES LABELS unsanitized)
    endif()
  endforeach()
endforeach()

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layers.sh ${PROJECT_SOURCE_DIR})
add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm.sh
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)

# These spend their time in other programs, so sanitizers would learn little, or
# wait for a search that sanitizers make too slow.
set_tests_properties(slurm command/older-release.test command/targets.test
  command/frontend-crash.test command/crash-script.test command/install.test
  command/real-bugs.test command/machine-faults.test command/released.test command/driver.test
  command/cross-programs.test command/analyses.test command/fortran-programs.test
  command/isolate.test command/heaps.test command/patch.test command/map.test command/real-code.test command/sifting.test command/derived-slips.test
  command/regressions.test command/excuses.test command/refactoring.test command/lookalikes.test
  command/developer-build.test command/isolate-builds.test command/isolate-baseline.test
  command/isolate-rustc.test command/varargs.test command/frequent-faults.test
  command/real-cures.test
  PROPERTIES LABELS unsanitized)
