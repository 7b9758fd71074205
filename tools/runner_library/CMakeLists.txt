add_library(rowturn_runner_library MODULE)
rowturn_target(rowturn_runner_library)
set_target_properties(rowturn_runner_library PROPERTIES OUTPUT_NAME rowturn_runner
                                                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Each of 40,000 symbols is looked up in the libraries in link order, so those that have the most go first.
target_link_options(rowturn_runner_library PRIVATE $<TARGET_LINKER_FILE:Arrow::arrow_shared>
                    $<TARGET_LINKER_FILE:Parquet::parquet_shared> LINKER:--as-needed LINKER:--exclude-libs,ALL)
target_link_libraries(rowturn_runner_library PRIVATE rowturn_components)
target_compile_definitions(rowturn_runner_library PRIVATE ROWTURN_VERSION="${PROJECT_VERSION}")
