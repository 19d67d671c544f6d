yearworm_library(yearworm_memory_log
  SOURCES memory_database.cc memory_log.cc world.cc
  DEPS yearworm_game_match)

yearworm_test(simulator_test
  SOURCES auditor.cc client.cc client_stream.cc cluster.cc faults.cc feed_reader.cc marked_deck.cc
          rare_orders_test.cc simulation.cc simulator_test.cc
  DEPS yearworm_game_app yearworm_memory_log)
