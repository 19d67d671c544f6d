#include "services/common/database.h"

#include <libpq-fe.h>
#include <poll.h>

#include <charconv>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "services/common/log.h"

namespace yearworm {
namespace {

using std::chrono::steady_clock;

// Without synchronous commit, PostgreSQL confirms writes that a crash can still lose. Without
// warnings, it would not say that a commit has stopped waiting for the standby.
constexpr char kSessionSettings[] = R"(
  SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
  SET client_min_messages = warning;
  SET jit = off;
  SET idle_in_transaction_session_timeout = '1min';
  SET statement_timeout = )";

// A connection that has rested this long is checked before use, so that the first statement after a
// database restart does not fail on a socket that closed long ago.
constexpr auto kRestBeforeCheck = std::chrono::milliseconds(200);
// A session keeps the read-only setting that it began with, so one that is refused a write is
// replaced. This keeps that from happening for every write.
constexpr auto kShortestReadOnlySession = std::chrono::seconds(2);
// Lets PostgreSQL's own time limit come first, which keeps the session.
constexpr absl::Duration kGrace = absl::Seconds(1);
constexpr absl::Duration kLongestCommit = absl::Seconds(5);

absl::string_view Field(const PGresult* result, int field) {
  const char* text = PQresultErrorField(result, field);
  return text == nullptr ? "" : text;
}

// Whether an SQLSTATE speaks of the server's condition and not of the statement: a lost connection,
// a deadlock, exhausted resources, a time-out, or tables that a restore has dropped.
bool IsTransient(absl::string_view state) {
  for (const char* prefix : {"08", "3F000", "40", "42P01", "53", "55P03", "57", "58"}) {
    if (absl::StartsWith(state, prefix)) return true;
  }
  return state.empty();
}

}  // namespace

int Rows::size() const { return PQntuples(result_.get()); }

bool Rows::IsNull(int row, int column) const {
  return PQgetisnull(result_.get(), row, column) != 0;
}

absl::string_view Rows::Text(int row, int column) const {
  return {PQgetvalue(result_.get(), row, column),
          static_cast<size_t>(PQgetlength(result_.get(), row, column))};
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
      PQunescapeBytea(reinterpret_cast<unsigned char*>(PQgetvalue(result_.get(), row, column)),
                      &size),
      PQfreemem);
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

// A connection to the server for as long as it lasts.
class Connection::Session {
 public:
  explicit Session(const std::string& url) {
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
    handle = PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/1);
    PQsetnonblocking(handle, 1);
    PQsetNoticeReceiver(handle, OnNotice, this);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { PQfinish(handle); }

  bool broken() const { return PQstatus(handle) != CONNECTION_OK; }

  // Waits until the socket is ready for `events`, and reads what has come. False if time ran out.
  bool Poll(int16_t events, absl::Duration timeout) {
    pollfd socket{.fd = PQsocket(handle), .events = events};
    const int64_t millis = absl::ToInt64Milliseconds(
        std::clamp(absl::Ceil(timeout, absl::Milliseconds(1)), absl::Duration(), absl::Hours(24)));
    if (poll(&socket, 1, static_cast<int>(millis)) == 0) return false;
    PQconsumeInput(handle);
    return true;
  }

  // A backend that waits for a standby does not notice that its client has gone. The request is
  // made on a thread of its own, since a frozen server never answers it.
  void CancelStatement() {
    std::thread([request = PQgetCancel(handle)] {
      char error[256];
      PQcancel(request, error, sizeof error);
      PQfreeCancel(request);
    }).detach();
  }

  PGconn* handle;
  const steady_clock::time_point start = steady_clock::now();
  steady_clock::time_point last_use;
  absl::flat_hash_map<std::string, std::string> prepared_names;
  bool listening = false;
  // The server has warned that the last commit stopped waiting for the standby.
  bool unconfirmed = false;

 private:
  // The warning's text is translated and it has no code of its own, so its origin is what tells.
  static void OnNotice(void* session, const PGresult* notice) {
    if (Field(notice, PG_DIAG_SOURCE_FUNCTION) == "SyncRepWaitForLSN") {
      static_cast<Session*>(session)->unconfirmed = true;
    }
  }
};

