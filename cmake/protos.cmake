# Turns .proto files into libraries.

find_program(GRPC_CPP_PLUGIN grpc_cpp_plugin REQUIRED)

set(YEARWORM_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${YEARWORM_GENERATED_DIR})

# Runs protoc and no compiler, which is all that clang-tidy needs.
add_custom_target(yearworm_generated)

# yearworm_protos(NAME [GRPC] ROOT dir PROTOS file... [DEPS target...])
#
# A library of the messages in PROTOS, which are relative to ROOT, or with GRPC of their services.
function(yearworm_protos name)
  cmake_parse_arguments(ARG "GRPC" "ROOT" "PROTOS;DEPS" ${ARGN})
  if(ARG_GRPC)
    set(suffix grpc.pb)
    set(generator --grpc_out=${YEARWORM_GENERATED_DIR} --plugin=protoc-gen-grpc=${GRPC_CPP_PLUGIN})
    set(runtime PkgConfig::GRPC)
  else()
    set(suffix pb)
    set(generator --cpp_out=${YEARWORM_GENERATED_DIR})
    set(runtime protobuf::libprotobuf)
  endif()
  set(outputs "")
  foreach(proto IN LISTS ARG_PROTOS)
    string(REGEX REPLACE "proto$" ${suffix} stem ${YEARWORM_GENERATED_DIR}/${proto})
    add_custom_command(
      OUTPUT ${stem}.cc ${stem}.h
      COMMAND protobuf::protoc ${generator} -I${ARG_ROOT} -I${PROJECT_SOURCE_DIR}/proto ${proto}
      DEPENDS ${ARG_ROOT}/${proto}
      VERBATIM)
    list(APPEND outputs ${stem}.cc ${stem}.h)
  endforeach()
  add_custom_target(${name}_sources DEPENDS ${outputs})
  add_dependencies(yearworm_generated ${name}_sources)
  add_library(${name} STATIC ${outputs})
  add_dependencies(${name} ${name}_sources)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${YEARWORM_GENERATED_DIR}>)
  target_link_libraries(${name} PUBLIC ${runtime} ${ARG_DEPS})
  target_compile_options(${name} PRIVATE -w)
  # Each generated file has private names that the others have too.
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()
