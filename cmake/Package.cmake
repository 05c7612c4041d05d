# `cmake --install` and the Debian package.
include(GNUInstallDirs)
install(TARGETS dissent)
set_target_properties(dissent PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(FILES docs/dissent.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY corpus/findings corpus/seeds DESTINATION ${CMAKE_INSTALL_DATADIR}/dissent
  USE_SOURCE_PERMISSIONS)
# Dissent looks for its findings beside its own folder, in a build too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/dissent)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/corpus/findings
  ${PROJECT_BINARY_DIR}/share/dissent/findings SYMBOLIC)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/dissent)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/dissent PATTERN *.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME dissent)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fuzzer that finds wrong code and crashes in LLVM")
set(CPACK_PACKAGE_DESCRIPTION "Dissent generates programs, compares what LLVM makes of them
with a reference interpreter, and reduces each difference to a bug report.")
set(CPACK_PACKAGE_CONTACT "The Dissent project" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The tools confirm findings, and the rest link compiled programs.
set(v ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "llvm-${v}, clang-${v}, lld-${v}, libclang-rt-${v}-dev, binutils, gcc, libc6-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "csmith, libcsmith-dev, qemu-user")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "flang-${v}, gfortran, cvise")
include(CPack)
