cmake_minimum_required(VERSION 4.4)
project(embed LANGUAGES CXX)

set(ROWTURN_URL "" CACHE STRING "A git repository to fetch rowturn from. Empty, an installed one is found.")
if(ROWTURN_URL)
  include(FetchContent)
  FetchContent_Declare(rowturn GIT_REPOSITORY ${ROWTURN_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(rowturn)
elseif(NOT TARGET rowturn::rowturn)
  find_package(rowturn 0.1 REQUIRED)
endif()

add_executable(embed embed.cpp)
target_link_libraries(embed PRIVATE rowturn::rowturn)
