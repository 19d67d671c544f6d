yearworm_test(play_test
  SOURCES bot_test.cc input_test.cc screen_test.cc
  DEPS yearworm_client_play)
