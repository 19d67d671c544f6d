# How the project declares its libraries, programs and tests. Headers are included by their path
# from the top of the tree, and a target links only the parts that it may use.

# Parsing library headers is most of a build, so each set is parsed once and shared.
# A shared set must see the same macros as its users. So all link Protobuf, which may define some,
# and all get this one, which gRPC's pkg-config file defines.
add_compile_definitions(NOMINMAX)
function(yearworm_header_set name)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cc CONTENT "")
  add_library(yearworm_${name}_headers OBJECT EXCLUDE_FROM_ALL
              ${PROJECT_BINARY_DIR}/generated/empty.cc)
  target_link_libraries(yearworm_${name}_headers PRIVATE protobuf::libprotobuf)
  target_precompile_headers(yearworm_${name}_headers PRIVATE
    <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory> <mutex> <optional>
    <string> <thread> <variant> <vector> <absl/container/flat_hash_map.h> <absl/status/statusor.h>
    <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/time/time.h>
    <google/protobuf/descriptor.pb.h> <google/protobuf/generated_message_reflection.h>
    <google/protobuf/message.h> <google/protobuf/timestamp.pb.h> ${ARGN})
endfunction()
yearworm_header_set(plain)
yearworm_header_set(grpc <grpcpp/grpcpp.h> <grpcpp/impl/codegen/proto_utils.h>)

function(yearworm_configure_target name header_set)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC yearworm_abseil protobuf::libprotobuf ${ARGN})
  target_precompile_headers(${name} REUSE_FROM yearworm_${header_set}_headers)
endfunction()

# yearworm_compile_alone(FILE flag...)
#
# For a source that needs flags of its own, and so can share neither a batch nor a header set.
function(yearworm_compile_alone file)
  set_source_files_properties(${file} PROPERTIES
    COMPILE_OPTIONS "${ARGN}" SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# yearworm_library(NAME [GRPC] SOURCES file... [DEPS target...])
#
# GRPC says that most of the sources include gRPC's headers.
function(yearworm_library name)
  cmake_parse_arguments(ARG "GRPC" "" "SOURCES;DEPS" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  if(ARG_GRPC)
    yearworm_configure_target(${name} grpc ${ARG_DEPS})
  else()
    yearworm_configure_target(${name} plain ${ARG_DEPS})
  endif()
endfunction()

# yearworm_program(NAME SOURCES file... [DEPS target...])
function(yearworm_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPS" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  yearworm_configure_target(${name} plain ${ARG_DEPS})
endfunction()

# yearworm_test(NAME SOURCES file... [DEPS target...])
#
# A GoogleTest program. YEARWORM_SOURCE_DIR leads it to its data.
function(yearworm_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;DEPS" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  yearworm_configure_target(${name} test GTest::gmock GTest::gtest_main ${ARG_DEPS})
  target_compile_definitions(${name} PRIVATE YEARWORM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

# yearworm_embed(TARGET FUNCTION file...)
#
# Compiles text files into TARGET, which declares
#   std::vector<absl::string_view> FUNCTION();
# under its qualified name, and gets their contents in the order given.
function(yearworm_embed target function)
  string(REGEX MATCH "^(.*)::(.*)$" _ ${function})
  set(code "#include <vector>\n#include <absl/strings/string_view.h>\nnamespace ${CMAKE_MATCH_1} {\n")
  string(APPEND code "std::vector<absl::string_view> ${CMAKE_MATCH_2}() {\n  return {\n")
  set(output ${YEARWORM_GENERATED_DIR}/embedded/${target}_${CMAKE_MATCH_2}.cc)
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(APPEND code "R\"embedded(${text})embedded\",\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  file(WRITE ${output}.new "${code}  };\n}\n}\n")
  file(COPY_FILE ${output}.new ${output} ONLY_IF_DIFFERENT)
  target_sources(${target} PRIVATE ${output})
endfunction()
