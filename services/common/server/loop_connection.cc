#include "services/common/server/loop_connection.h"

// clang-format off: Boost 1.74 uses <utility> without including it.
#include <utility>
// clang-format on

#include <fcntl.h>
#include <libpq-fe.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <optional>
#include <thread>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"

namespace yearworm {
struct LoopConnection::State {
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;
  using Descriptor =
      boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type>;

  State(EventLoop& event_loop, const DatabaseOptions& options)
      : loop(event_loop), pooled(options.pooled), connection(options), socket(event_loop.io()) {}

  void Begin() {
    raw = connection.BeginStatement();
    if (raw == nullptr) return Connect();
    if (!socket.is_open()) {
      PQsetnonblocking(raw, 1);
      // A duplicate, since libpq closes its own when the connection breaks.
      boost::system::error_code error;
      socket.assign(fcntl(PQsocket(raw), F_DUPFD_CLOEXEC, 0), error);
    }
    Send();
  }

  void Connect() {
    CloseSocket();
    connection.Close();
    prepared.clear();
    connector = std::jthread([this] {
      loop.Post([this, status = connection.Connect()] {
        status.ok() ? Begin() : std::exchange(done, nullptr)(status);
      });
    });
  }

  void CloseSocket() {
    boost::system::error_code ignored;
    socket.close(ignored);
  }

  void Send() {
    const auto name = prepared.find(sql);
    preparing = !pooled && name == prepared.end();
    std::vector<const char*> values;
    std::vector<int> sizes, formats;
    for (const Parameter& parameter : parameters) {
      values.push_back(parameter.bytes.c_str());
      sizes.push_back(static_cast<int>(parameter.bytes.size()));
      formats.push_back(parameter.binary ? 1 : 0);
    }
    const int count = static_cast<int>(values.size());
    const int sent = preparing ? PQsendPrepare(raw, NextName().c_str(), sql.c_str(), 0, nullptr)
                     : pooled  ? PQsendQueryParams(raw, sql.c_str(), count, nullptr, values.data(),
                                                   sizes.data(), formats.data(), 1)
                              : PQsendQueryPrepared(raw, name->second.c_str(), count, values.data(),
                                                    sizes.data(), formats.data(), 1);
    sent == 1 ? Await() : loop.Post([this] { End(/*broken=*/true); });
  }

  std::string NextName() const { return absl::StrCat("statement_", prepared.size()); }

  void Await() {
    socket.async_wait(PQflush(raw) == 1 ? Descriptor::wait_write : Descriptor::wait_read,
                      [this](boost::system::error_code error) {
                        if (error || PQconsumeInput(raw) == 0) return End(/*broken=*/true);
                        while (PQisBusy(raw) == 0) {
                          Result next(PQgetResult(raw), PQclear);
                          if (!next) return End(/*broken=*/false);
                          // A statement's rows can come before its commit fails.
                          result = std::move(next);
                        }
                        Await();
                      });
  }

  void End(bool broken) {
    const Result last = std::move(result);
    std::optional<std::string> failure;
    absl::string_view state;
    if (last && PQresultStatus(last.get()) == PGRES_FATAL_ERROR) {
      failure = PQresultErrorMessage(last.get());
      state = absl::NullSafeStringView(PQresultErrorField(last.get(), PG_DIAG_SQLSTATE));
    } else if (broken || !last) {
      failure = PQerrorMessage(raw);
    } else if (preparing) {
      const std::string name = NextName();
      prepared[sql] = name;
      return Send();
    }
    const absl::Status status = connection.EndStatement(sql, state, failure);
    if (broken) connection.Close();
    if (!status.ok()) {
      CloseSocket();
      return std::exchange(done, nullptr)(status);
    }
    Column column(PQntuples(last.get()));
    for (size_t row = 0; row < column.size(); ++row) {
      column[row] = {PQgetvalue(last.get(), row, 0),
                     static_cast<size_t>(PQgetlength(last.get(), row, 0))};
    }
    std::exchange(done, nullptr)(std::move(column));
  }

  EventLoop& loop;
  const bool pooled;
  Connection connection;
  Descriptor socket;
  // The session's statements, by their text.
  absl::flat_hash_map<std::string, std::string> prepared;

  // Of the statement that is under way.
  std::string sql;
  std::vector<Parameter> parameters;
  Done done;
  PGconn* raw = nullptr;
  bool preparing = false;
  Result result{nullptr, PQclear};

  std::jthread connector;
};

LoopConnection::LoopConnection(EventLoop& loop, const DatabaseOptions& options)
    : state_(std::make_unique<State>(loop, options)) {}

LoopConnection::~LoopConnection() = default;

void LoopConnection::Query(std::string sql, std::vector<Parameter> parameters, Done done) {
  state_->sql = std::move(sql);
  state_->parameters = std::move(parameters);
  state_->done = std::move(done);
  state_->Begin();
}

}  // namespace yearworm
