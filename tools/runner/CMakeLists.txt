find_package(CLI11 CONFIG REQUIRED)

add_executable(rowturn_runner)
rowturn_target(rowturn_runner)
add_dependencies(rowturn_runner rowturn_runner_library)
set_target_properties(rowturn_runner PROPERTIES OUTPUT_NAME rowturn BUILD_RPATH ${PROJECT_BINARY_DIR}/lib
                      INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
target_compile_definitions(rowturn_runner PRIVATE ROWTURN_VERSION="${PROJECT_VERSION}"
                           ROWTURN_COMPONENTS_LIBRARY="$<TARGET_FILE_NAME:rowturn_runner_library>")
# The runner itself calls nothing in the libraries that are slow to load, so this leaves them out.
target_link_options(rowturn_runner PRIVATE LINKER:--as-needed)
target_link_libraries(rowturn_runner PRIVATE rowturn CLI11::CLI11 re2::re2 ${CMAKE_DL_LIBS})
