# For each API, yearworm::NAME_messages has the messages and yearworm::NAME_grpc adds the services.
foreach(api deck game)
  file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} yearworm/${api}/v1/*.proto)
  yearworm_protos(yearworm_${api}_messages ROOT ${CMAKE_CURRENT_SOURCE_DIR} PROTOS ${protos})
  list(FILTER protos INCLUDE REGEX "_service\\.proto$")
  yearworm_protos(yearworm_${api}_grpc GRPC ROOT ${CMAKE_CURRENT_SOURCE_DIR} PROTOS ${protos}
                  DEPS yearworm_${api}_messages)
  add_library(yearworm::${api}_messages ALIAS yearworm_${api}_messages)
  add_library(yearworm::${api}_grpc ALIAS yearworm_${api}_grpc)
endforeach()

# The specialisations of CallTypes, in api/calls.h: one for each rpc.
set(call_types "")
file(GLOB services CONFIGURE_DEPENDS yearworm/*/v1/*_service.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${services})
foreach(proto IN LISTS services)
  file(STRINGS ${proto} lines REGEX "^(package|service|  rpc) ")
  foreach(line IN LISTS lines)
    if(line MATCHES "^package ([a-z0-9.]+)")
      set(package ${CMAKE_MATCH_1})
      string(REPLACE "." "::" space ${package})
    elseif(line MATCHES "^service ([A-Za-z]+)")
      set(service ${CMAKE_MATCH_1})
    elseif(line MATCHES "^  rpc ([A-Za-z]+)")
      set(call ${CMAKE_MATCH_1})
      string(APPEND call_types "namespace ${space} { class ${call}Request; class ${call}Response; }
template <> struct yearworm::CallTypes<${space}::${call}Request> {
  using Response = ${space}::${call}Response;
  static constexpr char kMethod[] = \"${package}.${service}.${call}\";
};\n")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${YEARWORM_GENERATED_DIR}/yearworm/call_types.inc CONTENT "${call_types}")
