cmake_minimum_required(VERSION 3.25)
project(Dissent VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# OSS-Fuzz and ClusterFuzzLite give these two through the environment.
set(DISSENT_FUZZING_ENGINE "$ENV{LIB_FUZZING_ENGINE}" CACHE STRING
  "What links a libFuzzer target, such as -fsanitize=fuzzer; none are built without it")
set(DISSENT_FUZZER_DIR "$ENV{OUT}" CACHE PATH "Where the libFuzzer targets go")
if(NOT DISSENT_FUZZER_DIR)
  set(DISSENT_FUZZER_DIR ${PROJECT_BINARY_DIR}/fuzzers)
endif()

include(CTest)
include(cmake/LLVM.cmake)
include(cmake/Library.cmake)

# In dependency order: each folder uses only those before it.
add_subdirectory(program)
add_subdirectory(interpreter)
add_subdirectory(toolchain)
add_subdirectory(oracles)
add_subdirectory(generators)
add_subdirectory(triage)
add_subdirectory(languages)
add_subdirectory(isolate)
add_subdirectory(fuzzers)
add_subdirectory(cli)

include(cmake/Package.cmake)

if(BUILD_TESTING)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()
