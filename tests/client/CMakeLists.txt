yearworm_test(client_test
  SOURCES player_ids_test.cc routing_test.cc saved_groups_test.cc saved_matches_test.cc text_test.cc
  DEPS yearworm_client_cli)
