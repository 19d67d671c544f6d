#include "client/deck/library_server.h"

// clang-format off: Boost 1.74 uses <utility> without including it.
#include <utility>
// clang-format on

#include <sodium.h>

#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <nlohmann/json.hpp>
#include <thread>

#include "api/refusal.h"
#include "client/deck/deck_client.h"
#include "client/deck/pack_list.h"
#include "client/deck/packs.h"

namespace yearworm::client {
namespace {

namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using boost::system::error_code;
using HttpRequest = http::request<http::string_body>;

constexpr size_t kMaxLibraryRequestBytes = size_t{65} << 20;

std::string Dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

absl::StatusOr<std::string> DescribePacks() {
  ASSIGN_OR_RETURN(const PackList list, UsualPackList());
  nlohmann::json packs = nlohmann::json::array();
  for (const Pack& pack : list.packs) {
    packs.push_back({{"name", pack.name}, {"about", pack.about}, {"songs", pack.songs}});
  }
  return Dump({{"packs", packs}, {"credit", list.credit}, {"licence", list.licence}});
}

absl::StatusOr<std::string> Perform(const HttpRequest& request, const DeckClient& decks) {
  if (request.target() == "/library/packs") return DescribePacks();
  if (request.target() == "/library/install") {
    RETURN_IF_ERROR(InstallPack(request.body(), decks));
    return "";
  }
  deck::v1::ImportDeckRequest import;
  if (request.target() != "/library/import" || !import.ParseFromString(request.body())) {
    return Refusal(REASON_UNREADABLE_REQUEST, "The library has no such request.");
  }
  ASSIGN_OR_RETURN(const deck::v1::ImportDeckResponse response, decks.Call(import));
  return response.SerializeAsString();
}

http::response<http::string_body> ResponseTo(const HttpRequest& request, const std::string& key,
                                             const DeckClient& decks) {
  const std::string expected = "Bearer " + key;
  const auto given = request[http::field::authorization];
  if (given.size() != expected.size() ||
      sodium_memcmp(given.data(), expected.data(), expected.size()) != 0) {
    return {http::status::unauthorized, request.version()};
  }
  absl::StatusOr<std::string> answer = Perform(request, decks);
  if (answer.ok()) return {http::status::ok, request.version(), *std::move(answer)};
  nlohmann::json parameters = nlohmann::json::object();
  for (const RefusalParameter& each : ParametersOf(answer.status())) {
    parameters[each.name] = each.value;
  }
  return {http::status::bad_request, request.version(),
          Dump({{"reason", ReasonOf(answer.status())},
                {"message", MessageOf(answer.status())},
                {"parameters", parameters}})};
}

}  // namespace

struct LibraryServer::State {
  // Runs one operation, whose end it is told of. False if that failed, or the server is stopping.
  template <typename Operation>
  bool Await(const Operation& begin) {
    std::optional<error_code> outcome;
    begin([&outcome](error_code error, size_t /*bytes*/ = 0) { outcome = error; });
    while (!outcome && io.run_one() > 0) {
    }
    return outcome && !*outcome;
  }

  void ServeOne(const DeckClient& decks) {
    boost::beast::tcp_stream stream(io);
    boost::beast::flat_buffer input;
    http::request_parser<http::string_body> parser;
    parser.body_limit(kMaxLibraryRequestBytes);
    if (!Await([&](auto done) { acceptor.async_accept(stream.socket(), done); })) return;
    stream.expires_after(std::chrono::seconds(10));
    if (!Await([&](auto done) { http::async_read(stream, input, parser, done); })) return;
    auto response = ResponseTo(parser.get(), key, decks);
    response.set(http::field::content_type, "application/octet-stream");
    response.prepare_payload();
    stream.expires_after(std::chrono::seconds(10));
    Await([&](auto done) { http::async_write(stream, response, done); });
  }

  std::string key;
  boost::asio::io_context io;
  // Keeps `io` from stopping between two operations.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{io.get_executor()};
  tcp::acceptor acceptor{io};
  std::thread thread;
};

LibraryServer::LibraryServer() : state_(std::make_unique<State>()) {}

LibraryServer::~LibraryServer() {
  state_->io.stop();
  if (state_->thread.joinable()) state_->thread.join();
}

absl::StatusOr<std::unique_ptr<LibraryServer>> LibraryServer::Listen(std::string key) {
  std::unique_ptr<LibraryServer> server(new LibraryServer());
  State& state = *server->state_;
  state.key = std::move(key);
  try {
    state.acceptor = {state.io, {boost::asio::ip::address_v4::loopback(), 0}};
  } catch (const boost::system::system_error& error) {
    return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                   absl::StrCat("Cannot listen on 127.0.0.1: ", error.what()));
  }
  return server;
}

std::string LibraryServer::url() const {
  return absl::StrCat("http://127.0.0.1:", state_->acceptor.local_endpoint().port());
}

void LibraryServer::Start(const std::string& deck_address, const std::string& admin_token) {
  state_->thread = std::thread([&state = *state_, deck_address, admin_token] {
    const absl::StatusOr<DeckClient> decks = DeckClient::At(deck_address, admin_token);
    while (decks.ok() && !state.io.stopped()) state.ServeOne(*decks);
  });
}

}  // namespace yearworm::client
