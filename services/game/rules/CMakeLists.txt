# The game as pure functions. It links no gRPC, no SQL, no clock and no random source.
yearworm_protos(yearworm_outcome_messages
  ROOT ${PROJECT_SOURCE_DIR}
  PROTOS services/game/rules/checkpoint.proto services/game/rules/outcome.proto
  DEPS yearworm::game_messages)

# Whether a guess names a song.
yearworm_library(yearworm_name_match
  SOURCES credit.cc name_match.cc name_words.cc number_words.cc spoken_guess.cc title_forms.cc
  DEPS yearworm_outcome_messages yearworm_song_names)

yearworm_library(yearworm_rules
  SOURCES apply.cc checkpoint.cc departure.cc draft.cc eraser.cc explanation.cc feedback.cc
          holdings.cc hosting.cc joining.cc judging.cc legality.cc lobby.cc move.cc move_table.cc overview.cc
          records.cc result.cc roster.cc round.cc round_moves.cc round_records.cc round_result.cc
          rules.cc seat_view.cc seating.cc settings.cc standings.cc take_back.cc turn.cc
          typed_text.cc view.cc
  DEPS yearworm_api yearworm_name_match yearworm_outcome_messages yearworm_song_names)
