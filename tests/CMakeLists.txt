# The C++ tests. Those in system/ are in Python, and drive the built programs.
find_package(GTest REQUIRED CONFIG)
yearworm_header_set(test <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(yearworm_test_headers PRIVATE GTest::gmock)

foreach(part client deck game import load lookup play rules)
  add_subdirectory(${part})
endforeach()
