# The programs' libraries, beyond the client library's. deploy/packages.txt names their Debian packages.
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)

# Each becomes PkgConfig::<name>.
foreach(name IN ITEMS libarchive libcurl libglog libhwy libpq libtcmalloc_minimal libxxhash
                      prometheus-cpp-core simdjson sqlite3 yaml-cpp)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${name})
endforeach()

# Loading gRPC, protobuf and Abseil as 45 shared objects takes most of a short CLI run, so the
# programs link their archives, which the same packages hold.
option(ERRSIFT_STATIC_GRPC "Link gRPC, protobuf and Abseil statically" ON)
if(ERRSIFT_STATIC_GRPC)
  get_directory_property(imported IMPORTED_TARGETS)
  list(FILTER imported INCLUDE REGEX "^(absl::|gRPC::|protobuf::libprotobuf$)")
  foreach(target IN LISTS imported)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "^(SHARED|UNKNOWN)_LIBRARY$")
      get_target_property(shared ${target} LOCATION)
      string(REGEX REPLACE "\\.so[.0-9]*$" ".a" archive "${shared}")
      set_target_properties(${target} PROPERTIES IMPORTED_LOCATION "${archive}"
                                                 IMPORTED_LOCATION_NONE "${archive}"
                                                 IMPORTED_LOCATION_RELEASE "${archive}")
    endif()
  endforeach()
  target_link_libraries(protobuf::libprotobuf INTERFACE ZLIB::ZLIB)
endif()

# Requests are allocated on one thread and freed on another, which glibc's malloc does slowly.
# Sanitizers bring their own.
add_library(errsift_allocator INTERFACE)
if(NOT ERRSIFT_SANITIZE)
  target_link_libraries(errsift_allocator INTERFACE PkgConfig::libtcmalloc_minimal)
endif()

# Highway as headers only; core/base/simd.h says why.
# VBMI2 compresses 64 bytes in one instruction. AVX-512 without it gains nothing over AVX2 here, and
# SSSE3 has no popcount.
add_library(errsift_highway INTERFACE)
target_include_directories(errsift_highway SYSTEM INTERFACE ${libhwy_INCLUDE_DIRS})
target_compile_definitions(errsift_highway INTERFACE HWY_WANT_AVX3_DL
                                                     "HWY_DISABLED_TARGETS=(HWY_AVX3|HWY_SSSE3)")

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
