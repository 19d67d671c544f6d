#include "services/common/database.h"

#include <libpq-fe.h>
#include <poll.h>

#include <charconv>
#include <chrono>
#include <map>
#include <optional>
#include <pqxx/pqxx>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "api/refusal.h"
#include "services/common/log.h"

#ifdef __SANITIZE_ADDRESS__
// When a connection breaks during a statement, libpqxx 6.4 throws before it has taken ownership of
// libpq's result. That loses 2 KB for each broken connection, out of any caller's reach.
extern "C" const char* __lsan_default_suppressions() { return "leak:PQmakeEmptyPGresult\n"; }
#endif

namespace yearworm {
namespace {

// Without synchronous commit, PostgreSQL confirms writes that a crash can still lose.
constexpr char kSessionSettings[] = R"(
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
  SET jit = off;
  SET idle_in_transaction_session_timeout = '1min';
  SET statement_timeout = )";

// A connection that has rested this long is checked before use, so that the first statement after a
// database restart does not fail on a socket that closed long ago.
constexpr auto kRestBeforeCheck = std::chrono::milliseconds(200);

// Adds time limits that `url` does not set itself: without them, a database that vanishes from the
// network holds a thread for a quarter of an hour.
absl::StatusOr<std::string> ConnectionString(const std::string& url) {
  // libpq's own message would quote the URL, password and all.
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  if (parsed == nullptr) {
    return Refusal(absl::StatusCode::kInvalidArgument, "BAD_DATABASE_URL",
                   "The database URL is not of the form postgresql://USER:PASSWORD@HOST/NAME.");
  }
  std::map<std::string, std::string> settings = {
      {"application_name", "yearworm"}, {"connect_timeout", "3"},     {"keepalives_idle", "5"},
      {"keepalives_interval", "2"},     {"tcp_user_timeout", "8000"},
  };
  for (const PQconninfoOption* option = parsed; option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings[option->keyword] = option->val;
  }
  PQconninfoFree(parsed);
  settings["client_encoding"] = "UTF8";
  std::string text;
  for (const auto& [keyword, value] : settings) {
    absl::StrAppend(&text, keyword, "='",
                    absl::StrReplaceAll(value, {{"\\", "\\\\"}, {"'", "\\'"}}), "' ");
  }
  return text;
}

// Whether an SQLSTATE speaks of the server's condition and not of the statement: a lost connection,
// a deadlock, exhausted resources, a time-out, a standby, or tables that a restore has dropped.
bool IsPassing(absl::string_view state) {
  for (const char* prefix : {"08", "25006", "3F000", "40", "42P01", "53", "55P03", "57", "58"}) {
    if (absl::StartsWith(state, prefix)) return true;
  }
  return state.empty();
}

class Listener : public pqxx::notification_receiver {
 public:
  using pqxx::notification_receiver::notification_receiver;
  void operator()(const std::string& payload, int /*sender*/) override {
    payloads.push_back(payload);
  }
  std::vector<std::string> payloads;
};

void AppendHex(absl::string_view bytes, std::string& text) {
  constexpr char kDigits[] = "0123456789abcdef";
  size_t at = text.size();
  text.resize(at + 2 * bytes.size());
  for (const unsigned char byte : bytes) {
    text[at++] = kDigits[byte >> 4];
    text[at++] = kDigits[byte & 15];
  }
}

}  // namespace

absl::Status DatabaseUnavailable() {
  return WithRetryDelay(Refusal(absl::StatusCode::kUnavailable, "DATABASE_UNAVAILABLE",
                                "The server cannot reach its database. Try again in a moment."),
                        absl::Milliseconds(250));
}

struct Rows::Result {
  pqxx::result rows;
};

int Rows::size() const { return result_ ? static_cast<int>(result_->rows.size()) : 0; }

bool Rows::IsNull(int row, int column) const { return result_->rows[row][column].is_null(); }

absl::string_view Rows::Text(int row, int column) const {
  const pqxx::field field = result_->rows[row][column];
  return {field.c_str(), field.size()};
}

