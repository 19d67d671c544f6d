# Decks from the user's own music files: TagLib reads their tags, and ffmpeg cuts their clips.
pkg_check_modules(TAGLIB REQUIRED IMPORTED_TARGET taglib>=1.13)

target_sources(yearworm_client_deck PRIVATE
  clip_cutter.cc deck_update.cc file_list.cc import_music.cc report.cc tags.cc)
target_link_libraries(yearworm_client_deck PRIVATE ICU::uc PkgConfig::SODIUM PkgConfig::TAGLIB)
