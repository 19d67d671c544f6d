add_subdirectory(rules)

yearworm_library(yearworm_game_log
  SOURCES log/change_feed.cc log/directory.cc log/match_log.cc
  DEPS yearworm_common yearworm_rules)
yearworm_embed(yearworm_game_log yearworm::game::MatchLogMigrations
  ${CMAKE_CURRENT_SOURCE_DIR}/log/migrations/0001_match_log.sql)

yearworm_library(yearworm_game_base GRPC
  SOURCES dealer.cc event_loop.cc game_metrics.cc identifiers.cc
  DEPS yearworm_common yearworm_rules)
target_link_libraries(yearworm_game_base PRIVATE
  yearworm_api_grpc yearworm::deck_grpc PkgConfig::SODIUM)

yearworm_library(yearworm_game_live
  SOURCES live/history.cc live/janitor.cc live/live_match.cc live/match_cache.cc live/publication.cc
          live/store.cc live/subscription.cc
  DEPS yearworm_game_base yearworm_game_log)

yearworm_library(yearworm_game_rpc GRPC
  SOURCES rpc/admin_calls.cc rpc/command_calls.cc rpc/gate.cc rpc/read_calls.cc rpc/requests.cc
          rpc/stream_queues.cc rpc/streams.cc
  DEPS yearworm_game_live yearworm::game_grpc yearworm_server)

yearworm_program(yearworm-game SOURCES main.cc DEPS yearworm_game_rpc)
