dissent_library(cli dissent-fuzzers dissent-isolate)

# CLI11 needs RTTI and exceptions, and is slow to compile, so only this file
# sees it, and this file sees none of LLVM.
find_package(CLI11 REQUIRED)
add_executable(dissent Main.cpp)
target_include_directories(dissent PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(dissent PRIVATE DISSENT_VERSION="${PROJECT_VERSION}")
target_compile_options(dissent PRIVATE -Wall -Wextra -O1)
target_link_libraries(dissent PRIVATE CLI11::CLI11 $<LINK_ONLY:dissent-cli>)
# A pass plugin finds a static LLVM's symbols in the program.
set_target_properties(dissent PROPERTIES ENABLE_EXPORTS ON)
