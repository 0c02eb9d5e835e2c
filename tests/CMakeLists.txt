pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each test_*.c is one cmocka program. It starts in the repository's root.
function(add_cmocka_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/test_*.c)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
    target_link_libraries(${name} PRIVATE support ${ARGN})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
endfunction()

file(GLOB SUPPORT_FILES CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${SUPPORT_FILES})
target_link_libraries(support PUBLIC sim PkgConfig::CMOCKA)

add_cmocka_tests(sim)
add_cmocka_tests(driver driver)
add_cmocka_tests(analysis driver)
add_cmocka_tests(library library Threads::Threads)
add_subdirectory(fuzz)

# Each e2e/test_*.py drives the binary. Debian's own python3 comes first, since only it sees Debian's h5py and xarray.
find_program(TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB END_TO_END_TESTS CONFIGURE_DEPENDS e2e/test_*.py)
if(WARPFARM_SANITIZE)
  # These test scripts, and never start the binary.
  list(FILTER END_TO_END_TESTS EXCLUDE REGEX "/test_(folder_check|manual|model_hash)\\.py$")
  # These start it so often that they would take minutes.
  list(FILTER END_TO_END_TESTS EXCLUDE REGEX "/test_(farm|long_words|questions|same_bytes|shards|verify)\\.py$")
endif()
foreach(source ${END_TO_END_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME e2e_${name} COMMAND ${CMAKE_COMMAND} -E env WARPFARM=$<TARGET_FILE:warpfarm>
                                    WARPFARM_SANITIZED=$<BOOL:${WARPFARM_SANITIZE}> ${TEST_PYTHON} -B ${source})
endforeach()

if(NOT WARPFARM_SANITIZE)
  add_test(NAME python COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/e2e
                               WARPFARM=$<TARGET_FILE:warpfarm> ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/python/test_package.py)
  add_test(NAME accuracy COMMAND ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/validation/accuracy.py $<TARGET_FILE:warpfarm> --quick)
  add_test(NAME published COMMAND ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/validation/published.py $<TARGET_FILE:warpfarm>)
  add_test(NAME install COMMAND ${TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/install/test_install.py ${CMAKE_BINARY_DIR})
  set_tests_properties(accuracy PROPERTIES COST 100 TIMEOUT 1800) # the longest, so it starts first
  add_test(NAME slurm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm/test_scripts.sh $<TARGET_FILE:warpfarm>)
  set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77)
endif()

# The helpers of bench/engine.py and bench/farm.py.
add_executable(bench_growth bench/growth.c)
target_link_libraries(bench_growth PRIVATE sim)
add_executable(bench_capacity bench/capacity.c)
target_link_libraries(bench_capacity PRIVATE driver)
add_executable(bench_emulator bench/emulator.c) # a benchmark of its own
target_link_libraries(bench_emulator PRIVATE sim)
