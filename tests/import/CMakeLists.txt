yearworm_test(import_test
  SOURCES artists_test.cc columns_test.cc formats_test.cc report_test.cc songs_test.cc
  DEPS yearworm_deck_import)

# Only scripts/fuzz can link this, with clang. Compiling it here keeps it in step with the importer.
yearworm_library(import_fuzz_target
  SOURCES import_fuzzer.cc
  DEPS yearworm_deck_import)
