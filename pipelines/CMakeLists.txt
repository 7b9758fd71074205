add_library(rowturn STATIC)
add_library(rowturn::rowturn ALIAS rowturn)
rowturn_target(rowturn)
# It alone calls Arrow, which the runner does not link.
set_source_files_properties(run/output_reader.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(rowturn PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(rowturn PUBLIC rowturn_components PRIVATE re2::re2)
