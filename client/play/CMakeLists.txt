# What is drawn and what keys do: pure functions of the view and the UI's state.
yearworm_library(yearworm_client_play_ui
  SOURCES bot_levels.cc bot_pacing.cc card_picture.cc choices.cc footer.cc input.cc keys.cc news.cc
          pages.cc qr_picture.cc screen.cc styled_text.cc table.cc timeline_picture.cc
          together.cc turn_picture.cc
  DEPS yearworm_api yearworm_client_bots yearworm_client_text yearworm_qr_symbol ICU::uc)

# What ties them to the server, the terminal and other programs.
yearworm_library(yearworm_client_play
  SOURCES line_mode.cc line_reader.cc play_command.cc questions.cc screen_mode.cc seating.cc
          session.cc song_questions.cc speakers.cc terminal.cc typed_move.cc
  DEPS yearworm_client_cli yearworm_client_deck yearworm_client_play_ui)