Connection::Connection(DatabaseOptions options) : options_(std::move(options)) {}

Connection::~Connection() = default;

void Connection::Close() { session_.reset(); }

absl::Status Connection::Connect() {
  if (in_transaction_) return session_ ? absl::OkStatus() : DatabaseUnavailable();
  if (options_.signals->standby_missing) return DatabaseUnavailable();
  if (session_ && !session_->listening &&
      steady_clock::now() - session_->last_use > kRestBeforeCheck &&
      session_->Poll(POLLIN, absl::ZeroDuration())) {
    Close();
  }
  if (session_) return absl::OkStatus();

  // libpq's own message would quote the URL, password and all.
  PQconninfoOption* parsed = PQconninfoParse(options_.url.c_str(), nullptr);
  if (parsed == nullptr) {
    return Refusal(absl::StatusCode::kInvalidArgument, "BAD_DATABASE_URL",
                   "The database URL is not of the form postgresql://USER:PASSWORD@HOST/NAME.");
  }
  PQconninfoFree(parsed);
  session_ = std::make_unique<Session>(options_.url);
  if (session_->broken()) return Unavailable(Outage::kOther, PQerrorMessage(session_->handle));
  if (options_.pooled) return absl::OkStatus();
  const std::string settings =
      absl::StrCat(kSessionSettings, absl::ToInt64Milliseconds(options_.statement_timeout), "; ",
                   options_.session_settings);
  PQsendQuery(session_->handle, settings.c_str());
  absl::Status status = Await(settings, kLongestCommit).status();
  if (!status.ok()) Close();
  return status;
}

absl::StatusOr<Rows> Connection::Await(absl::string_view sql, absl::Duration timeout) {
  Session& session = *session_;
  const steady_clock::time_point start = steady_clock::now();
  Rows rows;
  bool failed = false;
  while (true) {
    const bool unsent = PQflush(session.handle) > 0;
    if (!session.broken() && (unsent || PQisBusy(session.handle) != 0)) {
      const absl::Duration left = timeout + kGrace - absl::FromChrono(steady_clock::now() - start);
      if (session.Poll(unsent ? POLLIN | POLLOUT : POLLIN, left)) continue;
      session.CancelStatement();
      Close();
      return Unavailable(Outage::kUnconfirmed, "a statement got no answer in time");
    }
    const std::shared_ptr<const PGresult> result(PQgetResult(session.handle), PQclear);
    if (!result) break;
    if (!failed) rows.result_ = result;
    failed = failed || PQresultStatus(result.get()) == PGRES_FATAL_ERROR;
    if (session.broken()) break;
  }
  session.last_use = steady_clock::now();
  if (std::exchange(session.unconfirmed, false)) {
    return Unavailable(Outage::kUnconfirmed, "a commit stopped waiting for the standby");
  }
  if (failed) return Interpret(*rows.result_, sql);
  if (session.broken() || !rows.result_) {
    const std::string cause = PQerrorMessage(session.handle);
    Close();
    return Unavailable(Outage::kOther, cause);
  }
  return rows;
}

absl::Status Connection::Interpret(const PGresult& error, absl::string_view sql) {
  const absl::string_view state = Field(&error, PG_DIAG_SQLSTATE);
  if (state == "23505") {
    return Refusal(absl::StatusCode::kAlreadyExists, "DUPLICATE_KEY", "That exists already.");
  }
  const absl::string_view message = Field(&error, PG_DIAG_MESSAGE_PRIMARY);
  if (state == "25006" || state == "53100") {
    options_.signals->write_refused = true;
    if (state == "53100") return Unavailable(Outage::kDiskFull, message);
    if (steady_clock::now() - session_->start > kShortestReadOnlySession) Close();
    return Unavailable(Outage::kReadOnly, message);
  }
  if (IsTransient(state)) {
    Close();
    return Unavailable(Outage::kOther, state.empty()
                                           ? PQresultErrorMessage(&error)
                                           : absl::StrCat(message, " (SQLSTATE ", state, ")"));
  }
  // The text of any other error can quote a row, so only its code is logged.
  LogError("the database refused a statement",
           {{"sqlstate", state}, {"statement", sql.substr(0, 200)}});
  return Refusal(absl::StatusCode::kInternal, "DATABASE_ERROR",
                 absl::StrCat("The database refused a statement (", state, ")."));
}

