# When two spellings name the same song. The rules judge guesses by it, and decks find duplicates.
yearworm_library(yearworm_song_names
  SOURCES artist_lists.cc name_keys.cc name_parts.cc typos.cc
  DEPS ICU::i18n ICU::uc)
