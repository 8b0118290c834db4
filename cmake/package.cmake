# `cmake --install` and `cpack`. The program is one file: its suites, worker and dashboard are built into it.
include(GNUInstallDirs)
install(TARGETS sweep)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)

set(CPACK_GENERATOR DEB)
# Debian has an audio editor called sweep, and an upgrade would replace a package of that name with it.
set(CPACK_PACKAGE_NAME ttnn-sweep)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS sweep)
set(CPACK_PACKAGE_CONTACT "The sweep developers")
set(CPACK_PACKAGE_DESCRIPTION "Sweeps shapes, layouts and shardings, and says which break an op and why.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
include(CPack)
