add_subdirectory(text)

find_package(prometheus-cpp REQUIRED CONFIG)
find_package(spdlog REQUIRED)
pkg_check_modules(POSTGRES REQUIRED IMPORTED_TARGET libpqxx libpq)
find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto REQUIRED)

yearworm_library(yearworm_common
  SOURCES database.cc flags.cc log.cc metrics.cc migrations.cc process_metrics.cc worker_pool.cc
  DEPS yearworm_api prometheus-cpp::core)
target_link_libraries(yearworm_common PRIVATE
  CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::GRPC PkgConfig::POSTGRES prometheus-cpp::pull
  spdlog::spdlog)
# Flags are parsed once, and optimising CLI11 takes longer than compiling the rest of this folder.
set_source_files_properties(flags.cc PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

yearworm_protos(yearworm_health_messages ROOT ${GRPC_PROTO_DIR} PROTOS grpc/health/v1/health.proto)
yearworm_protos(yearworm_health_grpc GRPC ROOT ${GRPC_PROTO_DIR} PROTOS grpc/health/v1/health.proto
                DEPS yearworm_health_messages)
yearworm_library(yearworm_server GRPC
  SOURCES credentials.cc health_service.cc server.cc
  DEPS yearworm_api_grpc yearworm_common yearworm_health_grpc PkgConfig::SODIUM ${GRPC_REFLECTION})
