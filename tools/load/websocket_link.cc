#include "tools/load/websocket_link.h"

#include <array>
#include <bit>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/routing.h"
#include "tools/load/envelope.h"

namespace yearworm::client {
namespace {

// The parts of a frame's first two bytes, by RFC 6455.
constexpr int kLastFrame = 0x80;
constexpr int kOpcodeBits = 0x0f;
constexpr int kBinary = 2;
constexpr int kClose = 8;
constexpr int kPing = 9;
constexpr int kPong = 10;
constexpr int kMasked = 0x80;
constexpr size_t kLengthInTwoBytes = 126;
constexpr size_t kLengthInEightBytes = 127;

}  // namespace

WebSocketLink::WebSocketLink(const std::string& address, size_t choice, const TlsContext& tls,
                             std::mt19937_64& random, const CallHead& head,
                             absl::string_view request, CallHandlers handlers)
    : address_(address),
      socket_(address, choice, tls, "http/1.1"),
      random_(random),
      handlers_(std::move(handlers)) {
  const std::string key = absl::StrCat(absl::Hex(random_(), absl::kZeroPad16));
  unsent_ = absl::StrCat(
      "GET ", head.path,
      head.match_id.empty() ? "" : absl::StrCat("?", kMatchParameter, "=", head.match_id),
      " HTTP/1.1\r\nHost: ", address, "\r\nAuthorization: Bearer ", head.token,
      "\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13",
      "\r\nSec-WebSocket-Protocol: yearworm.v1.proto\r\nSec-WebSocket-Key: ",
      absl::Base64Escape(key), "\r\n\r\n");
  AppendFrame(kBinary, request);
}

void WebSocketLink::Send(int /*call*/, absl::string_view message) { AppendFrame(kBinary, message); }

// The driver sends nothing of 64 KiB or more.
void WebSocketLink::AppendFrame(int opcode, absl::string_view payload) {
  std::string& bytes = open_ ? unsent_ : frames_;
  bytes += static_cast<char>(kLastFrame | opcode);
  bytes += static_cast<char>(kMasked | std::min(payload.size(), kLengthInTwoBytes));
  if (payload.size() >= kLengthInTwoBytes) {
    bytes += {static_cast<char>(payload.size() >> 8), static_cast<char>(payload.size())};
  }
  const auto mask = std::bit_cast<std::array<char, 4>>(static_cast<uint32_t>(random_()));
  bytes.append(mask.data(), mask.size());
  for (size_t i = 0; i < payload.size(); ++i) bytes += static_cast<char>(payload[i] ^ mask[i % 4]);
}

void WebSocketLink::Receive() {
  std::array<char, 64 << 10> buffer;
  while (!closed_) {
    const std::optional<size_t> size = socket_.Read(buffer.data(), buffer.size());
    if (!size) return Close(Unreachable());
    absl::string_view bytes(buffer.data(), *size);
    if (!incoming_.empty()) bytes = incoming_.append(bytes.data(), bytes.size());
    if (!open_) bytes = ReadHandshake(bytes);
    incoming_ = std::string(open_ ? ReadFrames(bytes) : bytes);
    if (*size == 0 || (*size < buffer.size() && !socket_.reads_in_pieces())) return;
  }
}

absl::string_view WebSocketLink::ReadHandshake(absl::string_view bytes) {
  constexpr absl::string_view kAgreed = "HTTP/1.1 101";
  constexpr absl::string_view kEndOfHead = "\r\n\r\n";
  if (bytes.size() < kAgreed.size()) return bytes;
  if (absl::StartsWith(bytes, "HTTP/1.1 5")) {
    Close(Unreachable());
  } else if (!absl::StartsWith(bytes, kAgreed)) {
    Close(Refusal(absl::StatusCode::kFailedPrecondition, "NO_WEBSOCKET",
                  absl::StrCat(address_,
                               " refused a WebSocket. Name the game service's HTTP port "
                               "with --http-server.")));
  } else if (const size_t end = bytes.find(kEndOfHead); end != absl::string_view::npos) {
    open_ = true;
    unsent_ += std::exchange(frames_, {});
    bytes.remove_prefix(end + kEndOfHead.size());
  }
  return bytes;
}

absl::string_view WebSocketLink::ReadFrames(absl::string_view bytes) {
  while (bytes.size() >= 2 && !closed_) {
    const auto byte = [&](size_t index) { return static_cast<unsigned char>(bytes[index]); };
    size_t length = byte(1);
    const size_t head = length == kLengthInEightBytes ? 10 : length == kLengthInTwoBytes ? 4 : 2;
    if (bytes.size() < head) break;
    if (head > 2) length = 0;
    for (size_t i = 2; i < head; ++i) length = length << 8 | byte(i);
    if (bytes.size() - head < length) break;

    const absl::string_view payload = bytes.substr(head, length);
    const int opcode = byte(0) & kOpcodeBits;
    if (opcode == kClose) {
      // The service says how a stream ends before it closes it.
      Close(Unreachable());
    } else if (opcode == kPing) {
      AppendFrame(kPong, payload);
    } else if (byte(0) == (kLastFrame | kBinary)) {
      OnMessage(payload);
    } else if (opcode != kPong) {
      fragments_.append(payload.data(), payload.size());
      if ((byte(0) & kLastFrame) != 0) OnMessage(std::exchange(fragments_, {}));
    }
    bytes.remove_prefix(head + length);
  }
  return bytes;
}

void WebSocketLink::OnMessage(absl::string_view message) {
  const std::optional<absl::Status> end = ReadStreamEnd(message);
  if (!end) return handlers_.on_message(message);
  AppendFrame(kClose, "");
  Flush();
  Close(*end);
}

void WebSocketLink::Flush() {
  if (cancelled_) Close(Unreachable());
  while (!closed_ && !unsent_.empty()) {
    const std::optional<size_t> written = socket_.Write(unsent_);
    if (!written) return Close(Unreachable());
    if (*written == 0) return;
    unsent_.erase(0, *written);
  }
}

void WebSocketLink::Close(const absl::Status& why) {
  if (!std::exchange(closed_, true)) handlers_.on_close(why);
}

}  // namespace yearworm::client
