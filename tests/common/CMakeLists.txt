yearworm_test(common_test
  SOURCES fair_pool_test.cc json_printer_test.cc qr_symbol_test.cc
  DEPS yearworm_deck_messages yearworm_game_messages yearworm_dispatcher yearworm_qr_symbol)
