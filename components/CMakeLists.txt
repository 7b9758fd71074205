add_library(rowturn_components STATIC)
rowturn_target(rowturn_components)
# Highway includes this file again for each instruction set.
set_source_files_properties(shared/text/scanner.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The runner must be able to link the light components without the others.
set_source_files_properties(components.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(rowturn_components PRIVATE XXH_INLINE_ALL
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")
target_include_directories(rowturn_components SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(rowturn_components
  PUBLIC rowturn_core Arrow::arrow_shared
  PRIVATE hwy::hwy hwy::hwy_contrib re2::re2 simdutf::simdutf Iconv::Iconv simdjson::simdjson
          Parquet::parquet_shared EXPAT::EXPAT ${ZIP_LIBRARY} ${ISAL_LIBRARY} ${ZSTD_LIBRARY} ${BZ2_LIBRARY} ODBC::ODBC)
