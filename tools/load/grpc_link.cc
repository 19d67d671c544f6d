#include "tools/load/grpc_link.h"

#include <arpa/inet.h>
#include <nghttp2/nghttp2.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "api/grpc_status.h"
#include "api/routing.h"

namespace yearworm::client {
namespace {

// Before each message: a byte that says "not compressed", and its length.
constexpr size_t kPrefixBytes = 5;
constexpr int kWindowBytes = 16 << 20;

void AppendMessage(absl::string_view message, std::string& bytes) {
  const uint32_t length = htonl(message.size());
  bytes += '\0';
  bytes.append(reinterpret_cast<const char*>(&length), sizeof(length));
  bytes.append(message.data(), message.size());
}

// Hands on the whole messages at the front of `bytes`, and returns the rest.
absl::string_view DeliverMessages(absl::string_view bytes, const CallHandlers& handlers) {
  while (bytes.size() >= kPrefixBytes) {
    uint32_t length = 0;
    memcpy(&length, bytes.data() + 1, sizeof(length));
    length = ntohl(length);
    if (bytes.size() - kPrefixBytes < length) break;
    handlers.on_message(bytes.substr(kPrefixBytes, length));
    bytes.remove_prefix(kPrefixBytes + length);
  }
  return bytes;
}

absl::string_view Text(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

nghttp2_nv Header(absl::string_view name, absl::string_view value) {
  return {reinterpret_cast<uint8_t*>(const_cast<char*>(name.data())),
          reinterpret_cast<uint8_t*>(const_cast<char*>(value.data())), name.size(), value.size(),
          NGHTTP2_NV_FLAG_NONE};
}

}  // namespace

struct GrpcLink::Callbacks {
  static Call* Find(void* link, int id) {
    auto& calls = static_cast<GrpcLink*>(link)->calls_;
    const auto found = calls.find(id);
    return found == calls.end() ? nullptr : &found->second;
  }

  static ssize_t OnSendable(nghttp2_session*, int id, uint8_t* buffer, size_t size, uint32_t* flags,
                            nghttp2_data_source*, void* link) {
    Call& call = *Find(link, id);
    if (call.outgoing.empty()) return NGHTTP2_ERR_DEFERRED;
    size = call.outgoing.copy(reinterpret_cast<char*>(buffer), size);
    call.outgoing.erase(0, size);
    if (call.outgoing.empty() && !call.two_way) *flags |= NGHTTP2_DATA_FLAG_EOF;
    return size;
  }

  static int OnData(nghttp2_session*, uint8_t, int id, const uint8_t* data, size_t size,
                    void* link) {
    Call* call = Find(link, id);
    if (call == nullptr) return 0;
    absl::string_view bytes = Text(data, size);
    if (!call->incoming.empty()) bytes = call->incoming.append(bytes.data(), bytes.size());
    call->incoming = std::string(DeliverMessages(bytes, call->handlers));
    return 0;
  }

  static int OnHeader(nghttp2_session*, const nghttp2_frame* frame, const uint8_t* name_bytes,
                      size_t name_size, const uint8_t* value_bytes, size_t value_size, uint8_t,
                      void* link) {
    Call* call = Find(link, frame->hd.stream_id);
    if (call == nullptr) return 0;
    const absl::string_view name = Text(name_bytes, name_size);
    const absl::string_view value = Text(value_bytes, value_size);
    if (name == "grpc-status" && !absl::SimpleAtoi(value, &call->code)) call->code = -1;
    if (name == "grpc-status-details-bin") absl::Base64Unescape(value, &call->details);
    return 0;
  }

  static int OnFrame(nghttp2_session* session, const nghttp2_frame* frame, void* link) {
    if (frame->hd.type != NGHTTP2_SETTINGS || (frame->hd.flags & NGHTTP2_FLAG_ACK) != 0) return 0;
    GrpcLink& self = *static_cast<GrpcLink*>(link);
    const size_t allowed =
        nghttp2_session_get_remote_settings(session, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS);
    // A server may allow none for a moment, which says nothing of the next connection.
    if (allowed > 0) self.stream_limit_ = std::min(self.stream_limit_, allowed);
    self.overfull_ = allowed == 0 || self.calls_.size() > allowed;
    return 0;
  }

