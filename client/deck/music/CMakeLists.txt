# Decks from the user's own music files: TagLib reads their tags, and ffmpeg cuts their clips.
target_sources(yearworm_client_deck PRIVATE
  clip_cutter.cc deck_update.cc file_list.cc import_music.cc path_finder.cc report.cc subsonic.cc
  track.cc)
target_link_libraries(yearworm_client_deck PRIVATE ICU::uc nlohmann_json::nlohmann_json PkgConfig::SODIUM)

pkg_check_modules(TAGLIB IMPORTED_TARGET taglib>=1.13)
if(TAGLIB_FOUND)
  target_sources(yearworm_client_deck PRIVATE tags.cc)
  target_link_libraries(yearworm_client_deck PRIVATE PkgConfig::TAGLIB)
else()
  message(NOTICE "TagLib 1.13 or later was not found, so this build cannot import music files.")
  target_sources(yearworm_client_deck PRIVATE without_taglib.cc)
endif()
