# The game as pure functions. It links no gRPC, no SQL, no clock and no random source.
yearworm_protos(yearworm_outcome_messages
  ROOT ${PROJECT_SOURCE_DIR} PROTOS services/game/rules/outcome.proto
  DEPS yearworm::game_messages)

yearworm_library(yearworm_rules
  SOURCES apply.cc departure.cc draft.cc eraser.cc explanation.cc hosting.cc joining.cc
          legality.cc lobby.cc move.cc move_table.cc seating.cc take_back.cc
          name_match.cc records.cc result.cc roster.cc rules.cc settings.cc standings.cc turn.cc
          typed_text.cc view.cc
  DEPS yearworm_api yearworm_outcome_messages yearworm_song_names)
