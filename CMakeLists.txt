cmake_minimum_required(VERSION 3.25)
project(Yearworm VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "Backend and terminal client for a music timeline party game")

option(YEARWORM_PROGRAMS "Build the programs, and not only the API" ${PROJECT_IS_TOP_LEVEL})
option(YEARWORM_TESTS "Build the tests and benchmarks" OFF)
option(YEARWORM_WERROR "Treat warnings as errors" OFF)
set(YEARWORM_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/protos.cmake)
add_subdirectory(proto)

if(YEARWORM_PROGRAMS)
  include(cmake/dependencies.cmake)
  include(cmake/targets.cmake)
  add_subdirectory(api)
  add_subdirectory(services/common)
  add_subdirectory(services/deck)
  add_subdirectory(services/game)
  add_subdirectory(client)
  if(YEARWORM_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

include(cmake/install.cmake)
