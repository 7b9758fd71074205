set(rowturn_flags -Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
                  -ffp-contract=off $<$<BOOL:${ROWTURN_WERROR}>:-Werror>)
if(ROWTURN_TUNE)
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"x86-64-v3\"); }" ROWTURN_HAS_X86_64_V3)
  if(ROWTURN_HAS_X86_64_V3)
    list(APPEND rowturn_flags -march=x86-64-v3)
  endif()
endif()

# One precompiled header serves every target.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/headers.cpp CONTENT "")
add_library(rowturn_headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_compile_options(rowturn_headers PRIVATE ${rowturn_flags})
target_link_libraries(rowturn_headers PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)
target_precompile_headers(rowturn_headers PRIVATE <deque> <filesystem> <fmt/format.h> <nlohmann/json.hpp> <spdlog/logger.h>)

# Gives a target the sources below the current folder, and the flags that all our targets share.
# Each folder compiles as one unit, which halves a cold build; ROWTURN_UNITY=OFF is for tools that need single files.
# Further arguments are headers to precompile in place of the shared ones.
function(rowturn_target target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  target_sources(${target} PRIVATE ${sources})
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ROWTURN_UNITY} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE ${rowturn_flags} -fPIC)
  if(ARGN)
    target_precompile_headers(${target} PRIVATE ${ARGN})
  else()
    target_precompile_headers(${target} REUSE_FROM rowturn_headers)
  endif()
endfunction()
