# The C++ tests. Those in system/ are in Python, and drive the built programs.
find_package(GTest REQUIRED CONFIG)
yearworm_header_set(test <gmock/gmock.h> <gtest/gtest.h>)

foreach(part client common deck game import lookup play rules)
  add_subdirectory(${part})
endforeach()
