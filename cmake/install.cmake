# What `cmake --install` and the packages hold. Nothing in it names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS lathe lathe_shared lathe_static EXPORT lathe)
install(TARGETS lathe-prover LIBRARY DESTINATION lib)
install(FILES ${PROJECT_BINARY_DIR}/lathe-llc ${PROJECT_BINARY_DIR}/lathe-opt TYPE BIN)
install(DIRECTORY include/lathe DESTINATION include)
install(DIRECTORY python/lathe DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
install(FILES docs/lathe.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS
  PATTERN lathe.1 EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lathe)
install(EXPORT lathe NAMESPACE lathe:: FILE lathe-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(lathe-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/lathe-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/lathe.pc.in lathe.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lathe.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The program and the libraries contain parts of LLVM, whose notices must go with them.
set(LATHE_LLVM_LICENSES /usr/share/doc/llvm-22-dev/copyright /usr/share/common-licenses/Apache-2.0
    CACHE STRING "The files with LLVM's licence")
set(notices ${PROJECT_BINARY_DIR}/notices)
file(WRITE ${notices}/README
  "lathe contains parts of LLVM ${LLVM_PACKAGE_VERSION}, which is under the Apache License 2.0\n"
  "with LLVM Exceptions. This folder holds that licence and the notices of the code in LLVM\n"
  "that comes from others.\n")
# These two have their notices only in comments.
foreach(header xxhash ConvertUTF)
  find_file(LATHE_${header}_HEADER llvm/Support/${header}.h HINTS ${LLVM_INCLUDE_DIRS} REQUIRED)
  file(READ ${LATHE_${header}_HEADER} text)
  string(FIND "${text}" "#ifndef" end)
  string(SUBSTRING "${text}" 0 ${end} text)
  file(WRITE ${notices}/${header}.txt "${text}")
endforeach()
install(DIRECTORY ${notices} TYPE DOC)
install(FILES ${LATHE_LLVM_LICENSES} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_CONTACT "The lathe project")
  set(CPACK_PACKAGE_DESCRIPTION
    "It comes with an emulator, a C library and a Python module, and needs no libLLVM.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
