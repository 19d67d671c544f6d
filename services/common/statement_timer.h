// Gives a blocking statement a deadline on our side, which libpqxx has no means for.
#ifndef YEARWORM_SERVICES_COMMON_STATEMENT_TIMER_H_
#define YEARWORM_SERVICES_COMMON_STATEMENT_TIMER_H_

#include <libpq-fe.h>

#include <memory>
#include <mutex>
#include <thread>

#include "absl/time/time.h"

namespace yearworm {

// Watches one connection from a thread of its own. When time runs out, it shuts the connection's
// socket, so that the statement fails at once, and asks the server to cancel the statement.
class StatementTimer {
 public:
  // The thread looks this often, so that Start() never has to wake it.
  static constexpr absl::Duration kShortestLimit = absl::Seconds(1);

  // It keeps no pointer to `connection`.
  explicit StatementTimer(PGconn* connection);
  ~StatementTimer();

  void Start(absl::Duration limit);
  // Returns whether time ran out. The connection is then of no further use.
  bool Stop();

 private:
  void Watch(const std::stop_token& stop);

  // A duplicate, since libpq closes its own when the connection breaks, and the number is reused.
  const int socket_;
  const std::shared_ptr<PGcancel> cancel_request_;
  std::mutex mutex_;
  // These two are guarded by `mutex_`. The deadline is an uptime.
  absl::Duration deadline_ = absl::InfiniteDuration();
  bool ran_out_ = false;
  std::jthread thread_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_STATEMENT_TIMER_H_
