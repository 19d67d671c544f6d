# The `yearworm` program. It knows the public API and no service's code.
#
# yearworm_client_text  text/  safe text, and events and views in words
# yearworm_client_rpc   rpc/   connections with retries and failover; the game's calls
# yearworm_client_cli   cli/   what a command is built on; brings in the two above and the launcher

yearworm_library(yearworm_client_text
  SOURCES text/describe.cc text/describe_crowd.cc text/moves.cc text/people.cc text/safe_text.cc
  DEPS yearworm::game_messages ICU::uc)

yearworm_library(yearworm_client_rpc GRPC
  SOURCES rpc/replicas.cc rpc/game_client.cc rpc/player_ids.cc rpc/watch.cc
  DEPS yearworm_api_grpc yearworm::game_messages yearworm_library_versions PkgConfig::SODIUM)

# Starts and stops the local PostgreSQL and services, for `yearworm serve` and `play`.
yearworm_library(yearworm_launcher
  SOURCES launcher/files.cc launcher/lease.cc launcher/local_servers.cc launcher/postgres.cc
          launcher/postgres_programs.cc launcher/process.cc launcher/services.cc
  DEPS yearworm_api nlohmann_json::nlohmann_json)

yearworm_library(yearworm_client_cli
  SOURCES cli/command.cc cli/completion.cc cli/environment.cc cli/group_access.cc
          cli/match_access.cc cli/match_finder.cc cli/output.cc cli/parser.cc cli/run.cc
          cli/saved_groups.cc cli/saved_matches.cc cli/saved_views.cc cli/settings_flags.cc
          cli/lineup.cc cli/load_flags.cc cli/seat_claim.cc cli/year_range.cc
  DEPS yearworm_client_rpc yearworm_client_text yearworm_launcher yearworm_library_versions
       CLI11::CLI11)
# It runs once, and optimising CLI11 would take longer than any other file.
yearworm_compile_alone(cli/parser.cc -O0)

pkg_check_modules(LIBPQ REQUIRED IMPORTED_TARGET libpq)
yearworm_library(yearworm_backup
  SOURCES backup/backups.cc backup/database_link.cc backup/home_files.cc
  DEPS yearworm_launcher PkgConfig::LIBPQ)

add_subdirectory(bots)
add_subdirectory(deck)
add_subdirectory(play)

yearworm_program(yearworm
  SOURCES main.cc commands/app.cc commands/app_reading.cc commands/backup.cc commands/group.cc
          commands/listings.cc commands/load.cc commands/match.cc commands/match_hosting.cc
          commands/match_list.cc commands/match_reading.cc commands/match_report.cc
          commands/move.cc commands/operator.cc commands/party.cc commands/person.cc
          commands/repeatable.cc commands/serve.cc commands/status.cc
  DEPS yearworm_backup yearworm_client_cli yearworm_client_deck yearworm_client_play
       yearworm_standard_messages PkgConfig::SODIUM)
