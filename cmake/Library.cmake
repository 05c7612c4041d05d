# Settings that all of Dissent's code shares. LLVM is often built without RTTI,
# and a class derived from one of LLVM's must then go without it too.
add_library(dissent-options INTERFACE)
target_include_directories(dissent-options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(dissent-options INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  -fno-rtti -fno-exceptions
  # Assertions name their file, and an installed copy knows no checkout.
  -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
  # Lets ccache reuse objects that were built with the precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_link_libraries(dissent-options INTERFACE dissent-llvm)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

# Makes the library dissent-NAME from the sources under the current folder.
function(dissent_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/Main\\.cpp$|/interpreter/runtime/|/toolchain/preload/")
  add_library(dissent-${name} STATIC ${sources})
  target_link_libraries(dissent-${name} PUBLIC dissent-options ${ARGN})
  if(name STREQUAL "program")
    target_precompile_headers(dissent-program PRIVATE
      ${PROJECT_SOURCE_DIR}/program/LLVM.h)
  else()
    target_precompile_headers(dissent-${name} REUSE_FROM dissent-program)
  endif()
endfunction()
