# A project of its own that uses errsift's client library. It finds an installed errsift, or with
# -DERRSIFT_GIT=URL builds the library from that repository.
cmake_minimum_required(VERSION 4.4)
project(glog_service LANGUAGES CXX)

if(ERRSIFT_GIT)
  include(FetchContent)
  FetchContent_Declare(errsift GIT_REPOSITORY "${ERRSIFT_GIT}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(errsift)
else()
  find_package(errsift REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(libglog REQUIRED IMPORTED_TARGET libglog)

add_executable(glog_service glog_service.cc)
target_link_libraries(glog_service PRIVATE errsift::client PkgConfig::libglog)
