# The stand-in for CUDA's runtime. It has no soname and lies in a folder of its own, so that nothing but a capture ever
# takes it for the real one. The program finds it from its own place, in the build tree and when installed.
file(GLOB STAND_IN_FILES CONFIGURE_DEPENDS binary/*.c runtime/*.c session/*.c)
set(EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map)
add_library(cuda_stand_in MODULE ${STAND_IN_FILES})
target_link_libraries(cuda_stand_in PRIVATE sim)
target_link_options(cuda_stand_in PRIVATE LINKER:--version-script=${EXPORTS} LINKER:--as-needed LINKER:-Bsymbolic)
set_target_properties(cuda_stand_in PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden LINK_DEPENDS ${EXPORTS}
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(warpfarm cuda_stand_in)
install(TARGETS cuda_stand_in DESTINATION ${CMAKE_INSTALL_LIBDIR}/warpfarm)

file(RELATIVE_PATH STAND_IN_FOLDER ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/warpfarm)
set_source_files_properties(capture.c TARGET_DIRECTORY driver PROPERTIES COMPILE_DEFINITIONS STAND_IN_FOLDER="${STAND_IN_FOLDER}")
