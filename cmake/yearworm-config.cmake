# find_package(Yearworm) defines yearworm::{game,deck}_{messages,grpc}.

include(CMakeFindDependencyMacro)
find_dependency(Protobuf)
find_dependency(PkgConfig)
pkg_check_modules(GRPC REQUIRED IMPORTED_TARGET grpc++)
include(${CMAKE_CURRENT_LIST_DIR}/yearworm-targets.cmake)
