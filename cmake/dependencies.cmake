# The libraries that errsift builds on. deploy/packages.txt names their Debian packages.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

# Each becomes PkgConfig::<name>.
foreach(name IN ITEMS libarchive libcurl libglog libhwy libpq libxxhash prometheus-cpp-core re2
                      simdjson sqlite3 yaml-cpp)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
endforeach()

# gRPC's CMake package expects this name, and Debian's RE2 does not define it.
if(NOT TARGET re2::re2)
  add_library(re2::re2 ALIAS PkgConfig::re2)
endif()

# Armadillo as headers only: sparse products need no BLAS, and loading one slows every start.
find_path(ARMADILLO_INCLUDE_DIR armadillo REQUIRED)
add_library(errsift_armadillo INTERFACE)
target_include_directories(errsift_armadillo SYSTEM INTERFACE "${ARMADILLO_INCLUDE_DIR}")
foreach(part IN ITEMS WRAPPER BLAS LAPACK ARPACK SUPERLU HDF5 OPENMP)
  target_compile_definitions(errsift_armadillo INTERFACE ARMA_DONT_USE_${part})
endforeach()

if(ERRSIFT_TESTS)
  find_package(GTest CONFIG REQUIRED)
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
endif()