  static int OnClose(nghttp2_session*, int id, uint32_t, void* link) {
    const auto closed = static_cast<GrpcLink*>(link)->calls_.extract(id);
    if (closed.empty()) return 0;
    const Call& call = closed.mapped();
    if (call.code == 0) {
      call.handlers.on_close(absl::OkStatus());
    } else {
      call.handlers.on_close(RefusalFromDetails(call.details).value_or(Unreachable()));
    }
    return 0;
  }
};

GrpcLink::GrpcLink(boost::asio::io_context& io, Destination to, size_t& stream_limit)
    : to_(std::move(to)), stream_limit_(stream_limit), socket_(io) {
  nghttp2_session_callbacks* callbacks = nullptr;
  nghttp2_session_callbacks_new(&callbacks);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, Callbacks::OnData);
  nghttp2_session_callbacks_set_on_header_callback(callbacks, Callbacks::OnHeader);
  nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, Callbacks::OnFrame);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, Callbacks::OnClose);
  nghttp2_session_client_new(&session_, callbacks, this);
  nghttp2_session_callbacks_del(callbacks);
  const nghttp2_settings_entry window{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kWindowBytes};
  nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, &window, 1);
  nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, kWindowBytes);
}

GrpcLink::~GrpcLink() { nghttp2_session_del(session_); }

void GrpcLink::Connect() {
  socket_.Connect(to_, "h2", [self = shared_from_this()](boost::system::error_code error) {
    if (error) return self->Break();
    self->connected_ = true;
    self->ReadNext();
    self->Flush();
  });
}

bool GrpcLink::usable() const {
  return !broken_ && nghttp2_session_check_request_allowed(session_) != 0;
}

int GrpcLink::Open(const CallHead& head, absl::string_view request, bool two_way,
                   CallHandlers handlers) {
  const std::string authorization = "Bearer " + head.token;
  std::vector headers = {Header(":method", "POST"),
                         Header(":scheme", to_.tls != nullptr ? "https" : "http"),
                         Header(":authority", to_.address),
                         Header(":path", head.path),
                         Header("content-type", "application/grpc"),
                         Header("te", "trailers")};
  if (!head.token.empty()) headers.push_back(Header("authorization", authorization));
  if (!head.match_id.empty()) headers.push_back(Header(kMatchHeader, head.match_id));
  const nghttp2_data_provider body{.read_callback = Callbacks::OnSendable};
  const int id =
      nghttp2_submit_request(session_, nullptr, headers.data(), headers.size(), &body, nullptr);
  Call& call = calls_[id] = {.handlers = std::move(handlers), .two_way = two_way};
  AppendMessage(request, call.outgoing);
  FlushSoon();
  return id;
}

void GrpcLink::Send(int call, absl::string_view message) {
  if (Call* open = Callbacks::Find(this, call)) {
    AppendMessage(message, open->outgoing);
    nghttp2_session_resume_data(session_, call);
    FlushSoon();
  }
}

void GrpcLink::Cancel(int call) {
  if (!calls_.contains(call)) return;
  nghttp2_submit_rst_stream(session_, NGHTTP2_FLAG_NONE, call, NGHTTP2_CANCEL);
  // Before the connection is made, nothing can be sent, and so the call would never close.
  connected_ ? FlushSoon() : socket_.Close();
}

void GrpcLink::ReadNext() {
  socket_.async_read_some(
      boost::asio::buffer(received_),
      [self = shared_from_this()](boost::system::error_code error, size_t size) {
        // nghttp2 cannot hand back the calls that it holds, so those of an overfull link all begin
        // again on other links.
        if (error || nghttp2_session_mem_recv(self->session_, self->received_.data(), size) < 0 ||
            self->overfull_) {
          return self->Break();
        }
        self->FlushSoon();
        self->ReadNext();
      });
}

void GrpcLink::FlushSoon() {
  if (std::exchange(will_flush_, true)) return;
  post(socket_.get_executor(), [self = shared_from_this()] { self->Flush(); });
}

void GrpcLink::Flush() {
  if (calls_.empty() && !usable()) Break();
  if (broken_) return;
  sending_.clear();
  const uint8_t* frames = nullptr;
  while (const ssize_t size = nghttp2_session_mem_send(session_, &frames)) {
    if (size < 0) return Break();
    sending_.append(reinterpret_cast<const char*>(frames), size);
  }
  will_flush_ = !sending_.empty();
  if (sending_.empty()) return;
  async_write(socket_, boost::asio::buffer(sending_),
              [self = shared_from_this()](boost::system::error_code error, size_t) {
                error ? self->Break() : self->Flush();
              });
}

void GrpcLink::Break() {
  broken_ = true;
  socket_.Close();
  for (const auto& [id, call] : std::exchange(calls_, {})) call.handlers.on_close(Unreachable());
}

}  // namespace yearworm::client
