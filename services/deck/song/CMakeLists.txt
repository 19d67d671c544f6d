# What makes a song valid, and two songs the same. Knows neither gRPC nor SQL.

yearworm_library(yearworm_deck_song
  SOURCES corrections.cc links.cc plain_text.cc song.cc
  DEPS yearworm::deck_messages yearworm_api yearworm_song_names ICU::uc)
