# What `cmake --install` gives: the runner, the libraries, the headers that a host needs, and find_package(rowturn).
include(CMakePackageConfigHelpers)

if(ROWTURN_RUNNER)
  install(TARGETS rowturn_runner rowturn_runner_library LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(TARGETS rowturn rowturn_components rowturn_core EXPORT rowturn INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])
              set(staged [[${PROJECT_BINARY_DIR}/include]])
              include([[${CMAKE_CURRENT_LIST_DIR}/stage_headers.cmake]])")
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rowturn)
configure_file(${CMAKE_CURRENT_LIST_DIR}/rowturn-config.cmake.in rowturn-config.cmake @ONLY)
write_basic_package_version_file(rowturn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT rowturn NAMESPACE rowturn:: FILE rowturn-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/rowturn-config.cmake ${PROJECT_BINARY_DIR}/rowturn-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake
        DESTINATION ${package_folder})
