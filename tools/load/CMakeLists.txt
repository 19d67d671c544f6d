pkg_check_modules(HTTP2 REQUIRED IMPORTED_TARGET libnghttp2 openssl)

yearworm_library(yearworm_load_driver
  SOURCES bot_match.cc crowd_report.cc crowd_run.cc grpc_link.cc html_report.cc load_run.cc network.cc socket.cc
          websocket_link.cc
  DEPS yearworm_client_bots yearworm_client_cli PkgConfig::HTTP2)
target_include_directories(yearworm_load_driver SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})

yearworm_program(yearworm-load SOURCES main.cc
  DEPS yearworm_load_driver ${YEARWORM_ALLOCATOR})