int64_t Rows::Int(int row, int column) const {
  const absl::string_view text = Text(row, column);
  int64_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

bool Rows::Bool(int row, int column) const { return Text(row, column) == "t"; }

std::string Rows::Bytes(int row, int column) const {
  return pqxx::binarystring(result_->rows[row][column]).str();
}

struct Connection::Session {
  explicit Session(const std::string& settings) : connection(settings), quiet(connection) {
    // Left to itself, libpqxx 6 reconnects in silence, and would run the rest of a transaction
    // outside it.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    connection.inhibit_reactivation(true);
#pragma GCC diagnostic pop
  }

  bool ClosedByServer() {
    if (listener || std::chrono::steady_clock::now() - last_use < kRestBeforeCheck) return false;
    pollfd socket{.fd = connection.sock(), .events = POLLIN};
    return poll(&socket, 1, 0) != 0;
  }

  pqxx::connection connection;
  pqxx::quiet_errorhandler quiet;
  std::optional<Listener> listener;
  absl::flat_hash_map<std::string, std::string> prepared_names;
  std::chrono::steady_clock::time_point last_use;
};

Connection::Connection(DatabaseOptions options) : options_(std::move(options)) {}

Connection::~Connection() = default;

absl::Status Connection::Use(const std::function<void(Session&)>& action) {
  if (!in_transaction_ && session_ && session_->ClosedByServer()) session_.reset();
  if (in_transaction_ && !session_) return DatabaseUnavailable();
  std::string cause;
  try {
    if (!session_) {
      ASSIGN_OR_RETURN(const std::string settings, ConnectionString(options_.url));
      session_ = std::make_unique<Session>(settings);
      if (!options_.pooled) {
        pqxx::nontransaction(session_->connection)
            .exec(absl::StrCat(kSessionSettings,
                               absl::ToInt64Milliseconds(options_.statement_timeout), "; ",
                               options_.session_settings));
      }
    }
    action(*session_);
    session_->last_use = std::chrono::steady_clock::now();
    return absl::OkStatus();
  } catch (const pqxx::sql_error& error) {
    // The error's text can quote a row, so only its code is logged.
    if (error.sqlstate() == "23505") {
      return Refusal(absl::StatusCode::kAlreadyExists, "DUPLICATE_KEY", "That exists already.");
    }
    if (!IsPassing(error.sqlstate())) {
      LogError("the database refused a statement",
               {{"sqlstate", error.sqlstate()}, {"statement", error.query().substr(0, 200)}});
      return Refusal(absl::StatusCode::kInternal, "DATABASE_ERROR",
                     absl::StrCat("The database refused a statement (", error.sqlstate(), ")."));
    }
    cause = "SQLSTATE " + error.sqlstate();
  } catch (const std::exception& error) {
    cause = error.what();
  }
  session_.reset();
  // Every statement fails during an outage, and a line a second says enough.
  if (const auto now = std::chrono::steady_clock::now();
      now - last_warning_ > std::chrono::seconds(1)) {
    last_warning_ = now;
    LogWarning("the database is unavailable", {{"cause", cause.substr(0, cause.find('\n'))}});
  }
  return DatabaseUnavailable();
}

absl::StatusOr<Rows> Connection::Query(const char* sql,
                                       const std::vector<std::string>& parameters) {
  Rows rows;
  RETURN_IF_ERROR(Use([&](Session& session) {
    // A statement on its own commits in the same round trip; InTransaction() sends its own BEGIN.
    pqxx::nontransaction statement(session.connection);
    const auto values = pqxx::prepare::make_dynamic_params(parameters);
    auto result = std::make_shared<Rows::Result>();
    if (options_.pooled) {
      result->rows = statement.exec_params(sql, values);
    } else {
      std::string& name = session.prepared_names[sql];
      if (name.empty()) {
        name = absl::StrCat("statement_", session.prepared_names.size());
        session.connection.prepare(name, sql);
      }
      result->rows = statement.exec_prepared(name, values);
    }
    rows.result_ = std::move(result);
  }));
  return rows;
}

absl::Status Connection::RunScript(const std::string& sql) {
  return Use([&](Session& session) { pqxx::nontransaction(session.connection).exec(sql); });
}

absl::Status Connection::InTransaction(const std::function<absl::Status()>& body) {
  RETURN_IF_ERROR(RunScript("BEGIN"));
  in_transaction_ = true;
  absl::Status status = body();
  // After a failure that `body` ignored, COMMIT would roll back and report success. SELECT fails.
  if (status.ok()) status = RunScript("SELECT; COMMIT");
  if (!status.ok() && session_ && !RunScript("ROLLBACK").ok()) session_.reset();
  in_transaction_ = false;
  return status;
}

absl::StatusOr<std::vector<std::string>> Connection::AwaitNotifications(const std::string& channel,
                                                                        absl::Duration timeout) {
  std::vector<std::string> payloads;
  RETURN_IF_ERROR(Use([&](Session& session) {
    if (!session.listener) session.listener.emplace(session.connection, channel);
    const timeval wait = absl::ToTimeval(timeout);
    session.connection.await_notification(wait.tv_sec, wait.tv_usec);
    if (!session.connection.is_open()) throw pqxx::broken_connection();
    payloads.swap(session.listener->payloads);
  }));
  return payloads;
}

std::string BytesParameter(absl::string_view bytes) {
  std::string text = "\\x";
  AppendHex(bytes, text);
  return text;
}

void ArrayParameter::Separate() {
  if (text_.size() > 1) text_ += ',';
}

void ArrayParameter::AddInt(int64_t value) {
  Separate();
  absl::StrAppend(&text_, value);
}

void ArrayParameter::AddText(absl::string_view text) {
  Separate();
  text_ += '"';
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') text_ += '\\';
    text_ += letter;
  }
  text_ += '"';
}

void ArrayParameter::AddBytes(absl::string_view bytes) {
  Separate();
  text_ += R"(\\x)";
  AppendHex(bytes, text_);
}

void ArrayParameter::AddNull() {
  Separate();
  text_ += "NULL";
}

std::string ArrayParameter::Finish() && {
  text_ += '}';
  return std::move(text_);
}

}  // namespace yearworm
