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

// Requests that are already in the sockets are waiting too. Without them, the first of a burst
// would go alone, and the rest would wait out its commit.
template <typename Item>
void Store::Gather(Item item, std::vector<Item>& gathered, Batcher<Item>& batcher) {
  if (gathered.empty()) {
    loop_.WhenIdle([&gathered, &batcher] { batcher.Add(std::exchange(gathered, {})); });
  }
  gathered.push_back(std::move(item));
}

void Store::Commit(Append append, std::function<void(const absl::Status&, const Append&)> done) {
  Gather({std::move(append), std::move(done)}, gathered_writes_, writer_);
}

void Store::ReadTail(Position position, std::function<void(const absl::StatusOr<Tail>&)> done) {
  Gather({std::move(position), std::move(done)}, gathered_reads_, reader_);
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
  std::vector<EventLoop::Task> answers(writes.size());
  for (size_t i = 0; i < writes.size(); ++i) {
    answers[i] = [write = std::move(writes[i]), result = std::move(results[i])] {
      write.done(result, write.append);
    };
  }
  loop_.PostAll(std::move(answers));
  feed_.Announce(std::move(changes));
}

void Store::RunReads(Connection& connection, std::vector<Read> reads) {
  std::vector<Position> positions(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) positions[i] = std::move(reads[i].position);
  std::vector<absl::StatusOr<Tail>> tails = ReadTails(connection, positions);
  std::vector<EventLoop::Task> answers(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) {
    answers[i] = [done = std::move(reads[i].done), tail = std::move(tails[i])] { done(tail); };
  }
  loop_.PostAll(std::move(answers));
}

}  // namespace yearworm::game
