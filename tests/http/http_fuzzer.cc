// A libFuzzer target over the HTTP port's own code: the input is all that a client sends on one
// connection. scripts/fuzz builds and runs it. Beyond not crashing, every read must be answered and
// stay within its limit, and a framed message must be read back as it was.

// clang-format off: It has to come before Boost's headers.
#include "services/common/server/http/socket.h"
// clang-format on

#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "services/common/server/http/allowed_origins.h"
#include "services/common/server/http/connection.h"
#include "services/common/server/http/wire_format.h"

namespace yearworm::http {
namespace {

constexpr size_t kMaxBytes = 256;

// The reads that have begun, and have not been answered.
int open_reads = 0;

void Require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "Broken: %s\n", promise);
  std::abort();
}

class Echo final : public Wire::Listener {
 public:
  explicit Echo(std::shared_ptr<Wire> wire) : wire_(std::move(wire)) {}

  static void Begin(const std::shared_ptr<Wire>& wire) {
    const auto echo = std::make_shared<Echo>(wire);
    wire->Listen(echo);
    ++open_reads;
    echo->OnWritten();
  }

  void OnRead(absl::StatusOr<Incoming> message) override {
    if (!message.ok()) return wire_->Finish(message.status());
    Require(message->bytes.size() <= kMaxBytes, "a message keeps to its limit");
    if (wire_->Write(nullptr, message->bytes)) OnWritten();
  }
  void OnWritten() override { wire_->Read({.bytes = kMaxBytes}); }
  void OnClosed() override { --open_reads; }

 private:
  const std::shared_ptr<Wire> wire_;
};

void EchoBody(const std::shared_ptr<Exchange>& exchange, const WireFormat& format,
              absl::StatusOr<std::string> message) {
  if (absl::IsCancelled(message.status())) return;
  if (message.ok()) {
    Require(message->size() <= MaxBodyBytes(format, kMaxBytes), "a body keeps to its limit");
    const bool compressed = !exchange->request().Header("content-encoding").empty();
    message = MessageIn(format, *std::move(message), compressed, kMaxBytes);
  }
  if (!message.ok()) {
    const Response response = EmptyResponse(format, message.status());
    return exchange->Respond(response.head, response.body);
  }
  const std::string frame = Frame(format, *message);
  Require(MessageIn(format, frame, false, kMaxBytes) == message, "a frame is read back");
  if (format.protocol == Protocol::kConnectUnary) return exchange->Respond(HeadOf(format), frame);
  // The client's bytes stand in for a refusal's sentence.
  const std::string ending = Ending(format, absl::InvalidArgumentError(*message));
  exchange->WritePart(HeadOf(format), frame,
                      [exchange, ending] { exchange->WriteLastPart(ending); });
}

void OnRequest(const std::shared_ptr<Exchange>& exchange) {
  const RequestHead& request = exchange->request();
  if (const auto origins = AllowedOrigins::Parse(request.Header("allowed")); origins.ok()) {
    std::ignore = origins->Allows(request.Header("origin"), request.Header("host"));
  }
  if (request.wants_websocket) return exchange->Upgrade("", /*json=*/false, Echo::Begin);
  const auto format = WireFormatOf(request.Header("content-type"), request.path == "/stream");
  if (!format) return exchange->Respond({415}, "");
  ++open_reads;
  exchange->ReadBody(MaxBodyBytes(*format, kMaxBytes), absl::InfiniteDuration(),
                     [exchange, format = *format](absl::StatusOr<std::string> body) {
                       --open_reads;
                       EchoBody(exchange, format, std::move(body));
                     });
}

// The first byte says in pieces of what size the rest arrives.
void Converse(absl::string_view input) {
  static boost::asio::io_context network;
  const ConnectionContext context{
      .on_request = OnRequest,
      .on_bad_request = [](Exchange& exchange, int status,
                           absl::string_view) { exchange.Respond({status}, ""); },
      .idle_limit = absl::InfiniteDuration()};
  int ends[2];
  Require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "there are sockets");
  FairPool pool(size_t{1} << 20, 0);
  const auto socket =
      std::make_shared<Socket>(TcpSocket(network, boost::asio::ip::tcp::v4(), ends[0]), nullptr,
                               pool.Open(""), pool.Open(""));
  const auto run = [&] {
    char ignored[4096];
    do {
      network.restart();
      network.poll();
    } while (recv(ends[1], ignored, sizeof ignored, MSG_DONTWAIT) > 0);
  };
  ServeConnection(context, socket, "");
  const size_t piece = 1 + 4 * static_cast<uint8_t>(input[0]);
  for (size_t sent = 1; sent < input.size() && !socket->closed(); sent += piece) {
    const absl::string_view bytes = input.substr(sent, piece);
    send(ends[1], bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    run();
  }
  shutdown(ends[1], SHUT_WR);
  run();
  Require(socket->closed(), "a connection ends when its client does");
  Require(open_reads == 0, "every read is answered");
  close(ends[1]);
}

}  // namespace
}  // namespace yearworm::http

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) yearworm::http::Converse({reinterpret_cast<const char*>(data), size});
  return 0;
}
