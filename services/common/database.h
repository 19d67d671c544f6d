// PostgreSQL connections. Only database.cc knows libpqxx, whose API differs between versions.
#ifndef YEARWORM_SERVICES_COMMON_DATABASE_H_
#define YEARWORM_SERVICES_COMMON_DATABASE_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace yearworm {

struct DatabaseOptions {
  // A libpq URL or keyword string. It may hold a password, so it is never logged.
  std::string url;
  // Whether `url` leads to a pooler in transaction mode, where nothing may rest on the session:
  // statements are then not prepared, and their time limit has to be set on the database role.
  bool pooled = false;
  absl::Duration statement_timeout = absl::Seconds(5);
  // Further SET statements for each new session, unless `pooled`.
  std::string session_settings;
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
  std::string Bytes(int row, int column) const;

 private:
  friend class Connection;
  struct Result;
  std::shared_ptr<const Result> result_;
};

// One connection, for one thread at a time. It connects when first used, and again after a failure,
// but never in the middle of a transaction.
//
// Failures are refusals that quote no data: DATABASE_UNAVAILABLE (UNAVAILABLE) where a retry may
// help, and then the statement may or may not have been committed; DUPLICATE_KEY (ALREADY_EXISTS);
// and DATABASE_ERROR (INTERNAL) for the rest.
class Connection {
 public:
  explicit Connection(DatabaseOptions options);
  ~Connection();

  // Runs one statement with $1, $2... as text, and commits it unless in a transaction. `sql` is
  // prepared once and remembered, so it must be a constant.
  absl::StatusOr<Rows> Query(const char* sql, const std::vector<std::string>& parameters = {});

  // Runs any number of statements, without parameters.
  absl::Status RunScript(const std::string& sql);

  // Commits what `body` did if it returns OK, and rolls it back otherwise.
  absl::Status InTransaction(const std::function<absl::Status()>& body);

  // Waits up to `timeout` for notifications on `channel`, and returns their payloads. Listens from
  // the first call on; a failure means that some may have been missed.
  absl::StatusOr<std::vector<std::string>> AwaitNotifications(const std::string& channel,
                                                              absl::Duration timeout);

 private:
  struct Session;
  absl::Status Use(const std::function<void(Session&)>& action);

  DatabaseOptions options_;
  std::unique_ptr<Session> session_;
  bool in_transaction_ = false;
  std::chrono::steady_clock::time_point last_warning_;
};

// The refusal DATABASE_UNAVAILABLE, with a retry delay.
absl::Status DatabaseUnavailable();

// A bytea parameter.
std::string BytesParameter(absl::string_view bytes);

// Builds an array parameter, such as $1::text[], so that one statement can take many rows.
class ArrayParameter {
 public:
  void AddInt(int64_t value);
  void AddText(absl::string_view text);
  void AddBytes(absl::string_view bytes);
  void AddNull();
  std::string Finish() &&;

 private:
  void Separate();
  std::string text_ = "{";
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_DATABASE_H_
