cmake_minimum_required(VERSION 3.25)
project(sweep VERSION 0.3.0 DESCRIPTION "A test harness for TT-NN's unary ops" LANGUAGES NONE)
include(cmake/libraries.cmake)

option(SWEEP_TESTS "Build the unit tests" OFF)
option(SWEEP_BENCHMARKS "Build the benchmarks" OFF)
option(SWEEP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
# Inputs and references must not depend on whether the host fuses a multiply with an add.
add_compile_options(-Wall -Wextra -ffp-contract=off)
if(SWEEP_SANITIZE)
    # CXXFLAGS=-g1 adds line numbers to the reports, and a tenth to the build.
    set(CMAKE_CXX_FLAGS_RELEASE "-Og")
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
    # UBSan's checks of pointers add half to the compile time, and AddressSanitizer sees most of what they would.
    # `kernels` works on raw buffers, and keeps them.
    set(pointer_checks alignment,null,object-size,pointer-overflow,vptr)
    add_compile_options($<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,kernels>>:-fno-sanitize=${pointer_checks}>)
endif()

include(cmake/build_time.cmake)
include(cmake/embed.cmake)

# Each folder is one library, made of every source under it.
function(add_folder_library folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/harness/cli/")
    add_library(${folder} STATIC ${sources})
    compile_in_units(${folder})
    target_include_directories(${folder} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(${folder} PUBLIC ${ARGN})
endfunction()

add_folder_library(shard_spec fmt::fmt)
add_folder_library(kernels shard_spec hwy::hwy ${SLEEF_LIBRARY} ${XXHASH_LIBRARY})
add_folder_library(sweeps kernels nlohmann_json::nlohmann_json)
add_folder_library(results sweeps SQLiteCpp SQLite::SQLite3 pugixml::pugixml ZLIB::ZLIB)
add_folder_library(harness results Threads::Threads)

# Three paths are built: AVX-512, AVX2 and the portable one.
target_compile_definitions(kernels PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL)")

file(GLOB suites CONFIGURE_DEPENDS sweeps/suites/*.json)
embed_files(sweeps suite_files ${suites})
file(GLOB releases CONFIGURE_DEPENDS sweeps/releases/*.json)
embed_files(sweeps release_files ${releases})
file(GLOB worker CONFIGURE_DEPENDS harness/devices/ttnn/*.py)
embed_files(harness worker_files ${worker})
file(GLOB recorder CONFIGURE_DEPENDS harness/record/*.py)
embed_files(harness recorder_files ${recorder})
file(GLOB assets CONFIGURE_DEPENDS results/dashboard/assets/*)
embed_files(results dashboard_files ${assets})
file(GLOB known_issues CONFIGURE_DEPENDS known_issues/*.json)
embed_files(results known_issue_files ${known_issues})

file(GLOB_RECURSE commands CONFIGURE_DEPENDS harness/cli/*.cpp)
add_executable(sweep ${commands})
compile_in_units(sweep)
# The commands only parse flags and print.
target_compile_options(sweep PRIVATE -Og)
target_link_libraries(sweep PRIVATE harness CLI11::CLI11)
target_compile_definitions(sweep PRIVATE SWEEP_VERSION="${PROJECT_VERSION}")

if(SWEEP_TESTS)
    find_package(GTest REQUIRED)
    find_package(rapidcheck REQUIRED)
    file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.cpp)
    add_executable(unit_tests ${unit_tests})
    compile_in_units(unit_tests)
    # Tests spend their time in the libraries, and compile several times faster unoptimised.
    target_compile_options(unit_tests PRIVATE -O0)
    target_link_libraries(unit_tests PRIVATE harness GTest::gmock_main rapidcheck)
endif()

if(SWEEP_BENCHMARKS)
    find_package(benchmark REQUIRED)
    file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.cpp)
    add_executable(benchmarks ${benchmarks})
    target_link_libraries(benchmarks PRIVATE harness benchmark::benchmark_main)
endif()

include(cmake/fuzz.cmake)
include(cmake/package.cmake)
