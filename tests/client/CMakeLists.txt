yearworm_test(client_test
  SOURCES saved_matches_test.cc text_test.cc
  DEPS yearworm_client_cli)