absl::Status Connection::Unavailable(Outage outage, absl::string_view cause) {
  last_outage_ = outage;
  // Every statement fails during an outage, and a line a second says enough.
  if (const auto now = steady_clock::now(); now - last_warning_ > std::chrono::seconds(1)) {
    last_warning_ = now;
    LogWarning("the database is unavailable", {{"cause", absl::StripAsciiWhitespace(cause)}});
  }
  if (session_ && session_->broken()) Close();
  return DatabaseUnavailable();
}

absl::StatusOr<Rows> Connection::Query(const char* sql, const std::vector<Parameter>& parameters,
                                       Results results) {
  RETURN_IF_ERROR(Connect());
  const int format = results == Results::kRaw ? 1 : 0;
  std::vector<const char*> values(parameters.size());
  std::vector<int> sizes(parameters.size()), binary(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    values[i] = parameters[i].bytes.c_str();
    sizes[i] = static_cast<int>(parameters[i].bytes.size());
    binary[i] = parameters[i].binary ? 1 : 0;
  }
  const int count = static_cast<int>(values.size());
  if (options_.pooled) {
    PQsendQueryParams(session_->handle, sql, count, nullptr, values.data(), sizes.data(),
                      binary.data(), format);
    return Await(sql, options_.statement_timeout);
  }
  auto prepared = session_->prepared_names.find(sql);
  if (prepared == session_->prepared_names.end()) {
    const std::string name = absl::StrCat("statement_", session_->prepared_names.size());
    PQsendPrepare(session_->handle, name.c_str(), sql, 0, nullptr);
    RETURN_IF_ERROR(Await(sql, options_.statement_timeout).status());
    prepared = session_->prepared_names.emplace(sql, name).first;
  }
  PQsendQueryPrepared(session_->handle, prepared->second.c_str(), count, values.data(),
                      sizes.data(), binary.data(), format);
  return Await(sql, options_.statement_timeout);
}

absl::Status Connection::RunScript(const std::string& sql, std::optional<absl::Duration> timeout) {
  RETURN_IF_ERROR(Connect());
  PQsendQuery(session_->handle, sql.c_str());
  return Await(sql, timeout.value_or(options_.statement_timeout)).status();
}

absl::Status Connection::InTransaction(const std::function<absl::Status()>& body) {
  RETURN_IF_ERROR(RunScript("BEGIN"));
  in_transaction_ = true;
  absl::Status status = body();
  // After a failure that `body` ignored, COMMIT would roll back and report success. SELECT fails.
  if (status.ok()) status = RunScript("SELECT; COMMIT", kLongestCommit);
  if (!status.ok() && session_ && !RunScript("ROLLBACK").ok()) Close();
  in_transaction_ = false;
  return status;
}

absl::StatusOr<std::vector<std::string>> Connection::AwaitNotifications(
    const std::vector<std::string>& channels, absl::Duration timeout) {
  RETURN_IF_ERROR(Connect());
  if (!session_->listening) {
    RETURN_IF_ERROR(RunScript("LISTEN " + absl::StrJoin(channels, "; LISTEN ")));
    session_->listening = true;
  }
  std::vector<std::string> payloads;
  const auto take = [&] {
    while (PGnotify* notification = PQnotifies(session_->handle)) {
      payloads.emplace_back(notification->extra);
      PQfreemem(notification);
    }
  };
  take();
  if (payloads.empty() && session_->Poll(POLLIN, timeout)) take();
  if (session_->broken()) return Unavailable(Outage::kOther, PQerrorMessage(session_->handle));
  return payloads;
}

}  // namespace yearworm
