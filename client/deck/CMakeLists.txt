# The `yearworm deck` commands.
yearworm_library(yearworm_client_deck_calls GRPC
  SOURCES deck_client.cc
  DEPS yearworm::deck_messages yearworm_client_cli)

yearworm_library(yearworm_client_deck
  SOURCES accept_command.cc card_sheets.cc cards_command.cc check_command.cc cut_names.cc
          deck_commands.cc
          deck_text.cc files.cc import_command.cc library_server.cc look_up.cc pack_installer.cc
          pack_list.cc packs.cc progress.cc report_commands.cc save_years_command.cc song_advice.cc
          song_commands.cc
  DEPS yearworm_client_deck_calls CURL::libcurl PkgConfig::SODIUM)
target_include_directories(yearworm_client_deck SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})
set_source_files_properties(library_server.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
yearworm_embed(yearworm_client_deck yearworm::client::PackListFiles
               ${CMAKE_CURRENT_SOURCE_DIR}/packs.tsv)
add_subdirectory(music)
