# A build that knows only PAPI.
cmake_minimum_required(VERSION 3.13)
project(papi-client C)

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}")
find_package(PAPI REQUIRED)
add_executable(client ../client/client.c)
target_include_directories(client PRIVATE "${PAPI_HEADERS}")
target_link_libraries(client "${PAPI_LIBRARY}")
