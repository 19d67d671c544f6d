yearworm_library(yearworm_test_match SOURCES test_match.cc DEPS yearworm_rules)

yearworm_test(rules_test
  SOURCES breaks_test.cc challenge_test.cc invariants.cc more_modes_test.cc people_test.cc
          playthrough_test.cc setup_test.cc simulator_test.cc slips_test.cc strangers_test.cc table_test.cc
          teams_test.cc together_simulator_test.cc together_test.cc turn_test.cc
  DEPS yearworm_test_match)

yearworm_test(names_test SOURCES names_test.cc DEPS yearworm_name_match)

find_package(benchmark REQUIRED)
yearworm_program(rules_benchmark
  SOURCES rules_benchmark.cc
  DEPS benchmark::benchmark yearworm_test_match)
set_target_properties(rules_benchmark PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
