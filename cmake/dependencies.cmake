# The libraries that more than one part uses. A part finds the others itself.

find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(nlohmann_json REQUIRED)
find_path(BEAST_INCLUDE_DIR boost/beast/version.hpp REQUIRED)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)
yearworm_require_version(Abseil "${absl_VERSION}" 20220623)
yearworm_require_version(CLI11 "${CLI11_VERSION}" 2.1)
yearworm_require_version(ICU "${ICU_VERSION}" 72)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  yearworm_require_version(GCC "${CMAKE_CXX_COMPILER_VERSION}" 12)
endif()

add_library(yearworm_abseil INTERFACE)
target_link_libraries(yearworm_abseil INTERFACE
  absl::btree absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::node_hash_map
  absl::random_random absl::status absl::statusor absl::str_format absl::strings absl::time)

# mimalloc replaces malloc in the busiest programs. It is much quicker where one thread frees what
# another has allocated. A sanitizer brings a malloc of its own.
if(NOT YEARWORM_SANITIZE)
  find_library(YEARWORM_ALLOCATOR mimalloc REQUIRED)
endif()
