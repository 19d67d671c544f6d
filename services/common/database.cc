#include "services/common/database.h"

#include <poll.h>

#include <charconv>
#include <list>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/common/log.h"
#include "services/common/pqxx_versions.h"
#include "services/common/statement_timer.h"
#include "services/common/uptime.h"

#if defined(__SANITIZE_ADDRESS__) && PQXX_VERSION_MAJOR == 6
// When a connection breaks during a statement, libpqxx 6 throws before it has taken ownership of
// libpq's result. That loses 2 KB for each broken connection, out of any caller's reach.
extern "C" const char* __lsan_default_suppressions() { return "leak:PQmakeEmptyPGresult\n"; }
#endif

namespace yearworm {
namespace {

// Without synchronous commit, PostgreSQL confirms writes that a crash can still lose. Without
// warnings, it would not say that a commit has stopped waiting for the standby.
constexpr char kSessionSettings[] = R"(
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
  SET client_min_messages = warning;
  SET jit = off;
  SET statement_timeout = )";

// A connection that has rested this long is checked before use, so that the first statement after a
// database restart does not fail on a socket that closed long ago.
constexpr absl::Duration kRestBeforeCheck = absl::Milliseconds(200);
// A session keeps the read-only setting that it began with, so one that is refused a write is
// replaced. This keeps that from happening for every write.
constexpr absl::Duration kShortestReadOnlySession = absl::Seconds(2);
// Lets PostgreSQL's own time limit come first, which keeps the session.
constexpr absl::Duration kGrace = StatementTimer::kShortestLimit;
constexpr absl::Duration kLongestSetUp = absl::Seconds(5);

// Whether an SQLSTATE speaks of the server's condition and not of the statement: a lost connection,
// a deadlock, exhausted resources, a time-out, or tables that a restore has dropped.
bool IsTransient(absl::string_view state) {
  for (const char* prefix : {"08", "3F000", "40", "42P01", "53", "55P03", "57", "58"}) {
    if (absl::StartsWith(state, prefix)) return true;
  }
  return state.empty();
}

using OpenedConnection = std::unique_ptr<PGconn, decltype(&PQfinish)>;

// libpq opens the connection, since libpqxx 6 and 7 cannot lay a URL over default settings.
OpenedConnection OpenConnection(const std::string& url) {
  // The URL overrides what stands before it. Without the time limits, a database that vanishes
  // from the network holds a thread for a quarter of an hour.
  const std::pair<const char*, const char*> settings[] = {{"application_name", "yearworm"},
                                                          {"connect_timeout", "3"},
                                                          {"keepalives_idle", "5"},
                                                          {"keepalives_interval", "2"},
                                                          {"tcp_user_timeout", "8000"},
                                                          {"target_session_attrs", "primary"},
                                                          {"dbname", url.c_str()},
                                                          {"client_encoding", "UTF8"},
                                                          {nullptr, nullptr}};
  std::vector<const char*> keywords, values;
  for (const auto& [keyword, value] : settings) {
    keywords.push_back(keyword);
    values.push_back(value);
  }
  return {PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1), PQfinish};
}

// The warning's text is translated and it has no code of its own, so its origin is what tells.
void NoteUnconfirmedCommit(void* unconfirmed, const PGresult* notice) {
  const char* origin = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
  if (absl::NullSafeStringView(origin) == "SyncRepWaitForLSN")
    *static_cast<bool*>(unconfirmed) = true;
}

class ChannelListener : public pqxx::notification_receiver {
 public:
  ChannelListener(PqxxConnection& connection, const std::string& channel,
                  std::vector<std::string>& payloads)
      : notification_receiver(connection, channel), payloads_(payloads) {}
  void operator()(const std::string& payload, int /*sender*/) override {
    payloads_.push_back(payload);
  }

 private:
  std::vector<std::string>& payloads_;
};

}  // namespace

int Rows::size() const { return static_cast<int>(result_->size()); }

bool Rows::IsNull(int row, int column) const { return (*result_)[row][column].is_null(); }

absl::string_view Rows::Text(int row, int column) const {
  const auto field = (*result_)[row][column];
  return {field.c_str(), field.size()};
}

