yearworm_test(lookup_test
  SOURCES lookup_test.cc
  DEPS yearworm_deck_lookup)
