add_subdirectory(text)

find_package(prometheus-cpp REQUIRED CONFIG)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(POSTGRES REQUIRED IMPORTED_TARGET libpqxx libpq)
yearworm_require_version(libpq "${POSTGRES_libpq_VERSION}" 14)
yearworm_require_version(libpqxx "${POSTGRES_libpqxx_VERSION}" 6.4)
find_package(OpenSSL REQUIRED)

yearworm_library(yearworm_common
  SOURCES app_store.cc apps.cc caller.cc credentials.cc database.cc database_probe.cc flags.cc
          log.cc metrics.cc migrations.cc process_metrics.cc sql_parameters.cc statement_timer.cc
          worker_pool.cc
  DEPS yearworm_api absl::synchronization prometheus-cpp::core)
file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
yearworm_embed(yearworm_common yearworm::AppsMigrations ${migrations})
target_link_libraries(yearworm_common PRIVATE
  yearworm_library_versions CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::POSTGRES
  PkgConfig::SODIUM prometheus-cpp::pull spdlog::spdlog)
# Flags are parsed once, and optimising CLI11 takes longer than compiling the rest of this folder.
yearworm_compile_alone(flags.cc -O0)
# The calls that every version of libpqxx has are deprecated in the newest.
yearworm_compile_alone(database.cc -Wno-deprecated-declarations)

add_subdirectory(server)
