# Point and what it needs are part of `sim`, which the program links statically.
target_sources(sim PRIVATE mix.c needs.c outcome.c point.c reduction.c)

# libwarpfarm.so: the simulator behind warpfarm.h, without MPI and HDF5. It exports nothing but what that header names.
add_library(library SHARED wf_open.c wf_point.c wf_result.c)
target_link_libraries(library PRIVATE sim)
target_link_options(library PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
set_target_properties(library PROPERTIES OUTPUT_NAME warpfarm EXPORT_NAME warpfarm PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/warpfarm.h
                                         VERSION ${PROJECT_VERSION} SOVERSION 0 C_VISIBILITY_PRESET hidden)

add_executable(example example.c)
target_link_libraries(example PRIVATE library)
set_target_properties(example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
