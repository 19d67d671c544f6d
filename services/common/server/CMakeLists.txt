# The table of methods and the dispatcher, which the simulator runs too.
yearworm_library(yearworm_dispatcher
  SOURCES call.cc dispatcher.cc inflate.cc json.cc json_printer.cc memory_budget.cc
          request_limits.cc
  DEPS yearworm_common)
target_link_libraries(yearworm_dispatcher PRIVATE
  yearworm_library_versions nlohmann_json::nlohmann_json ZLIB::ZLIB)

# All that is on Asio, whose headers are slow to compile.
yearworm_library(yearworm_loop
  SOURCES acceptor.cc event_loop.cc loop_connection.cc http/allowed_origins.cc http/connection.cc
          http/http_server.cc http/listener.cc http/post_wire.cc http/relay.cc http/socket.cc
          http/websocket.cc http/wire_format.cc
  DEPS yearworm_dispatcher)
target_include_directories(yearworm_loop SYSTEM PRIVATE ${BEAST_INCLUDE_DIR})
target_link_libraries(yearworm_loop PRIVATE
  yearworm_refusal_details nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::POSTGRES
  PkgConfig::SODIUM)

yearworm_library(yearworm_server GRPC
  SOURCES grpc/arrival_watch.cc grpc/grpc_port.cc grpc/grpc_thread.cc grpc/grpc_wire.cc
          grpc/open_sockets.cc health.cc reflection.cc server.cc
  DEPS yearworm_api_grpc yearworm_loop yearworm_standard_messages PkgConfig::SODIUM)
# The kernel's TCP header clashes with the C library's, which gRPC's headers bring.
set_source_files_properties(grpc/arrival_watch.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
