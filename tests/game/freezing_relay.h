// A relay to PostgreSQL that can stop dead, as a frozen replica's end of its connections does.
#ifndef YEARWORM_TESTS_GAME_FREEZING_RELAY_H_
#define YEARWORM_TESTS_GAME_FREEZING_RELAY_H_

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace yearworm {

// Thread-safe. Both ports are on loopback.
class FreezingRelay {
 public:
  explicit FreezingRelay(int server_port) : server_port_(server_port) {
    sockaddr_in address = Loopback(0);
    socklen_t size = sizeof address;
    if (bind(sockets_[0].fd, AsAny(address), size) != 0 || listen(sockets_[0].fd, SOMAXCONN) != 0 ||
        getsockname(sockets_[0].fd, AsAny(address), &size) != 0) {
      std::abort();
    }
    port_ = ntohs(address.sin_port);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      while (!stop.stop_requested()) Relay();
      for (const pollfd& socket : sockets_) close(socket.fd);
    });
  }

  int port() const { return port_; }

  // Passes on that many more of the clients' messages. Then it calls `frozen`, on its own thread,
  // and passes on nothing in either direction.
  void FreezeAfter(int messages, std::function<void()> frozen) {
    const std::lock_guard lock(mutex_);
    messages_left_ = messages;
    frozen_ = std::move(frozen);
  }
  void Thaw() { FreezeAfter(-1, nullptr); }

 private:
  static sockaddr_in Loopback(int port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }
  static sockaddr* AsAny(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

  void Relay() {
    poll(sockets_.data(), sockets_.size(), /*timeout=*/5);
    const std::lock_guard lock(mutex_);
    if (sockets_[0].revents != 0) {
      sockets_.push_back({.fd = accept(sockets_[0].fd, nullptr, nullptr), .events = POLLIN});
      sockets_.push_back({.fd = socket(AF_INET, SOCK_STREAM, 0), .events = POLLIN});
      sockaddr_in server = Loopback(server_port_);
      if (connect(sockets_.back().fd, AsAny(server), sizeof server) != 0) std::abort();
    }
    for (size_t from = 1; from < sockets_.size() && messages_left_ != 0; ++from) {
      if (sockets_[from].revents == 0) continue;
      const bool from_client = from % 2 == 1;
      pollfd& to = sockets_[from_client ? from + 1 : from - 1];
      const ssize_t count = read(sockets_[from].fd, buffer_.data(), buffer_.size());
      if (count <= 0 || send(to.fd, buffer_.data(), count, MSG_NOSIGNAL) != count) {
        for (pollfd* end : {&sockets_[from], &to}) close(std::exchange(*end, {.fd = -1}).fd);
      } else if (from_client && messages_left_ > 0 && --messages_left_ == 0) {
        frozen_();
      }
    }
  }

  const int server_port_;
  int port_ = 0;
  // The listener, and then each client and its server.
  std::vector<pollfd> sockets_{{.fd = socket(AF_INET, SOCK_STREAM, 0), .events = POLLIN}};
  std::array<char, 1 << 16> buffer_{};
  std::mutex mutex_;
  int messages_left_ = -1;
  std::function<void()> frozen_;
  std::jthread thread_;
};

}  // namespace yearworm

#endif  // YEARWORM_TESTS_GAME_FREEZING_RELAY_H_
