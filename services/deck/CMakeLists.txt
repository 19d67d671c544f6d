# song/      what makes a song valid
# import/    playlist files to songs
# lookup/    the music services
# postgres/  decks, revisions and songs in PostgreSQL; all the SQL
# deal/      the shuffle, and hands dealt from it
# clips/     the addresses of clips, and what a deck has of an audio file
# app/       a function for each RPC, and who may call it within which limits; no gRPC and no SQL
# http/      the pages that play clips
add_subdirectory(song)
add_subdirectory(import)
add_subdirectory(lookup)

find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

yearworm_protos(yearworm_audio_messages ROOT ${PROJECT_SOURCE_DIR} PROTOS services/deck/clips/audio.proto)

yearworm_library(yearworm_deck_core
  SOURCES clips/audio_files.cc clips/clip_addresses.cc collector.cc deal/dealer.cc deal/shuffle.cc
          clips/tagged_song.cc deal/deck_names.cc postgres/names.cc
          deal/unheard_first.cc findings.cc postgres/builtin_deck.cc postgres/clips.cc
          postgres/decks.cc postgres/edits.cc postgres/known_years.cc postgres/leases.cc postgres/lookup_turns.cc
          postgres/reconciling.cc postgres/removal.cc postgres/reports.cc postgres/songs.cc
          postgres/stored_findings.cc postgres/usage.cc
          postgres/publishing.cc postgres/whole_deck.cc qr_code.cc revision.cc deal/selection.cc
  DEPS yearworm::deck_messages yearworm_common yearworm_deck_import yearworm_deck_lookup
       yearworm_qr_symbol yearworm_song_names PkgConfig::SODIUM PNG::PNG ZLIB::ZLIB
       absl::synchronization yearworm_audio_messages)
file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
yearworm_embed(yearworm_deck_core yearworm::deck::MigrationScripts ${migrations})
yearworm_embed(yearworm_deck_core yearworm::deck::BuiltinFiles ${CMAKE_CURRENT_SOURCE_DIR}/builtin.tsv)

yearworm_library(yearworm_deck_app
  SOURCES app/access.cc app/methods.cc
  DEPS yearworm_deck_core yearworm_dispatcher)

yearworm_library(yearworm_deck_service
  SOURCES http/clip_pages.cc http/clip_site.cc service.cc
  DEPS yearworm_deck_app yearworm_server)
# The clips' page must work without the web app, so it carries its own sentences in every language.
file(GLOB catalogues CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/languages/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${catalogues})
foreach(catalogue IN LISTS catalogues)
  cmake_path(GET catalogue STEM language)
  file(STRINGS ${catalogue} sentences REGEX "^ *\"clip[.]" ENCODING UTF-8)
  list(JOIN sentences "" sentences)
  string(APPEND CLIP_SENTENCES "\n    \"${language}\": {${sentences}},")
endforeach()
configure_file(http/clip_page.html clip_page.html @ONLY)
yearworm_embed(yearworm_deck_service yearworm::deck::ClipPageFiles
               ${CMAKE_CURRENT_BINARY_DIR}/clip_page.html)

yearworm_program(yearworm-deck SOURCES main.cc DEPS yearworm_deck_service)
