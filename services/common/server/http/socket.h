// One accepted connection, with or without TLS, as a stream that Beast can use.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_SOCKET_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_SOCKET_H_

// clang-format off: Boost 1.74 uses <utility> without including it.
#include <utility>
// clang-format on

#include <algorithm>
#include <boost/asio/buffer.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/buffers_prefix.hpp>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/fair_pool.h"

namespace yearworm::http {

using TcpSocket =
    boost::asio::basic_stream_socket<boost::asio::ip::tcp, boost::asio::io_context::executor_type>;

// A certificate, and a thread for the handshakes, each of which takes about a millisecond.
struct TlsSetup;

// Beast's templates are slow to compile, so this hides TLS behind one type, and they are compiled
// once. Owned by a shared_ptr. For the event loop only. After Close(), any thread may destroy
// it.
class Socket : public std::enable_shared_from_this<Socket> {
 public:
  using executor_type = TcpSocket::executor_type;
  using Done = std::function<void(boost::system::error_code, size_t)>;

  // `tls` may be null. Both leases are on the account of the client's address: one for the
  // connection's place, and one for its unsent bytes.
  Socket(TcpSocket tcp, TlsSetup* tls, FairPool::Lease place, FairPool::Lease unsent);
  ~Socket();

  // Does TLS's handshake, if there is one. `ready` does not run if that fails.
  void Start(std::function<void()> ready);

  // These have the names that Asio expects of a stream.
  executor_type get_executor() { return tcp_.get_executor(); }
  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return tcp_.async_read_some(buffers, std::forward<Handler>(handler));
    const auto end = boost::asio::buffer_sequence_end(buffers);
    boost::asio::mutable_buffer first;
    for (auto next = boost::asio::buffer_sequence_begin(buffers); next != end && first.size() == 0;
         ++next) {
      first = *next;
    }
    ReadOverTls(first, Copyable(std::forward<Handler>(handler)));
  }
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    const size_t size = std::min(boost::asio::buffer_size(buffers), kLargestWrite);
    Queue(boost::beast::buffers_prefix(size, buffers), size);
    Flush();
    WhenSent([size, done = Copyable(std::forward<Handler>(handler))](
                 boost::system::error_code error) { done(error, size); });
  }
  // Never blocks or fails: it takes all the bytes, and sends later what the connection has no room
  // for. So each write goes out whole and in order, even beside one of async_write_some().
  //
  // A small write goes out after the loop's current task. All the updates of a commit are then made
  // first and sent together, which keeps each kind of work in the processor's caches.
  template <typename Buffers>
  size_t write_some(const Buffers& buffers, boost::system::error_code& error) {
    error = {};
    const size_t size = boost::asio::buffer_size(buffers);
    if (queued_.empty()) FlushSoon();
    Queue(buffers, size);
    if (queued_.size() > kFreeBytes) Flush();
    return size;
  }
  // Beast wants to see these three before it uses write_some(), and never calls them.
  template <typename Buffers>
  size_t write_some(const Buffers& buffers);
  template <typename Buffers>
  size_t read_some(const Buffers& buffers);
  template <typename Buffers>
  size_t read_some(const Buffers& buffers, boost::system::error_code& error);

  // Whether some bytes of a write wait for room on the connection.
  bool sending() const { return !sending_.empty(); }
  // Runs `done`, later, when they all have been, or when the connection has failed.
  void WhenSent(std::function<void(boost::system::error_code)> done);

  // Sets the time after which the connection is closed, or with an infinite one takes that back. A
  // write that makes no progress has a limit of its own.
  void CloseAfter(absl::Duration delay);
  bool IsOverdue(absl::Duration uptime) const;
  // An idle connection is between requests, so a drain may close it.
  bool idle() const { return idle_; }
  void set_idle(bool idle) { idle_ = idle; }

  // Counts `bytes` as waiting to be sent, until the next call. If the client's address has too many
  // waiting already, it closes the connection and gives false.
  [[nodiscard]] bool Hold(size_t bytes);

  void StopSending();
  // Does nothing the second time. The function given to WhenClosed() runs soon after.
  void Close();
  bool closed() const { return closed_; }
  void WhenClosed(std::function<void()> closed) { on_closed_ = std::move(closed); }

 private:
  struct Tls;
  static constexpr size_t kLargestWrite = size_t{64} << 10;
  // So much may wait unsent. It is covered by a connection's place, and never refused.
  static constexpr size_t kFreeBytes = size_t{16} << 10;

  template <typename Handler>
  static Done Copyable(Handler&& handler) {
    return [held = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               boost::system::error_code error, size_t bytes) { (*held)(error, bytes); };
  }
  void ReadOverTls(boost::asio::mutable_buffer buffer, Done done);
  template <typename Buffers>
  void Queue(const Buffers& buffers, size_t size) {
    queued_.resize(queued_.size() + size);
    boost::asio::buffer_copy(boost::asio::buffer(queued_.data() + queued_.size() - size, size),
                             buffers);
  }
  void FlushSoon();
  void Flush();
  void OnSent(boost::system::error_code error, size_t count);

  TcpSocket tcp_;
  std::unique_ptr<Tls> tls_;
  FairPool::Lease place_;
  FairPool::Lease unsent_;
  // The bytes that wait for room on the connection, and those that have been written since.
  std::string sending_;
  std::string queued_;
  std::vector<std::function<void(boost::system::error_code)>> when_sent_;
  absl::Duration deadline_ = absl::InfiniteDuration();
  absl::Duration write_deadline_ = absl::InfiniteDuration();
  bool idle_ = true;
  // The other thread has the socket.
  bool shaking_hands_ = false;
  bool closed_ = false;
  std::function<void()> on_closed_;
};

// Reads the certificate and its key, from PEM files. Fails with a sentence for the operator.
absl::StatusOr<std::shared_ptr<TlsSetup>> LoadTls(const std::string& cert_file,
                                                  const std::string& key_file);

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_SOCKET_H_
