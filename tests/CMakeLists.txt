find_package(GTest CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(Python COMPONENTS Interpreter REQUIRED)

add_executable(rowturn_tests)
rowturn_target(rowturn_tests <gmock/gmock.h> <nlohmann/json.hpp> <arrow/record_batch.h> <spdlog/logger.h>)
add_dependencies(rowturn_tests rowturn_runner)
# The code under test is optimised. The tests need not be, and compile twice as fast.
target_compile_options(rowturn_tests PRIVATE -O0)
target_compile_definitions(rowturn_tests PRIVATE ROWTURN_RUNNER="$<TARGET_FILE:rowturn_runner>"
                                                 ROWTURN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(rowturn_tests PRIVATE rowturn GTest::gtest_main GTest::gmock tomlplusplus::tomlplusplus hwy::hwy)

# In shards, since reading the cases anew for each of hundreds of tests would take longer than they do.
foreach(shard RANGE 3)
  add_test(NAME gtest_${shard} COMMAND rowturn_tests --gtest_brief=1)
  set_tests_properties(gtest_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()

include(hosts/hosts.cmake)

# What needs other programs to check it is tested from Python, a folder at a time.
file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(TRANSFORM python_tests REPLACE "/.*" "")
list(REMOVE_DUPLICATES python_tests)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize")
  # Python cannot load a sanitized module, and a sanitizer's own memory would fail the service's gauges.
  list(REMOVE_ITEM python_tests python hosts)
endif()
foreach(folder IN LISTS python_tests)
  add_test(NAME ${folder} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT
                       "ROWTURN_RUNNER=$<TARGET_FILE:rowturn_runner>;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()

if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-fsanitize=")
  # Arrow's own pool would hide each buffer's bounds, and a report must not pass for the exit code of a failed run.
  set(watched ARROW_DEFAULT_MEMORY_POOL=system ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
              LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/lsan.supp
              TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/tsan.supp)
  get_directory_property(all_tests TESTS)
  set_property(TEST ${all_tests} APPEND PROPERTY ENVIRONMENT ${watched})
endif()
