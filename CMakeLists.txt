cmake_minimum_required(VERSION 4.4)
project(
  errsift
  VERSION 0.1.0
  DESCRIPTION "Turns a flood of error logs into the kinds of error behind it"
  LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "errsift needs GCC 16 or later, not ${CMAKE_CXX_COMPILER_VERSION}")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

option(ERRSIFT_PROGRAMS "Build errsift and errsiftd, not only the client library"
       ${PROJECT_IS_TOP_LEVEL})
option(ERRSIFT_TESTS "Build the tests and benchmarks" ${ERRSIFT_PROGRAMS})
option(ERRSIFT_WERROR "Treat compiler warnings as errors" OFF)
set(ERRSIFT_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/errsift-client-dependencies.cmake)
include(cmake/targets.cmake)
if(NOT ERRSIFT_PROGRAMS)
  errsift_add_folders(proto client/connection client/library)
  return()
endif()

include(cmake/dependencies.cmake)
errsift_add_folders(proto core server client)
if(ERRSIFT_TESTS)
  enable_testing()
  errsift_add_folders(tests)
endif()
include(cmake/install.cmake)
