# find_package(errsift) gives the target errsift::client.
include("${CMAKE_CURRENT_LIST_DIR}/errsift-client-dependencies.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/errsift-targets.cmake")
