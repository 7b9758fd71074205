# Copies the public headers from `source` to `staged`.
# They move below rowturn/, so that a host may have a core folder of its own.
cmake_minimum_required(VERSION 4.4)
include(${CMAKE_CURRENT_LIST_DIR}/public_headers.cmake)

file(REMOVE_RECURSE "${staged}")
foreach(header IN LISTS public_headers)
  file(READ "${source}/${header}" text)
  string(REGEX MATCHALL "#include \"[^\"]+" unlisted "${text}")
  list(TRANSFORM unlisted REPLACE "#include \"" "")
  list(REMOVE_ITEM unlisted ${public_headers})
  if(unlisted)
    message(FATAL_ERROR "${header} includes ${unlisted}, which public_headers.cmake does not list")
  endif()
  string(REPLACE "#include \"" "#include \"rowturn/" text "${text}")
  string(REPLACE "rowturn/pipelines/include/" "" place "rowturn/${header}")
  file(WRITE "${staged}/${place}" "${text}")
endforeach()
