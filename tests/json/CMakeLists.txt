# Only scripts/fuzz can link this, with clang. Compiling it here keeps it in step with the server.
yearworm_library(json_fuzz_target SOURCES json_fuzzer.cc
  DEPS yearworm_deck_messages yearworm_dispatcher yearworm_game_messages nlohmann_json::nlohmann_json)
