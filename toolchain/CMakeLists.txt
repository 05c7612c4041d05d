find_library(SECCOMP_LIBRARY seccomp REQUIRED)
dissent_library(toolchain dissent-program ${SECCOMP_LIBRARY})

# This runs inside other programs, which have no sanitizer. It becomes data in
# ours, so that the binary stands alone.
add_library(dissent-preload MODULE preload/Main.cpp preload/LibraryOpt.cpp)
target_include_directories(dissent-preload SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(dissent-preload PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(dissent-preload PRIVATE -Wall -Wextra -g0 -fno-exceptions
  -fno-threadsafe-statics -fno-sanitize=all -fno-sanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,indirect-calls)
target_link_options(dissent-preload PRIVATE -fno-sanitize=all -nostdlib++ -s)
target_link_libraries(dissent-preload PRIVATE ${CMAKE_DL_LIBS})
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded/Preload.inc)
add_custom_command(OUTPUT ${embedded} DEPENDS dissent-preload
  COMMAND ${CMAKE_COMMAND} -DFROM=$<TARGET_FILE:dissent-preload> -DTO=${embedded}
    -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
target_sources(dissent-toolchain PRIVATE ${embedded})
target_include_directories(dissent-toolchain PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
