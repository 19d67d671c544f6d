# The C++ tests. Those in system/ are in Python, and drive the built programs.
find_package(GTest REQUIRED CONFIG)
yearworm_header_set(test <gmock/gmock.h> <gtest/gtest.h>)
target_link_libraries(yearworm_test_headers PRIVATE GTest::gmock)

foreach(part allocations client common deck game http import json load lookup play rules simulator)
  add_subdirectory(${part})
endforeach()

# Never built. It gives clang-tidy the flags for the files that only other builds compile.
add_library(only_for_clang_tidy OBJECT EXCLUDE_FROM_ALL
  ../api/qr_symbol_opencv.cc ../client/deck/music/without_taglib.cc thread_sanitizer/grpc_ordering.cc)
target_link_libraries(only_for_clang_tidy PRIVATE yearworm_client_deck)
target_include_directories(only_for_clang_tidy SYSTEM PRIVATE /usr/include/opencv4)
set_target_properties(only_for_clang_tidy PROPERTIES UNITY_BUILD OFF)

if(YEARWORM_SANITIZE STREQUAL "thread")
  foreach(program yearworm yearworm-deck yearworm-game yearworm-load)
    target_sources(${program} PRIVATE thread_sanitizer/grpc_ordering.cc)
  endforeach()
  # With this macro, protobuf's headers lay a map field out differently from Debian's library.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/client/launcher/services.cc
    DIRECTORY ${PROJECT_SOURCE_DIR}/tools
    PROPERTIES COMPILE_OPTIONS -U__SANITIZE_THREAD__ SKIP_PRECOMPILE_HEADERS ON
               SKIP_UNITY_BUILD_INCLUSION ON)
endif()
