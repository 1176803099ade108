# What the client library needs, in errsift's own build and in a project that finds it installed.
# gRPC's package only loads with C enabled.
enable_language(C)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)

# gRPC's package expects this name, and Debian's RE2 does not define it.
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
if(NOT TARGET re2::re2)
  add_library(re2::re2 ALIAS PkgConfig::re2)
endif()
