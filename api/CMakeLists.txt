# The conventions of the API that both its ends share: refusals, timestamps, connections,
# routing, addresses, QR codes and the vote on a song's year.

yearworm_protos(yearworm_reasons ROOT ${PROJECT_SOURCE_DIR}/proto
                PROTOS yearworm/common/v1/reason.proto)
yearworm_library(yearworm_api
  SOURCES lan_address.cc refusal.cc routing.cc year_vote.cc
  DEPS yearworm_reasons)

find_package(ZXing QUIET)
if(ZXing_FOUND)
  yearworm_library(yearworm_qr_symbol SOURCES qr_symbol_zxing.cc DEPS ZXing::ZXing)
else()
  find_package(OpenCV QUIET COMPONENTS objdetect)
  if(NOT OpenCV_FOUND)
    message(FATAL_ERROR "QR codes need zxing-cpp (libzxing-dev), or conda-forge's libopencv.")
  endif()
  yearworm_library(yearworm_qr_symbol SOURCES qr_symbol_opencv.cc DEPS opencv_objdetect)
endif()

yearworm_library(yearworm_library_versions
  SOURCES library_versions.cc
  DEPS protobuf::libprotobuf PkgConfig::GRPC $<TARGET_NAME_IF_EXISTS:absl::log_initialize>)
string(REGEX MATCH "^1\\.([0-9]+)" _ ${GRPC_VERSION})
target_compile_definitions(yearworm_library_versions PRIVATE YEARWORM_GRPC_MINOR=${CMAKE_MATCH_1})

yearworm_protos(yearworm_standard_messages ROOT ${CMAKE_CURRENT_SOURCE_DIR}
                PROTOS grpc/health/v1/health.proto grpc/reflection/v1/reflection.proto)

yearworm_protos(yearworm_rpc_status ROOT ${CMAKE_CURRENT_SOURCE_DIR} PROTOS google/rpc/status.proto)
yearworm_library(yearworm_refusal_details
  SOURCES refusal_details.cc
  DEPS yearworm_api yearworm_rpc_status)
yearworm_library(yearworm_api_grpc GRPC
  SOURCES channel.cc grpc_status.cc
  DEPS yearworm_refusal_details PkgConfig::GRPC absl::synchronization)
target_compile_definitions(yearworm_api INTERFACE YEARWORM_VERSION="${PROJECT_VERSION}")
