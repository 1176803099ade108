# How errsift declares libraries, programs, tests and embedded files.

add_library(errsift_options INTERFACE)
target_include_directories(errsift_options INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
# -Wno-cpp: Debian's Abseil includes <ciso646>, which libstdc++ answers with a #warning.
target_compile_options(
  errsift_options INTERFACE -Wall -Wextra -Wno-missing-field-initializers -Wno-cpp
                            $<$<BOOL:${ERRSIFT_WERROR}>:-Werror>)
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC takes each source of a unity build for a header, and warns of its anonymous namespace.
  target_compile_options(errsift_options INTERFACE -Wno-subobject-linkage)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Later Clangs mangle some of Abseil's templates differently from the GCC that built Debian's.
  add_compile_options(-fclang-abi-compat=17)
  if(PROJECT_IS_TOP_LEVEL)
    # Left alone, Clang and clang-tidy take Debian's older standard library.
    execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                    COMMAND_ERROR_IS_FATAL ANY)
    cmake_path(GET libgcc PARENT_PATH gcc_dir)
    add_compile_options("--gcc-install-dir=${gcc_dir}")
    add_link_options("--gcc-install-dir=${gcc_dir}")
  endif()
endif()
if(ERRSIFT_SANITIZE)
  add_compile_options(-fsanitize=${ERRSIFT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ERRSIFT_SANITIZE})
endif()

# Adds every folder below the given ones that has a CMakeLists.txt.
function(errsift_add_folders)
  foreach(top IN LISTS ARGN)
    file(GLOB_RECURSE lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${top}/CMakeLists.txt")
    list(FILTER lists EXCLUDE REGEX "/(node_modules|testdata)/")
    foreach(list IN LISTS lists)
      cmake_path(GET list PARENT_PATH folder)
      add_subdirectory("${folder}")
    endforeach()
  endforeach()
endfunction()

# errsift_library(NAME [HOT] SOURCES ... DEPS ...) declares the static library errsift_NAME.
# HOT marks code that runs per record. It stays optimised in the dev preset.
function(errsift_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "SOURCES;DEPS")
  add_library(errsift_${name} STATIC ${arg_SOURCES})
  target_link_libraries(errsift_${name} PUBLIC errsift_options ${arg_DEPS})
  if(arg_HOT)
    target_compile_options(errsift_${name} PRIVATE $<$<CONFIG:Dev>:-O2 -g1>)
  endif()
endfunction()

# errsift_program(NAME SOURCES ... DEPS ...) declares bin/NAME.
function(errsift_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE errsift_options ${arg_DEPS})
  if(ERRSIFT_SANITIZE STREQUAL thread)
    target_link_libraries(${name} PRIVATE errsift_tsan_support)
  endif()
endfunction()

# All that the tests under ThreadSanitizer run.
add_custom_target(errsift_threaded)

# errsift_test(NAME SOURCES ... DEPS ... [LABELS ...]) declares the GoogleTest program NAME_test.
# The label "threads" also runs it under ThreadSanitizer.
function(errsift_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPS;LABELS")
  errsift_program(${name}_test SOURCES ${arg_SOURCES} DEPS ${arg_DEPS} GTest::gmock_main
                  "${RAPIDCHECK_LIBRARY}")
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                "${PROJECT_BINARY_DIR}/test-bin")
  # Test bodies gain nothing from the optimiser, and compile three times as fast without it.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}" TIMEOUT 300
                                          ENVIRONMENT "RC_PARAMS=seed=7733")
  if(threads IN_LIST arg_LABELS)
    add_dependencies(errsift_threaded ${name}_test)
  endif()
endfunction()

# errsift_fuzzer(NAME SOURCES ... DEPS ...) declares the libFuzzer program NAME_fuzzer in builds
# with AddressSanitizer. As a test it replays the inputs in corpus/NAME beside its source.
function(errsift_fuzzer name)
  if(NOT ERRSIFT_SANITIZE MATCHES address)
    return()
  endif()
  errsift_program(${name}_fuzzer ${ARGN})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name}_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  "${PROJECT_BINARY_DIR}/test-bin")
  add_test(NAME ${name}_corpus COMMAND ${name}_fuzzer -runs=0 corpus/${name}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# errsift_embed(TARGET FUNCTION FILE) defines `std::string_view errsift::FUNCTION()`, which
# returns the file's bytes, so that the programs need nothing from the checkout at run time.
function(errsift_embed target function file)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.embedded.cc")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/embedded.cc.in" "${source}" @ONLY)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${file}"
                                                     SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${source}")
endfunction()

# Builds only the generated sources, which is all that clang-tidy needs.
add_custom_target(errsift_generated)

# errsift_protos(NAME [ROOT folder] PROTOS ... DEPS ...) compiles files below proto/, or below ROOT,
# into errsift_NAME. "errsift/v1/logs.proto" is included as "errsift/v1/logs.pb.h".
function(errsift_protos name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROOT" "PROTOS;DEPS")
  set(root "${PROJECT_SOURCE_DIR}/proto")
  if(arg_ROOT)
    set(root "${arg_ROOT}")
  endif()
  set(out "${PROJECT_BINARY_DIR}/generated")
  file(MAKE_DIRECTORY "${out}")
  foreach(proto IN LISTS arg_PROTOS)
    string(REGEX REPLACE "proto$" "pb" stem "${out}/${proto}")
    add_custom_command(
      OUTPUT "${stem}.cc" "${stem}.h"
      COMMAND protobuf::protoc "-I${root}" "--cpp_out=${out}" "${root}/${proto}"
      DEPENDS "${root}/${proto}")
    list(APPEND sources "${stem}.cc")
  endforeach()
  add_custom_target(errsift_${name}_sources DEPENDS ${sources})
  add_dependencies(errsift_generated errsift_${name}_sources)
  add_library(errsift_${name} STATIC ${sources})
  add_dependencies(errsift_${name} errsift_${name}_sources)
  # protoc gives the statics of every file the same names.
  set_target_properties(errsift_${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(errsift_${name} SYSTEM PUBLIC "$<BUILD_INTERFACE:${out}>")
  target_link_libraries(errsift_${name} PUBLIC protobuf::libprotobuf ${arg_DEPS})
endfunction()
