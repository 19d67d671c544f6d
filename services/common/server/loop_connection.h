// A connection to PostgreSQL whose statements run on the event loop. It uses libpq directly, since
// libpqxx cannot send a prepared statement without waiting for it.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_LOOP_CONNECTION_H_
#define YEARWORM_SERVICES_COMMON_SERVER_LOOP_CONNECTION_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "services/common/database.h"
#include "services/common/server/event_loop.h"

namespace yearworm {

// It has the time limits and the failures of Connection. Only connecting blocks, on a thread of its
// own. For the event loop only. Destroy it once that has stopped.
class LoopConnection {
 public:
  // The first column of each row, in PostgreSQL's binary form. Valid during the callback.
  using Column = std::vector<absl::string_view>;
  using Done = std::function<void(const absl::StatusOr<Column>&)>;

  LoopConnection(EventLoop& loop, const DatabaseOptions& options);
  ~LoopConnection();

  // As Connection::Query(). `done` runs later, and the next statement may begin in it.
  void Query(std::string sql, std::vector<Parameter> parameters, Done done);

 private:
  struct State;
  const std::unique_ptr<State> state_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_LOOP_CONNECTION_H_
