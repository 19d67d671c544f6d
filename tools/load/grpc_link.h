// gRPC calls on one HTTP/2 connection, through nghttp2.
//
// gRPC's own C++ client costs more for each message than the server that is being measured, and
// answers every message with a packet of its own, to widen the flow-control window.
#ifndef YEARWORM_TOOLS_LOAD_GRPC_LINK_H_
#define YEARWORM_TOOLS_LOAD_GRPC_LINK_H_

#include <array>
#include <memory>
#include <string>

#include "absl/container/node_hash_map.h"
#include "tools/load/link.h"
#include "tools/load/socket.h"

struct nghttp2_session;

namespace yearworm::client {

// Owned by a shared_ptr. It keeps itself alive while it has calls or can take new ones.
class GrpcLink final : public Link, public std::enable_shared_from_this<GrpcLink> {
 public:
  // `stream_limit` is how many calls it may carry at once, and is shared by all links so that a new
  // one need not wait to be told. A link lowers it to what its server allows. It must outlive the
  // link.
  GrpcLink(boost::asio::io_context& io, Destination to, size_t& stream_limit);
  ~GrpcLink() override;

  void Connect();

  // Returns the call's id. Unless it is `two_way`, `request` is all that can be sent.
  int Open(const CallHead& head, absl::string_view request, bool two_way, CallHandlers handlers);

  void Send(int call, absl::string_view message) override;
  void Cancel(int call) override;

  // Whether it is not broken, and the server has not sent it away.
  bool usable() const;
  // A call beyond the server's limit would wait, unsent, until another had closed.
  bool has_room() const { return calls_.size() < stream_limit_; }

 private:
  struct Callbacks;
  struct Call {
    CallHandlers handlers;
    bool two_way = false;
    std::string outgoing;
    // The beginning of a message.
    std::string incoming;
    int code = -1;
    std::string details;
  };

  void ReadNext();
  // Sends later, so that all that the handlers in between have to say goes in one write.
  void FlushSoon();
  void Flush();
  void Break();

  const Destination to_;
  size_t& stream_limit_;
  Socket socket_;
  nghttp2_session* session_ = nullptr;
  absl::node_hash_map<int, Call> calls_;
  std::array<uint8_t, 64 << 10> received_;
  std::string sending_;
  // It is connecting or writing, or a Flush() has been posted. Each ends with a Flush().
  bool will_flush_ = true;
  // Whether it took more calls than the server then turned out to allow.
  bool overfull_ = false;
  bool connected_ = false;
  bool broken_ = false;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_GRPC_LINK_H_
