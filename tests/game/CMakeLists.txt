yearworm_test(game_test
  SOURCES admission_control_test.cc database_clock_test.cc identifiers_test.cc presence_test.cc
  DEPS yearworm_game_app yearworm_memory_log)

yearworm_test(match_log_test
  SOURCES match_log_test.cc
  DEPS yearworm_game_postgres yearworm_memory_log)

yearworm_test(change_feed_test SOURCES subscribers_test.cc DEPS yearworm_game_postgres)
