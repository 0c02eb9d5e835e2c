cmake_minimum_required(VERSION 3.20)
project(warpfarm VERSION 0.3.0 DESCRIPTION "Simulates the timing of NVIDIA GPUs, one design or millions" LANGUAGES C)
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(WARPFARM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WARPFARM_FUZZ "Build the fuzz targets with libFuzzer and both sanitizers; needs clang" OFF)
option(WARPFARM_WERROR "Treat warnings as errors" OFF)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g") # asserts stay on: a wrong row is worse than a slow one
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # an installed copy finds the libraries of a module or a conda environment
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off)
if(WARPFARM_WERROR)
  add_compile_options(-Werror)
endif()
if(WARPFARM_SANITIZE OR WARPFARM_FUZZ)
  add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(WARPFARM_FUZZ)
  # Older clang takes the end of an empty vector, NULL + 0, for a pointer overflow. gcc's build keeps that check.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
endif()

find_package(PkgConfig REQUIRED)
find_package(Iconv REQUIRED) # part of the C library, unless GNU libiconv hides that, as in conda
find_package(LibArchive REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.11)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc>=2.5)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd>=1.4)

file(GLOB_RECURSE SIM_FILES CONFIGURE_DEPENDS sim/*.c sim/*.h sim/*.def)
file(GLOB API_FILES CONFIGURE_DEPENDS sim/api/*.c sim/api/*.h)
list(FILTER SIM_FILES EXCLUDE REGEX "/sim/api/[^/]*$")
file(GLOB EMBEDDED_FILES CONFIGURE_DEPENDS archs/*.yaml jobs/*.yaml jobs/kernels/*.wfk jobs/kernels/*.cu)
file(GLOB_RECURSE CAPTURE_FILES CONFIGURE_DEPENDS driver/capture/*.c driver/capture/*.h driver/capture/*.def)
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=embedded.c -P
          ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${SIM_FILES} ${API_FILES} ${CAPTURE_FILES} ${EMBEDDED_FILES} cmake/embed.cmake)
add_library(sim STATIC ${SIM_FILES} embedded.c)
set_target_properties(sim PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden) # for libwarpfarm.so
find_path(SIMDE_INCLUDE_DIR simde/x86/avx2.h REQUIRED) # the ready table's vectors, for hosts without AVX2
target_include_directories(sim SYSTEM PRIVATE ${SIMDE_INCLUDE_DIR})
target_compile_options(sim PRIVATE -Wno-psabi) # SIMDe passes wide vectors only to functions that are inlined
# The emulator reads neither errno nor the flags of floating-point exceptions, and its loops vectorise only without them.
set(LANE_OPTIONS -fno-math-errno -fno-trapping-math)
set_source_files_properties(sim/workload/emulator/execute/turn.c PROPERTIES COMPILE_OPTIONS "${LANE_OPTIONS}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(sim/workload/emulator/execute/turn_avx2.c PROPERTIES COMPILE_OPTIONS "${LANE_OPTIONS};-mavx2;-mfma;-mbmi;-mbmi2;-mpopcnt")
  set_source_files_properties(sim/engine/fast/window_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt;-fno-tree-slp-vectorize")
endif()
target_include_directories(sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(sim PUBLIC PkgConfig::JANSSON PkgConfig::UTF8PROC PkgConfig::XXHASH PkgConfig::YAML PkgConfig::ZSTD
                                 Iconv::Iconv LibArchive::LibArchive OpenSSL::Crypto Threads::Threads ZLIB::ZLIB m)

find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C HL) # given a version, HDF5's own package would accept no later series
if(HDF5_VERSION VERSION_LESS 1.10.7 OR HDF5_VERSION VERSION_EQUAL 1.12.0) # these lack H5Pset_file_locking
  message(FATAL_ERROR "warpfarm needs HDF5 1.10.7 or later, but not 1.12.0; this is HDF5 ${HDF5_VERSION}")
endif()
find_package(SQLite3 3.29 REQUIRED)
set(SQLITE $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3>) # newer CMake has renamed it
file(GLOB_RECURSE DRIVER_FILES CONFIGURE_DEPENDS driver/*.c analysis/*.c)
list(FILTER DRIVER_FILES EXCLUDE REGEX "/main\\.c$|/driver/capture/runtime/[^/]*$")
add_library(driver STATIC ${DRIVER_FILES})
include(cmake/report.cmake)
include(cmake/probe.cmake)
target_link_libraries(driver PUBLIC sim MPI::MPI_C hdf5::hdf5 hdf5::hdf5_hl ${SQLITE})
target_link_libraries(driver PUBLIC -l:libstdc++.so.6) # for readable names of kernels
add_executable(warpfarm driver/commands/main.c)
target_link_libraries(warpfarm PRIVATE driver)

add_subdirectory(driver/capture)
add_subdirectory(sim/api)
add_subdirectory(analysis/python)
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
