# Describes the linked LLVM, shared or static and with or without Polly, as the
# interface target dissent-llvm.
find_package(LLVM REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
if(LLVM_VERSION_MAJOR GREATER 22)
  message(WARNING "Dissent has been linked only with LLVM 22. If it does not "
    "compile, test this one with --llvm instead.")
elseif(LLVM_VERSION_MAJOR LESS 22)
  message(FATAL_ERROR "Dissent links LLVM 22, but LLVM_DIR holds "
    "${LLVM_PACKAGE_VERSION}. Test an older release with --llvm instead.")
endif()

add_library(dissent-llvm INTERFACE)
target_include_directories(dissent-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
separate_arguments(llvm_definitions NATIVE_COMMAND "${LLVM_DEFINITIONS}")
target_compile_options(dissent-llvm INTERFACE ${llvm_definitions})

option(DISSENT_STATIC_LLVM "Link LLVM's static libraries" OFF)
if(LLVM_LINK_LLVM_DYLIB AND NOT DISSENT_STATIC_LLVM)
  target_link_libraries(dissent-llvm INTERFACE LLVM)
else()
  llvm_map_components_to_libnames(llvm_libraries ${LLVM_TARGETS_TO_BUILD}
    asmparser bitreader bitwriter codegen core extensions irreader linker object
    orcjit passes plugins support symbolize transformutils)
  target_link_libraries(dissent-llvm INTERFACE ${llvm_libraries})
endif()

target_compile_definitions(dissent-llvm INTERFACE
  DISSENT_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
