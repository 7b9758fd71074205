find_package(FastFloat CONFIG REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)

add_library(rowturn_core STATIC)
rowturn_target(rowturn_core)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_RELEASE}" MATCHES "-fsanitize=thread")
  # Half of oneTBB is in its headers. Instrumenting only that half raises false alarms; see runtime/hand_off.hpp.
  set_source_files_properties(runtime/one_tbb.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
                              COMPILE_OPTIONS "-fno-sanitize=thread;-DROWTURN_TSAN")
endif()
target_compile_features(rowturn_core PUBLIC cxx_std_23)
target_compile_definitions(rowturn_core PRIVATE XXH_INLINE_ALL)
target_include_directories(rowturn_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_include_directories(rowturn_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${UTF8PROC_INCLUDE_DIR})
target_link_libraries(rowturn_core
  PUBLIC nlohmann_json::nlohmann_json spdlog::spdlog fmt::fmt
  PRIVATE TBB::tbb re2::re2 simdutf::simdutf $<BUILD_INTERFACE:FastFloat::fast_float> ${UTF8PROC_LIBRARY})
