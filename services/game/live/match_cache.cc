#include "services/game/live/match_cache.h"

#include <limits>

#include "api/refusal.h"
#include "services/common/log.h"
#include "services/game/identifiers.h"

namespace yearworm::game {
namespace {

constexpr absl::Duration kSweepInterval = absl::Seconds(1);
constexpr absl::Duration kKeepUnused = absl::Minutes(3);
constexpr absl::Duration kKeepFinished = absl::Seconds(2);
// The database counts as out of reach after this many failed probes in a row, or one this slow.
constexpr int kMaxFailedProbes = 2;
constexpr absl::Duration kMaxProbeTime = absl::Seconds(5);
// A version beyond any, which makes a match read the log whatever it holds.
constexpr int kAnyVersion = std::numeric_limits<int>::max();

}  // namespace

struct MatchCache::Probe {
  DatabaseClock::Reading clock;
  std::vector<Change> changes;
};

MatchCache::MatchCache(EventLoop& loop, Dealer& dealer, GameMetrics& metrics,
                       const CacheOptions& options)
    : options_(options),
      context_{.loop = loop, .store = store_, .dealer = dealer, .metrics = metrics},
      store_(loop, metrics, options.database, options.listening,
             [this](const Change& change) { Note(change); }),
      prober_(options.database, /*threads=*/1, /*max_waiting_jobs=*/1) {}

void MatchCache::Start(std::function<void(bool)> on_availability) {
  on_availability_ = std::move(on_availability);
  Tick();
  context_.loop.Every(kSweepInterval / kSlices, [this] { Tick(); });
}

void MatchCache::Submit(absl::string_view match_id, LiveMatch::Request request) {
  const absl::StatusOr<LiveMatch*> match = Find(match_id);
  if (!match.ok()) return Refuse(request, match.status());
  (*match)->Enqueue(std::move(request));
}

void MatchCache::NoteErased(const std::string& match_id) {
  Note({match_id, kAnyVersion});
  store_.Announce({match_id, kAnyVersion});
}

MatchCache::Slice& MatchCache::SliceOf(absl::string_view match_id) {
  return slices_[std::hash<std::string_view>()({match_id.data(), match_id.size()}) % kSlices];
}

absl::StatusOr<LiveMatch*> MatchCache::Find(absl::string_view match_id) {
  if (!available_) return DatabaseUnavailable();
  if (context_.pending >= options_.max_pending_commands) return Overloaded();
  const std::optional<std::string> id = ParseMatchId(match_id);
  if (!id) return MatchNotFound();
  Slice& slice = SliceOf(*id);
  if (const auto known = slice.find(*id); known != slice.end()) {
    context_.metrics.cache_hits.Increment();
    return known->second.get();
  }
  for (size_t i = 0; i < kSlices && size_ >= options_.max_matches; ++i) {
    Evict(slices_[(ticks_ + i) % kSlices], /*all_unused=*/true);
  }
  if (size_ >= options_.max_matches) {
    return WithRetryDelay(
        Refusal(absl::StatusCode::kResourceExhausted, "TOO_MANY_MATCHES",
                absl::StrCat("This replica is at its limit of ", size_, " live matches.")),
        absl::Seconds(1));
  }
  context_.metrics.cache_misses.Increment();
  ++size_;
  return slice.emplace(*id, std::make_shared<LiveMatch>(context_, *id)).first->second.get();
}

void MatchCache::Note(const Change& change) {
  const Slice& slice = SliceOf(change.match_id);
  if (const auto known = slice.find(change.match_id); known != slice.end()) {
    known->second->NoteVersion(change.version);
  }
}

void MatchCache::Tick() {
  Evict(slices_[++ticks_ % kSlices], /*all_unused=*/false);
  context_.metrics.live_matches.Set(size_);
  context_.metrics.pending_commands.Set(context_.pending);
  if (!probe_start_) {
    Sweep(slices_[++sweeps_ % kSlices]);
  } else if (EventLoop::Since(*probe_start_) > kMaxProbeTime) {
    SetAvailable(false);
  }
}

void MatchCache::Evict(Slice& slice, bool all_unused) {
  const EventLoop::Instant now = EventLoop::Now();
  size_ -= absl::erase_if(slice, [&](const auto& entry) {
    LiveMatch& match = *entry.second;
    if (match.in_use()) return false;
    const bool over = match.position().version == 0 || rules::IsFinished(match.state());
    const absl::Duration unused = absl::FromChrono(now - match.last_use());
    if (!all_unused && unused < (over ? kKeepFinished : kKeepUnused)) return false;
    match.Retire();
    return true;
  });
}

void MatchCache::Sweep(const Slice& slice) {
  const EventLoop::Instant now = EventLoop::Now();
  std::vector<Position> positions;
  for (const auto& [id, match] : slice) {
    if (match->watched() && absl::FromChrono(now - match->last_check()) > kSweepInterval / 2) {
      positions.push_back(match->position());
    }
  }
  probe_start_ = now;
  auto probe = [positions = std::move(positions)](Connection& connection) -> absl::StatusOr<Probe> {
    Probe result{.clock = {.asked = EventLoop::Now()}};
    ASSIGN_OR_RETURN(result.clock.time, ReadClock(connection));
    result.clock.answered = EventLoop::Now();
    if (positions.empty()) return result;
    const std::vector<absl::StatusOr<Tail>> tails = ReadTails(connection, positions);
    for (size_t i = 0; i < tails.size(); ++i) {
      const absl::StatusOr<Tail>& tail = tails[i];
      if (tail.status() == DatabaseUnavailable()) return tail.status();
      if (!tail.ok() || tail->diverged || !tail->rows.empty()) {
        result.changes.push_back({positions[i].match_id, kAnyVersion});
      }
    }
    return result;
  };
  RunBlocking(prober_, context_.loop, std::move(probe),
              [this](const absl::StatusOr<Probe>& result) { OnProbe(result); });
}

void MatchCache::OnProbe(const absl::StatusOr<Probe>& probe) {
  probe_start_.reset();
  if (!probe.ok()) {
    if (++failed_probes_ >= kMaxFailedProbes) SetAvailable(false);
    return;
  }
  failed_probes_ = 0;
  context_.clock.Adjust(probe->clock);
  SetAvailable(true);
  for (const Change& change : probe->changes) Note(change);
}

void MatchCache::SetAvailable(bool available) {
  if (std::exchange(available_, available) == available) return;
  on_availability_(available);
  if (available) return LogInfo("ready");
  LogWarning("not ready: the database is out of reach");
  for (const Slice& slice : slices_) {
    for (const auto& [id, match] : slice) match->EndWatchers(DatabaseUnavailable());
  }
}

}  // namespace yearworm::game
