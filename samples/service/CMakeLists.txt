cmake_minimum_required(VERSION 4.4)
project(service LANGUAGES CXX)

if(NOT TARGET rowturn::rowturn)
  find_package(rowturn 0.1 REQUIRED)
endif()
find_package(httplib CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)

add_executable(service load.cpp service.cpp)
target_compile_definitions(service PRIVATE CPPHTTPLIB_LISTEN_BACKLOG=128)
target_link_libraries(service PRIVATE rowturn::rowturn httplib::httplib CLI11::CLI11)
