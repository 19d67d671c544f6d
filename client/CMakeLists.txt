# The `yearworm` program. It knows the public API and no service's code.
#
# yearworm_client_text  text/  safe text, and events and views in words
# yearworm_client_rpc   rpc/   connections with retries and failover, and the game service's calls
# yearworm_client_cli   cli/   what a command is built on; brings in the two above

yearworm_library(yearworm_client_text
  SOURCES text/safe_text.cc
  DEPS yearworm::game_messages ICU::uc)

add_library(yearworm_client_rpc INTERFACE)
target_link_libraries(yearworm_client_rpc INTERFACE yearworm_api_grpc yearworm::game_grpc)

yearworm_library(yearworm_client_cli
  SOURCES cli/command.cc cli/output.cc
  DEPS yearworm_client_rpc yearworm_client_text)

add_subdirectory(bots)
add_subdirectory(deck)
add_subdirectory(load)
add_subdirectory(play)
