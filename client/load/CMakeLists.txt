pkg_check_modules(HTTP2 REQUIRED IMPORTED_TARGET libnghttp2 openssl)

yearworm_library(yearworm_client_load
  SOURCES bot_match.cc envelope.cc link.cc load_command.cc load_run.cc network.cc socket.cc
  DEPS yearworm_client_bots yearworm_client_cli PkgConfig::HTTP2)
