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
