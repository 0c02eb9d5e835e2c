# The Python package finds the program and the library beside its modules. In build/python and under a prefix those two
# are relative links. A wheel, which pip builds through scikit-build-core, has the files themselves, and the stand-in for
# CUDA's runtime beside them.
set(WARPFARM_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package goes, below the prefix")
file(GLOB MODULES CONFIGURE_DEPENDS warpfarm/*.py warpfarm/py.typed)

set(built ${PROJECT_BINARY_DIR}/python/warpfarm)
file(MAKE_DIRECTORY ${built})
foreach(module ${MODULES})
  get_filename_component(name ${module} NAME)
  configure_file(${module} ${built}/${name} COPYONLY)
endforeach()
file(CREATE_LINK ../../warpfarm ${built}/warpfarm SYMBOLIC)
file(CREATE_LINK ../../sim/api/libwarpfarm.so.0 ${built}/libwarpfarm.so.0 SYMBOLIC)

if(SKBUILD)
  install(FILES ${MODULES} DESTINATION warpfarm COMPONENT wheel)
  install(TARGETS warpfarm cuda_stand_in DESTINATION warpfarm COMPONENT wheel)
  install(PROGRAMS $<TARGET_FILE:library> RENAME libwarpfarm.so.0 DESTINATION warpfarm COMPONENT wheel)
  return()
endif()

cmake_path(ABSOLUTE_PATH WARPFARM_PYTHON_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE installed)
foreach(target ${CMAKE_INSTALL_FULL_BINDIR}/warpfarm ${CMAKE_INSTALL_FULL_LIBDIR}/libwarpfarm.so.0)
  get_filename_component(name ${target} NAME)
  file(RELATIVE_PATH way ${installed}/warpfarm ${target})
  file(CREATE_LINK ${way} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${WARPFARM_PYTHON_DIR}/warpfarm)
endforeach()
install(FILES ${MODULES} DESTINATION ${WARPFARM_PYTHON_DIR}/warpfarm)
