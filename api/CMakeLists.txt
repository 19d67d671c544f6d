# The conventions of the API that both its ends share: refusals, timestamps and connections.

yearworm_library(yearworm_api
  SOURCES refusal.cc timestamp.cc
  DEPS protobuf::libprotobuf)

yearworm_protos(yearworm_rpc_status ROOT ${CMAKE_CURRENT_SOURCE_DIR} PROTOS google/rpc/status.proto)
yearworm_library(yearworm_api_grpc GRPC
  SOURCES channel.cc grpc_status.cc
  DEPS yearworm_api yearworm_rpc_status PkgConfig::GRPC absl::synchronization)
target_compile_definitions(yearworm_api INTERFACE YEARWORM_VERSION="${PROJECT_VERSION}")
