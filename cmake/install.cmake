# What `cmake --install` puts under a prefix, and the two packages that `cpack` makes of it (docs/guide/install.md).
# No installed file holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(SHARE ${CMAKE_INSTALL_DATADIR}/warpfarm)

install(TARGETS warpfarm)
install(TARGETS library EXPORT warpfarm INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

install(EXPORT warpfarm NAMESPACE warpfarm:: FILE warpfarmConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/warpfarm)
write_basic_package_version_file(warpfarmConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpfarmConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/warpfarm)

file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH LIBDIR_FROM_PREFIX ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH INCLUDEDIR_FROM_PREFIX ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" PREFIX_FROM_PKGCONFIG ${PREFIX_FROM_PKGCONFIG})
configure_file(cmake/warpfarm.pc.in warpfarm.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/warpfarm.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

add_custom_command(
  OUTPUT warpfarm.1
  COMMAND ${PROJECT_SOURCE_DIR}/cmake/man-page $<TARGET_FILE:warpfarm> warpfarm.1
  DEPENDS warpfarm cmake/man-page VERBATIM)
add_custom_target(man_page ALL DEPENDS warpfarm.1)
install(FILES ${PROJECT_BINARY_DIR}/warpfarm.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES cmake/completion.bash RENAME warpfarm DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(DIRECTORY archs jobs slurm DESTINATION ${SHARE} USE_SOURCE_PERMISSIONS)
install(FILES sim/api/example.c DESTINATION ${SHARE}/examples)
install(PROGRAMS analysis/python/examples/optuna_example.py DESTINATION ${SHARE}/examples)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
set(CPACK_GENERATOR TGZ)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "the warpfarm contributors")
set(CPACK_PACKAGE_DESCRIPTION "An MPI driver spreads the points of a sweep over ranks, and gathers one reproducible HDF5 file.
The package has the program, the library with its header and Python package, example jobs and Slurm scripts.")
set(CPACK_PACKAGE_FILE_NAME warpfarm-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, hdf5-tools, python3-h5py, python3-pandas, slurm-client")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
