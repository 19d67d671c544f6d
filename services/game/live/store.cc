#include "services/game/live/store.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxRowsPerCommit = 512;
// Lower, since each may be the load of a whole match.
constexpr size_t kMaxTailsPerRead = 64;
constexpr int kWorkers = 3;
constexpr size_t kMaxWaitingStatements = 4096;

}  // namespace

Store::Store(EventLoop& loop, GameMetrics& metrics, const DatabaseOptions& database,
             const DatabaseOptions& listening, std::function<void(const Change&)> on_changes)
    : loop_(loop),
      metrics_(metrics),
      feed_(database, listening,
            [&loop, on_changes = std::move(on_changes)](std::vector<Change> changes) {
              loop.Post([&on_changes, changes = std::move(changes)] {
                for (const Change& change : changes) on_changes(change);
              });
            }),
      writer_(database, kMaxRowsPerCommit, std::bind_front(&Store::RunWrites, this)),
      reader_(database, kMaxTailsPerRead, std::bind_front(&Store::RunReads, this)),
      workers_(database, kWorkers, kMaxWaitingStatements) {}

void Store::Commit(Append append, std::function<void(const absl::Status&, const Append&)> done) {
  writer_.Add({std::move(append), std::move(done)});
}

void Store::ReadTail(Position position, std::function<void(const absl::StatusOr<Tail>&)> done) {
  reader_.Add({std::move(position), std::move(done)});
}

void Store::RunWrites(Connection& connection, std::vector<Write> writes) {
  std::vector<const Append*> appends(writes.size());
  for (size_t i = 0; i < writes.size(); ++i) appends[i] = &writes[i].append;
  const EventLoop::Instant start = EventLoop::Now();
  std::vector<absl::Status> results = AppendRows(connection, appends);
  metrics_.commit_duration.Observe(absl::ToDoubleSeconds(EventLoop::Since(start)));
  metrics_.commit_batch_rows.Observe(writes.size());

  std::vector<Change> changes;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (results[i].ok()) changes.push_back({appends[i]->after.match_id, appends[i]->row.version});
  }
  loop_.Post([writes = std::move(writes), results = std::move(results)] {
    for (size_t i = 0; i < writes.size(); ++i) writes[i].done(results[i], writes[i].append);
  });
  feed_.Announce(std::move(changes));
}

void Store::RunReads(Connection& connection, std::vector<Read> reads) {
  std::vector<Position> positions(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) positions[i] = std::move(reads[i].position);
  loop_.Post([reads = std::move(reads), tails = ReadTails(connection, positions)] {
    for (size_t i = 0; i < reads.size(); ++i) reads[i].done(tails[i]);
  });
}

}  // namespace yearworm::game
