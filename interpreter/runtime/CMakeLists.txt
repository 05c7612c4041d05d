file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(options -std=gnu++17 -fno-access-control -fexceptions -frtti -Wall -I${PROJECT_SOURCE_DIR})

# Never built: it tells editors and clang-tidy how these files are compiled.
add_library(dissent-runtime OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_options(dissent-runtime PRIVATE ${options})
set_target_properties(dissent-runtime PROPERTIES CXX_STANDARD 17)

find_program(RUNTIME_COMPILER NAMES clang++ clang++-${LLVM_VERSION_MAJOR}
  HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(RUNTIME_LINKER NAMES llvm-link llvm-link-${LLVM_VERSION_MAJOR}
  HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  # At -O0, so that no pass under test has a hand in the reference.
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${source} DEPFILE ${name}.d
    COMMAND ${RUNTIME_COMPILER} ${options} -O0 -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
      -MD -MF ${name}.d -emit-llvm -c ${source} -o ${name}.bc)
  list(APPEND modules ${name}.bc)
endforeach()
add_custom_command(OUTPUT CxxRuntime.inc DEPENDS ${modules}
  COMMAND ${RUNTIME_LINKER} ${modules} -o CxxRuntime.bc
  COMMAND ${CMAKE_COMMAND} -DFROM=CxxRuntime.bc -DTO=CxxRuntime.inc
    -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_custom_target(dissent-runtime-bitcode DEPENDS CxxRuntime.inc)
