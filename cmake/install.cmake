# cmake --install, and the two Debian packages that cpack makes of the same components.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(manuals "")
foreach(page IN ITEMS errsift.1 errsiftd.8)
  cmake_path(GET page STEM program)
  string(REGEX MATCH "[0-9]$" section ${page})
  add_custom_command(
    OUTPUT ${page}.gz
    COMMAND "${PROJECT_SOURCE_DIR}/deploy/make-manual" $<TARGET_FILE:${program}> ${section} ${page}
    DEPENDS ${program} deploy/make-manual)
  list(APPEND manuals ${page}.gz)
  install(FILES "${PROJECT_BINARY_DIR}/${page}.gz" DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
          COMPONENT programs)
endforeach()
add_custom_target(errsift_manuals ALL DEPENDS ${manuals})

# The compiler's C++ runtime is newer than Debian 12's, so the programs take a private copy along.
set(runtime_dir lib/errsift)
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.so.6
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_custom_command(OUTPUT libstdc++.so.6 DEPENDS "${runtime}"
                   COMMAND "${CMAKE_STRIP}" --strip-unneeded -o libstdc++.so.6 "${runtime}")
add_custom_target(errsift_runtime ALL DEPENDS libstdc++.so.6)
install(FILES "${PROJECT_BINARY_DIR}/libstdc++.so.6" DESTINATION ${runtime_dir} COMPONENT programs)
# The second path is for a chroot: $ORIGIN needs /proc. In the build folder CMake would hold their
# place with empty paths, which load libraries from the current folder.
set_target_properties(
  errsift errsiftd PROPERTIES INSTALL_RPATH "$ORIGIN/../${runtime_dir};/usr/${runtime_dir}"
                              BUILD_WITH_INSTALL_RPATH ON)

install(TARGETS errsift errsiftd COMPONENT programs)
foreach(program IN ITEMS errsift errsiftd)
  install(FILES deploy/completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT programs)
endforeach()
install(FILES deploy/systemd/errsiftd.service DESTINATION lib/systemd/system COMPONENT programs)
install(FILES config/errsift.example.yaml deploy/prometheus-alerts.yaml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/errsift COMPONENT programs)
install(DIRECTORY proto/errsift/v1 DESTINATION ${CMAKE_INSTALL_DATADIR}/errsift/proto/errsift
        COMPONENT programs)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT programs)
install(FILES LICENSE RENAME copyright TYPE DOC COMPONENT programs)
install(DIRECTORY docs TYPE DOC COMPONENT programs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/errsift)
write_basic_package_version_file(errsift-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS errsift_client errsift_connection errsift_logs_proto errsift_options EXPORT errsift
        COMPONENT library FILE_SET HEADERS COMPONENT library)
install(EXPORT errsift NAMESPACE errsift:: FILE errsift-targets.cmake DESTINATION ${package_dir}
        COMPONENT library)
install(FILES cmake/errsift-config.cmake cmake/errsift-client-dependencies.cmake
              "${PROJECT_BINARY_DIR}/errsift-config-version.cmake"
        DESTINATION ${package_dir} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "errsift maintainers")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME errsift)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_DEPENDS "ca-certificates, passwd, tzdata")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_CONTROL_EXTRA
    "${PROJECT_SOURCE_DIR}/deploy/debian/postinst;${PROJECT_SOURCE_DIR}/deploy/debian/prerm")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME liberrsift-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
    "libgrpc++-dev, libprotobuf-dev, libre2-dev, pkg-config, protobuf-compiler-grpc")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS libgoogle-glog-dev)
include(CPack)
