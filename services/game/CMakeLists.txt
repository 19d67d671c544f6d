# docs/architecture.md says what each folder holds and may use, and scripts/lint checks it.
find_package(OpenSSL REQUIRED)

add_subdirectory(rules)

yearworm_library(yearworm_game_match
  SOURCES match/appends.cc match/audience.cc match/card_supply.cc match/checkpoints.cc
          match/connections.cc match/encoded_update.cc match/erasure.cc match/game_metrics.cc
          match/history.cc match/identifiers.cc match/janitor.cc match/live_match.cc
          match/log_follower.cc match/lookahead.cc match/match_cache.cc match/match_copy.cc
          match/match_request.cc match/pacer.cc match/presence.cc match/replay.cc
          match/subscription.cc match/watch_code.cc match/watchers.cc
  DEPS yearworm::deck_messages yearworm_common yearworm_rules PkgConfig::SODIUM)

yearworm_library(yearworm_game_app
  SOURCES app/admin_calls.cc app/admission_control.cc app/command_calls.cc app/create_calls.cc
          app/erase_calls.cc app/event_calls.cc app/group_calls.cc app/hosting_calls.cc
          app/join_calls.cc app/list_calls.cc app/long_polls.cc app/match_stream.cc app/methods.cc app/read_calls.cc
          app/requests.cc app/streams.cc
  DEPS yearworm_dispatcher yearworm_game_match)

yearworm_library(yearworm_game_postgres
  SOURCES postgres/change_feed.cc postgres/committer.cc postgres/directory_statements.cc
          postgres/event_statements.cc postgres/group_statements.cc postgres/log_statements.cc
          postgres/postgres_log.cc postgres/removal_statements.cc postgres/row_seal.cc postgres/subscribers.cc
          postgres/write_statements.cc
  DEPS yearworm_game_match yearworm_loop)
file(GLOB migrations CONFIGURE_DEPENDS postgres/migrations/*.sql)
yearworm_embed(yearworm_game_postgres yearworm::game::MatchLogMigrations ${migrations})

yearworm_library(yearworm_game_platform
  SOURCES platform/app_calls.cc platform/housekeeping.cc platform/registry.cc platform/usage.cc
          platform/webhook_sender.cc platform/webhook_store.cc
  DEPS yearworm_game_app yearworm_game_postgres CURL::libcurl OpenSSL::Crypto)

yearworm_library(yearworm_game_service GRPC
  SOURCES cards/deals.cc cards/deck_client.cc service.cc web/web_app.cc
  DEPS yearworm_game_platform yearworm_server nlohmann_json::nlohmann_json)

yearworm_program(yearworm-game SOURCES main.cc DEPS yearworm_game_service ${YEARWORM_ALLOCATOR})
