# docs/architecture.md says what each folder holds and may use, and scripts/lint checks it.
add_subdirectory(rules)

yearworm_library(yearworm_game_match
  SOURCES match/appends.cc match/checkpoints.cc match/encoded_update.cc match/erasure.cc
          match/game_metrics.cc match/history.cc match/identifiers.cc match/janitor.cc
          match/live_match.cc match/match_cache.cc match/match_request.cc match/presence.cc
          match/replay.cc match/subscription.cc match/watchers.cc
  DEPS yearworm_common yearworm_rules PkgConfig::SODIUM)

yearworm_library(yearworm_game_app
  SOURCES app/admin_calls.cc app/admission_control.cc app/app_calls.cc app/command_calls.cc
          app/create_calls.cc app/erase_calls.cc app/group_calls.cc app/hosting_calls.cc app/join_calls.cc
          app/list_calls.cc app/long_polls.cc app/match_stream.cc app/methods.cc app/read_calls.cc
          app/requests.cc app/streams.cc
  DEPS yearworm_game_match)

yearworm_library(yearworm_game_postgres
  SOURCES postgres/audiences.cc postgres/change_feed.cc postgres/directory_statements.cc
          postgres/group_statements.cc postgres/log_statements.cc postgres/postgres_log.cc
          postgres/row_seal.cc postgres/write_statements.cc
  DEPS yearworm_game_match)
file(GLOB migrations CONFIGURE_DEPENDS postgres/migrations/*.sql)
yearworm_embed(yearworm_game_postgres yearworm::game::MatchLogMigrations ${migrations})

yearworm_library(yearworm_game_deck_client GRPC
  SOURCES deck_client/deck_client.cc
  DEPS yearworm::deck_grpc yearworm_api_grpc yearworm_game_match)

yearworm_library(yearworm_game_grpc_transport GRPC
  SOURCES grpc/event_loop.cc grpc/grpc_transport.cc grpc/stream_queues.cc
  DEPS yearworm_game_app yearworm_server)

yearworm_library(yearworm_game_http_transport
  SOURCES http/http_transport.cc
  DEPS yearworm_game_app yearworm_http)

yearworm_program(yearworm-game
  SOURCES main.cc
  DEPS yearworm_game_deck_client yearworm_game_grpc_transport yearworm_game_http_transport
       yearworm_game_postgres ${YEARWORM_ALLOCATOR})
