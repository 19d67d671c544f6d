# Only scripts/fuzz can link this, with clang. Compiling it here keeps it in step with the server.
yearworm_library(http_fuzz_target SOURCES http_fuzzer.cc DEPS yearworm_loop)
target_include_directories(http_fuzz_target SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})
