# What `cmake --install` installs and `cpack` packs: the API for other projects, and the programs.

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

foreach(api deck game)
  foreach(part messages grpc)
    set_target_properties(yearworm_${api}_${part} PROPERTIES EXPORT_NAME ${api}_${part})
    install(TARGETS yearworm_${api}_${part} EXPORT yearworm-targets COMPONENT api
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endforeach()
  install(DIRECTORY ${YEARWORM_GENERATED_DIR}/yearworm/${api}/v1 COMPONENT api
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/yearworm/${api} FILES_MATCHING PATTERN *.h)
endforeach()
install(DIRECTORY proto/yearworm DESTINATION ${CMAKE_INSTALL_DATADIR}/yearworm/proto COMPONENT api)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/yearworm)
write_basic_package_version_file(yearworm-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT yearworm-targets NAMESPACE yearworm:: DESTINATION ${package_dir} COMPONENT api)
install(FILES cmake/yearworm-config.cmake cmake/yearworm-libraries.cmake
              ${PROJECT_BINARY_DIR}/yearworm-config-version.cmake
        DESTINATION ${package_dir} COMPONENT api)

if(NOT YEARWORM_PROGRAMS)
  return()
endif()

# They share a folder because `yearworm serve` and `load` look for the others beside it.
foreach(program yearworm yearworm-deck yearworm-game yearworm-load)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${program} TYPE BIN COMPONENT programs)
endforeach()
# The game service looks for the web app here, seen from its own folder. It is built only now, so
# that the programs and their tests need no Node.js.
if(YEARWORM_WEB)
  install(CODE "execute_process(COMMAND ${CMAKE_COMMAND} -E env [[YEARWORM_BUILD_DIR=${PROJECT_BINARY_DIR}]]
                                [[${PROJECT_SOURCE_DIR}/scripts/build-web]] COMMAND_ERROR_IS_FATAL ANY)"
          COMPONENT programs)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/yearworm/web DESTINATION share/yearworm
          COMPONENT programs)
endif()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/yearworm RENAME copyright
        COMPONENT programs)

install(FILES deploy/systemd/yearworm.service deploy/systemd/yearworm-backup.service
              deploy/systemd/yearworm-backup.timer DESTINATION lib/systemd/system COMPONENT service)
install(FILES deploy/systemd/yearworm.conf DESTINATION lib/sysusers.d COMPONENT service)
install(FILES deploy/systemd/routes.caddy DESTINATION share/yearworm COMPONENT service)
install(PROGRAMS deploy/k8s/production/rotate-backups TYPE BIN RENAME yearworm-rotate-backups
        COMPONENT service)

set(completion ${PROJECT_BINARY_DIR}/yearworm.bash)
install(CODE "execute_process(COMMAND [[${PROJECT_BINARY_DIR}/bin/yearworm]] completion bash
                              OUTPUT_FILE [[${completion}]] COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT manual)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME yearworm COMPONENT manual)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/yearworm
        COMPONENT manual OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/yearworm COMPONENT manual)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME yearworm)
set(CPACK_PACKAGE_CONTACT "The Yearworm authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Hear a song, and put it in its place on your timeline. Has the web app, the terminal
client, the game and deck services, the load driver, and the API as protos and as a C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
# Libraries are read off the programs. The list has what they run or open.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
file(STRINGS scripts/packages/run.txt run_packages)
list(JOIN run_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ffmpeg)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, caddy, libgrpc++-dev, mpv, xdg-utils")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/deploy/systemd/postinst
                                       ${PROJECT_SOURCE_DIR}/deploy/systemd/prerm)
include(CPack)
