#include "services/common/statement_timer.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <functional>

#include "services/common/uptime.h"

namespace yearworm {

StatementTimer::StatementTimer(PGconn* connection)
    : socket_(fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0)),
      cancel_request_(PQgetCancel(connection), PQfreeCancel),
      thread_(std::bind_front(&StatementTimer::Watch, this)) {}

StatementTimer::~StatementTimer() {
  thread_ = {};
  close(socket_);
}

void StatementTimer::Start(absl::Duration limit) {
  const std::lock_guard lock(mutex_);
  deadline_ = Uptime() + limit;
}

bool StatementTimer::Stop() {
  const std::lock_guard lock(mutex_);
  deadline_ = absl::InfiniteDuration();
  return ran_out_;
}

void StatementTimer::Watch(const std::stop_token& stop) {
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  while (Uptime() < deadline_) {
    const absl::Duration pause = std::min(deadline_ - Uptime(), kShortestLimit);
    sleeper.wait_for(lock, stop, absl::ToChronoNanoseconds(pause), [] { return false; });
    if (stop.stop_requested()) return;
  }
  ran_out_ = true;
  // A backend that waits for a standby does not notice that its client has gone. The request is
  // made on yet another thread, since a frozen server never answers it.
  std::thread([request = cancel_request_] {
    char error[256];
    PQcancel(request.get(), error, sizeof error);
  }).detach();
  shutdown(socket_, SHUT_RDWR);
}

}  // namespace yearworm
