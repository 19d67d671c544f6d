// Connections to PostgreSQL, through libpqxx.
#ifndef YEARWORM_SERVICES_COMMON_DATABASE_H_
#define YEARWORM_SERVICES_COMMON_DATABASE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "services/common/server_refusals.h"
#include "services/common/sql_parameters.h"

using PGconn = struct pg_conn;

namespace pqxx {
class result;
}  // namespace pqxx

// An SQL expression that makes a statement wait until all that it has read is durable. Add it as
// the last column of any SELECT whose rows someone will hear of.
//
// A commit normally stays invisible until the synchronous standby (the second server, which must
// have a copy of every commit) has confirmed it. But if that wait is cancelled, its backend is
// ended or the primary restarts, the rows show at once, and a failover can still lose them. This
// expression writes an empty note to PostgreSQL's write-ahead log, so the statement's own commit
// waits for the standby, which then has everything before it as well. It writes nothing if the
// statement returns no row, or if no synchronous standby is configured.
#define YEARWORM_VOUCH                                     \
  "(SELECT pg_logical_emit_message(true, 'yearworm', '') " \
  "WHERE current_setting('synchronous_standby_names') <> '')"

namespace yearworm {

// What the connections of one service and its DatabaseProbe tell each other.
struct DatabaseSignals {
  // A write was refused because the database is read-only or its disk is full.
  std::atomic<bool> write_refused = false;
  // The standby confirms nothing, so statements fail at once and do not queue up behind it.
  std::atomic<bool> standby_missing = false;
};

struct DatabaseOptions {
  // A libpq URL or keyword string. It may hold a password, so it is never logged.
  std::string url;
  // Whether `url` leads to a pooler in transaction mode, where nothing may rest on the session:
  // statements are then not prepared, and session settings are left to the database role.
  bool pooled = false;
  absl::Duration statement_timeout = absl::Seconds(5);
  // Further SET statements for each new session, unless `pooled`.
  std::string session_settings;
  // Copies of these options share it.
  std::shared_ptr<DatabaseSignals> signals = std::make_shared<DatabaseSignals>();
};

// The result of a statement, by row and column. Cheap to copy.
class Rows {
 public:
  int size() const;
  bool empty() const { return size() == 0; }
  bool IsNull(int row, int column) const;
  // Valid as long as this object.
  absl::string_view Text(int row, int column) const;
  int64_t Int(int row, int column) const;
  bool Bool(int row, int column) const;
  // For a bytea. Empty if it is null.
  std::string Bytes(int row, int column) const;

 private:
  friend class Connection;
  std::shared_ptr<const pqxx::result> result_;
};

// Why a connection last gave DATABASE_UNAVAILABLE.
enum class Outage { kOther, kUnconfirmed, kReadOnly, kDiskFull };

// One connection, for one thread at a time. It connects when first used, and again after a failure,
// but never to a standby.
//
// Each call is one transaction, in one round trip. So a replica that freezes holds no lock, and
// nobody waits for it. A change that needs several steps reads first, and then writes in one
// statement, on the condition that what it read still holds.
//
// Failures are refusals that quote no data: DATABASE_UNAVAILABLE (UNAVAILABLE) where a retry may
// help, and then the statement may or may not have been committed; DUPLICATE_KEY (ALREADY_EXISTS);
// and DATABASE_ERROR (INTERNAL) for the rest. A commit succeeds only if the synchronous standby, if
// there is one, has confirmed it. A statement that takes a second longer than its time limit is
// cancelled from this side, since PostgreSQL's own limit does not cover the wait for a standby.
class Connection {
 public:
  explicit Connection(DatabaseOptions options);
  ~Connection();

  // Runs one statement with $1, $2..., and commits it. `sql` is
  // prepared once and remembered, so it must hold no data.
  absl::StatusOr<Rows> Query(const char* sql, const std::vector<Parameter>& parameters = {});

  // Runs any number of statements, without parameters. It fails if they leave a transaction open.
  // `timeout` replaces the options' own on this side only.
  absl::Status RunScript(const std::string& sql, std::optional<absl::Duration> timeout = {});

  // Waits up to `timeout` for notifications on `channels`, and returns their payloads. Listens from
  // the first call on; a failure means that some may have been missed.
  absl::StatusOr<std::vector<std::string>> AwaitNotifications(
      const std::vector<std::string>& channels, absl::Duration timeout);

  // Makes the next statement begin a new session.
  void Close();

  Outage last_outage() const { return last_outage_; }

 private:
  friend class LoopConnection;
  class Session;
  absl::Status Connect();
  // Runs `action`, which uses the session, within `timeout`. Turns its exceptions into refusals.
  absl::Status Attempt(absl::string_view sql, absl::Duration timeout,
                       absl::FunctionRef<void()> action);
  // The parts of that, for LoopConnection. The first gives null if Connect() has to come first, and
  // otherwise starts the time limit. `failure` is the message of an error, and `state` its
  // SQLSTATE.
  PGconn* BeginStatement();
  absl::Status EndStatement(absl::string_view sql, absl::string_view state,
                            const std::optional<std::string>& failure);
  absl::Status Interpret(absl::string_view state, absl::string_view message, absl::string_view sql);
  absl::Status Unavailable(Outage outage, absl::string_view cause);

  DatabaseOptions options_;
  std::unique_ptr<Session> session_;
  Outage last_outage_ = Outage::kOther;
  absl::Duration last_warning_ = -absl::InfiniteDuration();
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_DATABASE_H_
