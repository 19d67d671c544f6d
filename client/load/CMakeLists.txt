yearworm_library(yearworm_client_load GRPC
  SOURCES bot_match.cc envelope.cc load_command.cc load_run.cc network.cc
  DEPS yearworm_client_bots yearworm_client_cli)
