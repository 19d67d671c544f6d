yearworm_test(yearworm_deck_test
  SOURCES builtin_test.cc deck_names_test.cc dispatcher_test.cc lru_cache_test.cc revision_test.cc shuffle_test.cc
          unheard_first_test.cc
  DEPS yearworm_deck_app yearworm_loop)
