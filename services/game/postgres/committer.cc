#include "services/game/postgres/committer.h"

#include <algorithm>

#include "services/game/postgres/write_statements.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxRowsPerCommit = 512;
// A replica is busy when about 30 different matches have moved within this time. A few matches that
// move as fast as they can would only be slowed by waiting.
constexpr absl::Duration kRecentTime = absl::Milliseconds(100);
constexpr size_t kBusyBits = 24;
// A busy replica waits this long after a row for others, or until it has this many.
constexpr absl::Duration kGatheringTime = absl::Milliseconds(4);
constexpr size_t kEnoughRows = 8;

}  // namespace

Committer::Committer(EventLoop& loop, const DatabaseOptions& database, GameMetrics& metrics,
                     ChangeFeed& feed)
    : loop_(loop), connection_(loop, database), metrics_(metrics), feed_(feed) {}

void Committer::Commit(Append append, MatchLog::Committed done) {
  const bool gather = ShouldGather(append.after.match_id);
  waiting_.push_back(std::make_unique<Write>(Write{std::move(append), std::move(done)}));
  if (gather && waiting_.size() == 1) {
    gathering_ = loop_.After(kGatheringTime, [this] {
      gathering_.reset();
      SendNextBatch();
    });
  } else if (gathering_ && waiting_.size() >= kEnoughRows) {
    loop_.Cancel(*std::exchange(gathering_, std::nullopt));
  }
  if (gathering_ || !sent_.empty() || std::exchange(will_send_, true)) return;
  // Posted, so that the moves that are in the sockets already join this one.
  loop_.Post([this] {
    will_send_ = false;
    SendNextBatch();
  });
}

bool Committer::ShouldGather(const std::string& match_id) {
  if (const absl::Duration now = loop_.Uptime(); now - recent_since_ > kRecentTime) {
    busy_ = recent_matches_.count() >= kBusyBits && now - recent_since_ < 2 * kRecentTime;
    recent_matches_.reset();
    recent_since_ = now;
  }
  recent_matches_.set(std::hash<std::string>()(match_id) % recent_matches_.size());
  return busy_;
}

void Committer::SendNextBatch() {
  if (!sent_.empty()) return;
  if (!suspects_.empty()) {
    sent_.push_back(std::move(suspects_.back()));
    suspects_.pop_back();
  } else if (!gathering_) {
    const auto end = waiting_.begin() + std::min(waiting_.size(), kMaxRowsPerCommit);
    std::move(waiting_.begin(), end, std::back_inserter(sent_));
    waiting_.erase(waiting_.begin(), end);
  }
  if (sent_.empty()) return;
  // Replicas that take their keys in the same order cannot deadlock.
  std::ranges::sort(sent_, {}, [](const auto& write) -> const std::string& {
    return write->append.after.match_id;
  });
  sent_at_ = loop_.Uptime();
  // Rows without a request id are mostly time-outs, which fall due on all replicas at once. So may
  // a rematch.
  const bool may_race = std::ranges::any_of(sent_, [](const auto& write) {
    return write->append.row.receipt.key == 0 || write->append.basis.has_value();
  });
  // With several rows of one match, a lost race can only be found by trying again.
  Send(may_race && std::ranges::all_of(
                       sent_, [](const auto& write) { return write->append.later_rows.empty(); }));
}

void Committer::Send(bool expects_race) {
  std::vector<const Append*> appends;
  appends.reserve(sent_.size());
  for (const auto& write : sent_) appends.push_back(&write->append);
  Statement insert = InsertStatement(appends, expects_race);
  connection_.Query(std::move(insert.sql), std::move(insert.parameters),
                    [this, expects_race](const auto& added) { OnResult(added, expects_race); });
}

void Committer::OnResult(const absl::StatusOr<LoopConnection::Column>& added, bool expected_race) {
  if (absl::IsAlreadyExists(added.status()) && !expected_race) return Send(/*expects_race=*/true);
  metrics_.commit_duration.Observe(absl::ToDoubleSeconds(loop_.Uptime() - sent_at_));
  size_t rows = 0;
  for (const auto& write : sent_) rows += 1 + write->append.later_rows.size();
  metrics_.commit_batch_rows.Observe(rows);
  Writes writes = std::exchange(sent_, {});
  if (!added.ok() && !absl::IsUnavailable(added.status()) && writes.size() > 1) {
    // Some row is bad, and must not fail the rest.
    suspects_ = std::move(writes);
    return SendNextBatch();
  }
  // A duplicate key is now a join code that another match has. The next try draws another.
  const absl::Status failure =
      added.ok() || absl::IsAlreadyExists(added.status()) ? RowCameSecond() : added.status();
  std::vector<const Append*> committed;
  for (const auto& write : writes) {
    if (added.ok() &&
        (added->size() == writes.size() ||
         std::ranges::count(*added, absl::string_view(UuidBytes(write->append.after.match_id))) >
             0)) {
      committed.push_back(&write->append);
    }
  }
  // PostgreSQL works on the next batch while this one's updates go out.
  SendNextBatch();
  feed_.AnnounceRows(committed);
  auto next = committed.begin();
  for (const auto& write : writes) {
    const bool went_in = next != committed.end() && *next == &write->append;
    if (went_in) ++next;
    write->done(went_in ? absl::OkStatus() : failure, write->append);
  }
}

}  // namespace yearworm::game