int64_t Rows::Int(int row, int column) const {
  const absl::string_view text = Text(row, column);
  int64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

bool Rows::Bool(int row, int column) const { return Text(row, column) == "t"; }

std::string Rows::Bytes(int row, int column) const {
  size_t size = 0;
  const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
      PQunescapeBytea(reinterpret_cast<const unsigned char*>(Text(row, column).data()), &size),
      PQfreemem);
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

// A connection to the server for as long as it lasts.
class Connection::Session {
 public:
  explicit Session(PGconn* opened) : raw(opened), timer(opened), connection(TakeOver(opened)) {
    PQsetNoticeReceiver(opened, NoteUnconfirmedCommit, &unconfirmed);
  }
  // Closed first, or the listeners would say goodbye to a server that may never answer.
  ~Session() { connection.close(); }

  // Outside a transaction, it commits in the same round trip.
  void RunScript(const std::string& sql) { pqxx::nontransaction(connection).exec(sql); }

  const std::string& Prepare(const char* sql) {
    if (const auto known = prepared_names_.find(sql); known != prepared_names_.end()) {
      return known->second;
    }
    const std::string name = absl::StrCat("statement_", prepared_names_.size());
    connection.prepare(name, sql);
    return prepared_names_[sql] = name;
  }

  bool ClosedByServer() const {
    if (!listeners.empty() || Uptime() - last_use < kRestBeforeCheck) return false;
    pollfd socket{.fd = connection.sock(), .events = POLLIN};
    return poll(&socket, 1, 0) != 0;
  }

  // The server has warned that the last commit stopped waiting for the standby.
  bool unconfirmed = false;
  PGconn* const raw;
  StatementTimer timer;
  PqxxConnection connection;
  const absl::Duration start = Uptime();
  absl::Duration last_use;
  std::vector<std::string> payloads;
  std::list<ChannelListener> listeners;

 private:
  absl::flat_hash_map<std::string, std::string> prepared_names_;
};

Connection::Connection(DatabaseOptions options) : options_(std::move(options)) {}

Connection::~Connection() = default;

void Connection::Close() { session_.reset(); }

absl::Status Connection::Connect() {
  if (options_.signals->standby_missing) return DatabaseUnavailable();
  if (session_ && session_->ClosedByServer()) Close();
  if (session_) return absl::OkStatus();

  // libpq's own message would quote the URL, password and all.
  PQconninfoOption* parsed = PQconninfoParse(options_.url.c_str(), nullptr);
  if (parsed == nullptr) {
    return Refusal(REASON_BAD_DATABASE_URL,
                   "The database URL is not of the form postgresql://USER:PASSWORD@HOST/NAME.");
  }
  PQconninfoFree(parsed);
  OpenedConnection opened = OpenConnection(options_.url);
  if (PQstatus(opened.get()) != CONNECTION_OK) {
    return Unavailable(Outage::kOther, PQerrorMessage(opened.get()));
  }
  session_ = std::make_unique<Session>(opened.release());
  if (options_.pooled) return absl::OkStatus();
  const std::string settings =
      absl::StrCat(kSessionSettings, absl::ToInt64Milliseconds(options_.statement_timeout), "; ",
                   options_.session_settings);
  absl::Status status = Attempt(settings, kLongestSetUp, [&] { session_->RunScript(settings); });
  if (!status.ok()) Close();
  return status;
}

absl::Status Connection::Attempt(absl::string_view sql, absl::Duration timeout,
                                 absl::FunctionRef<void()> action) {
  std::string state;
  std::optional<std::string> failure;
  session_->timer.Start(timeout + kGrace);
  try {
    action();
  } catch (const pqxx::sql_error& error) {
    state = error.sqlstate();
    failure = error.what();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  absl::Status status = EndStatement(sql, state, failure);
  if (session_ && session_->connection.is_open() &&
      PQtransactionStatus(session_->raw) != PQTRANS_IDLE) {
    Close();
    if (status.ok()) status = absl::InternalError("A script has left its transaction open.");
  }
  return status;
}

PGconn* Connection::BeginStatement() {
  if (!session_ || options_.signals->standby_missing || session_->ClosedByServer()) return nullptr;
  session_->timer.Start(options_.statement_timeout + kGrace);
  return session_->raw;
}

absl::Status Connection::EndStatement(absl::string_view sql, absl::string_view state,
                                      const std::optional<std::string>& failure) {
  session_->last_use = Uptime();
  if (session_->timer.Stop()) {
    Close();
    return Unavailable(Outage::kUnconfirmed, "a statement got no answer in time");
  }
  if (std::exchange(session_->unconfirmed, false)) {
    return Unavailable(Outage::kUnconfirmed, "a commit stopped waiting for the standby");
  }
  // The lines after the first can quote a row.
  return failure ? Interpret(state, failure->substr(0, failure->find('\n')), sql)
                 : absl::OkStatus();
}

absl::Status Connection::Interpret(absl::string_view state, absl::string_view message,
                                   absl::string_view sql) {
  if (state == "23505") {
    return Refusal(REASON_DUPLICATE_KEY, "That exists already.");
  }
  if (state == "25006" || state == "53100") {
    options_.signals->write_refused = true;
    if (state == "53100") return Unavailable(Outage::kDiskFull, message);
    if (Uptime() - session_->start > kShortestReadOnlySession) Close();
    return Unavailable(Outage::kReadOnly, message);
  }
  if (IsTransient(state)) {
    Close();
    return Unavailable(Outage::kOther,
                       state.empty() ? message : absl::StrCat(message, " (SQLSTATE ", state, ")"));
  }
  // The text of any other error can quote a row, so only its code is logged.
  LogError("the database refused a statement",
           {{"sqlstate", state}, {"statement", sql.substr(0, 200)}});
  return Refusal(REASON_DATABASE_ERROR,
                 absl::StrCat("The database refused a statement (", state, ")."));
}

absl::Status Connection::Unavailable(Outage outage, absl::string_view cause) {
  last_outage_ = outage;
  // Every statement fails during an outage, and a line a second says enough.
  if (const absl::Duration now = Uptime(); now - last_warning_ > absl::Seconds(1)) {
    last_warning_ = now;
    LogWarning("the database is unavailable", {{"cause", absl::StripAsciiWhitespace(cause)}});
  }
  if (session_ && !session_->connection.is_open()) Close();
  return DatabaseUnavailable();
}

absl::StatusOr<Rows> Connection::Query(const char* sql, const std::vector<Parameter>& parameters) {
  RETURN_IF_ERROR(Connect());
  Rows rows;
  RETURN_IF_ERROR(Attempt(sql, options_.statement_timeout, [&] {
    const auto values = PqxxParameters(parameters);
    pqxx::nontransaction statement(session_->connection);
    rows.result_ = std::make_shared<pqxx::result>(
        options_.pooled ? statement.exec_params(sql, values)
                        : statement.exec_prepared(session_->Prepare(sql), values));
  }));
  return rows;
}

absl::Status Connection::RunScript(const std::string& sql, std::optional<absl::Duration> timeout) {
  RETURN_IF_ERROR(Connect());
  return Attempt(sql, timeout.value_or(options_.statement_timeout),
                 [&] { session_->RunScript(sql); });
}

absl::StatusOr<std::vector<std::string>> Connection::AwaitNotifications(
    const std::vector<std::string>& channels, absl::Duration timeout) {
  RETURN_IF_ERROR(Connect());
  RETURN_IF_ERROR(Attempt("LISTEN", timeout + options_.statement_timeout, [&] {
    for (size_t i = session_->listeners.size(); i < channels.size(); ++i) {
      session_->listeners.emplace_back(session_->connection, channels[i], session_->payloads);
    }
    const timeval wait = absl::ToTimeval(session_->payloads.empty() ? timeout : absl::Duration());
    session_->connection.await_notification(wait.tv_sec, wait.tv_usec);
  }));
  if (!session_->connection.is_open()) return Unavailable(Outage::kOther, "the connection closed");
  return std::exchange(session_->payloads, {});
}

}  // namespace yearworm
