// One PlayMatch stream on a WebSocket of its own, as a browser has it.
#ifndef YEARWORM_TOOLS_LOAD_WEBSOCKET_LINK_H_
#define YEARWORM_TOOLS_LOAD_WEBSOCKET_LINK_H_

#include <random>
#include <string>

#include "tools/load/link.h"
#include "tools/load/socket.h"

namespace yearworm::client {

// It has one call, so the calls' ids mean nothing.
class WebSocketLink final : public Link {
 public:
  // `request` is the stream's first message. `random` must outlive the link.
  WebSocketLink(const std::string& address, size_t choice, const TlsContext& tls,
                std::mt19937_64& random, const CallHead& head, absl::string_view request,
                CallHandlers handlers);

  void Send(int call, absl::string_view message) override;
  void Cancel(int /*call*/) override { cancelled_ = true; }
  void Receive() override;
  void Flush() override;
  int descriptor() const override { return socket_.descriptor(); }

 private:
  void AppendFrame(int opcode, absl::string_view payload);
  // Each handles what has arrived whole at the front of `bytes`, and returns the rest.
  absl::string_view ReadHandshake(absl::string_view bytes);
  absl::string_view ReadFrames(absl::string_view bytes);
  void OnMessage(absl::string_view message);
  void Close(const absl::Status& why);

  const std::string address_;
  Socket socket_;
  std::mt19937_64& random_;
  CallHandlers handlers_;
  std::string unsent_;
  // Frames wait here until the server has agreed to a WebSocket.
  std::string frames_;
  // The beginning of a frame, and the earlier frames of a message that comes in several.
  std::string incoming_;
  std::string fragments_;
  bool open_ = false;
  bool cancelled_ = false;
  bool closed_ = false;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_WEBSOCKET_LINK_H_
