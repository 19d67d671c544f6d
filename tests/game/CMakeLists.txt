yearworm_test(game_test
  SOURCES database_clock_test.cc gate_test.cc identifiers_test.cc
  DEPS yearworm_game_rpc)
