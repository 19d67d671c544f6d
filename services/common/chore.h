// Work that a service does by itself, again and again.
#ifndef YEARWORM_SERVICES_COMMON_CHORE_H_
#define YEARWORM_SERVICES_COMMON_CHORE_H_

#include <functional>
#include <thread>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "services/common/database.h"

namespace yearworm {

// Runs `round` on a thread and a connection of its own for as long as it lives. Each round gives
// how long to rest after it. A connection logs its failures, so a round can leave them to the next.
class Chore {
 public:
  Chore(const DatabaseOptions& database, std::function<absl::Duration(Connection&)> round)
      : thread_([this, database, round = std::move(round)] {
          Connection connection(database);
          while (!stop_.WaitForNotificationWithTimeout(round(connection))) continue;
        }) {}

  // Waits for the round that is under way.
  ~Chore() {
    stop_.Notify();
    thread_.join();
  }

 private:
  absl::Notification stop_;
  std::thread thread_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_CHORE_H_
