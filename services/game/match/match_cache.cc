#include "services/game/match/match_cache.h"

#include "api/refusal.h"
#include "services/common/log.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {
namespace {

constexpr absl::Duration kSweepInterval = absl::Seconds(1);
// A replica that holds more matches than its probes can check in a second takes longer.
constexpr size_t kMaxSweptAtOnce = 500;
constexpr absl::Duration kKeepUnused = absl::Minutes(3);
constexpr absl::Duration kKeepFinished = absl::Seconds(2);
// The database counts as out of reach after this many failed probes in a row, or one this slow.
constexpr int kMaxFailedProbes = 2;
constexpr absl::Duration kMaxProbeTime = absl::Seconds(5);
constexpr size_t kMegabyte = 1 << 20;
// Searching a cache of more matches than this is too slow to repeat for every refused call.
constexpr size_t kQuicklySearched = 1000;

absl::Status TooManyMatches(size_t limit) {
  return WithRetryDelay(Refusal(REASON_TOO_MANY_MATCHES,
                                "This replica is at its limit of {limit} live matches or of their "
                                "memory, or your address has its share of them. Its operator can "
                                "raise --max-matches and --max-cache-megabytes.",
                                {{"limit", limit}}),
                        absl::Seconds(1));
}

}  // namespace

MatchCache::MatchCache(Scheduler& scheduler, const Storage& storage, CardSource& cards,
                       GameMetrics& metrics, const MatchLimits& limits)
    : context_{.scheduler = scheduler,
               .log = storage.log,
               .news = storage.news,
               .directory = storage.directory,
               .groups = storage.groups,
               .events = storage.events,
               .cards = cards,
               .metrics = metrics,
               .waiting_calls = FairPool(limits.max_pending_commands, kItemAllowance),
               .stream_bytes = FairPool(limits.max_stream_megabytes * kMegabyte, kMegabyte),
               .keep_songs_interval = limits.keep_songs_interval,
               .checkpoint_rows = limits.checkpoint_rows,
               .erasure_rows = limits.erasure_rows},
      places_(limits.max_matches, kItemAllowance),
      bytes_(limits.max_cache_megabytes * kMegabyte, kMegabyte) {}

MatchCache::~MatchCache() {
  for (const Slice& slice : slices_) {
    for (const auto& [id, entry] : slice) entry.match->Abandon();
  }
}

void MatchCache::Start(std::function<void(bool)> on_availability) {
  on_availability_ = std::move(on_availability);
  context_.forget = [weak = weak_from_this()](const std::string& match_id) {
    if (const auto self = weak.lock()) self->Forget(match_id, MatchNotFound());
  };
  context_.news.Listen([weak = weak_from_this()](const Change& change) {
    if (const auto self = weak.lock()) self->Note(change);
  });
  Tick();
}

void MatchCache::Submit(absl::string_view match_id, MatchRequest request) {
  const absl::StatusOr<LiveMatch*> match = Find(match_id, RequesterOf(request).account);
  if (!match.ok()) return Refuse(request, match.status());
  (*match)->Enqueue(std::move(request));
}

void MatchCache::Delete(const std::string& match_id, Done<bool> done) {
  context_.log.Delete(match_id, [self = shared_from_this(), match_id,
                                 done = std::move(done)](const absl::StatusOr<bool>& existed) {
    self->Note({match_id, kAnyVersion});
    done(existed);
  });
}

void MatchCache::RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) {
  if (!rewrite.notice) return context_.log.RewriteMatch(owner, std::move(rewrite), std::move(done));
  const Change change{rewrite.match_id, kAnyVersion};
  context_.log.RewriteMatch(owner, std::move(rewrite),
                            [self = shared_from_this(), change,
                             done = std::move(done)](const absl::StatusOr<bool>& written) {
                              self->Note(change);
                              done(written);
                            });
}

MatchCache::Slice& MatchCache::SliceOf(const std::string& match_id) {
  return slices_[std::hash<std::string>()(match_id) % kSlices];
}

absl::StatusOr<LiveMatch*> MatchCache::Find(absl::string_view match_id,
                                            const std::string& account) {
  if (!context_.database_available) return DatabaseUnavailable();
  const std::optional<std::string> id = ParseMatchId(match_id);
  if (!id) return MatchNotFound();
  Slice& slice = SliceOf(*id);
  if (const auto known = slice.find(*id); known != slice.end()) {
    context_.metrics.cache_hits.Increment();
    return known->second.match.get();
  }
  // A call that would be refused a place in the queue must not take one in the cache.
  if (!context_.waiting_calls.Open(account).Resize(1)) return Overloaded();
  Entry entry{std::make_shared<LiveMatch>(context_, *id), places_.Open(account),
              bytes_.Open(account)};
  if (!MakeRoom([&] {
        return entry.place.Resize(1) && entry.bytes.Resize(entry.match->EstimateBytes());
      })) {
    return TooManyMatches(places_.capacity());
  }
  context_.metrics.cache_misses.Increment();
  return slice.emplace(*id, std::move(entry)).first->second.match.get();
}

LiveMatch* MatchCache::Held(const std::string& match_id) {
  const Slice& slice = SliceOf(match_id);
  const auto known = slice.find(match_id);
  return known == slice.end() ? nullptr : known->second.match.get();
}

void MatchCache::Note(const Change& change) {
  LiveMatch* match = Held(change.match_id);
  if (match == nullptr) return;
  if (change.presence) return match->connections().NotePresence(*change.presence);
  match->NoteVersion(change.version, change.next.get());
}

void MatchCache::Forget(const std::string& match_id, const absl::Status& why) {
  if (const auto entry = SliceOf(match_id).extract(match_id)) entry.mapped().match->Retire(why);
}

void MatchCache::Tick() {
  searched_in_vain_ = false;
  Slice& slice = slices_[++ticks_ % kSlices];
  Evict(slice, /*all_unused=*/false);
  Measure(slice);
  context_.metrics.live_matches.Set(places_.used());
  context_.metrics.pending_commands.Set(context_.waiting_calls.used());
  if (!probe_start_) {
    RunProbe(slices_[++probes_ % kSlices]);
  } else if (context_.scheduler.Uptime() - *probe_start_ > kMaxProbeTime) {
    SetAvailable(false);
  }
  context_.scheduler.After(kSweepInterval / kSlices, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->Tick();
  });
}

void MatchCache::Evict(Slice& slice, bool all_unused) {
  const absl::Duration now = context_.scheduler.Uptime();
  std::erase_if(slice, [&](const auto& item) {
    LiveMatch& match = *item.second.match;
    if (match.in_use()) return false;
    match.LoseInterestIfQuiet();
    const absl::Duration keep = rules::IsFinished(match.state()) ? kKeepFinished : kKeepUnused;
    if (!all_unused && now - match.last_use() < keep) return false;
    match.Retire(absl::OkStatus());
    return true;
  });
}

bool MatchCache::MakeRoom(absl::FunctionRef<bool()> fits) {
  for (size_t i = 0; !fits(); ++i) {
    if (i == kSlices || searched_in_vain_) {
      searched_in_vain_ = places_.used() > kQuicklySearched;
      return false;
    }
    Evict(slices_[(ticks_ + i) % kSlices], /*all_unused=*/true);
  }
  return true;
}

// Matches grow after they have been let in. One that there is no room for is dropped, though it is
// in use, and its callers try again later or elsewhere.
void MatchCache::Measure(Slice& slice) {
  std::vector<std::string> outgrown;
  for (auto& [id, entry] : slice) {
    const int version = entry.match->position().version;
    if (version == entry.measured_version) continue;
    if (entry.bytes.Resize(entry.match->EstimateBytes())) {
      entry.measured_version = version;
    } else {
      outgrown.push_back(id);
    }
  }
  for (const std::string& id : outgrown) {
    const bool fits = MakeRoom([&] {
      const auto item = slice.find(id);
      return item == slice.end() || item->second.bytes.Resize(item->second.match->EstimateBytes());
    });
    if (!fits) Forget(id, TooManyMatches(places_.capacity()));
  }
}

void MatchCache::RunProbe(const Slice& slice) {
  const absl::Duration now = context_.scheduler.Uptime();
  const size_t rounds = slice.size() / kMaxSweptAtOnce + 1;
  const size_t round = probes_ / kSlices % rounds;
  std::vector<Position> positions;
  for (const auto& [id, entry] : slice) {
    const LiveMatch& match = *entry.match;
    if (match.connections().watched() && now - match.last_check() > kSweepInterval / 2 &&
        (rounds == 1 || std::hash<std::string>()(id) / kSlices % rounds == round)) {
      positions.push_back(match.position());
    }
  }
  probe_start_ = now;
  context_.log.RunProbe(std::move(positions),
                        [weak = weak_from_this()](const absl::StatusOr<Probe>& probe) {
                          if (const auto self = weak.lock()) self->OnProbe(probe);
                        });
}

void MatchCache::OnProbe(const absl::StatusOr<Probe>& probe) {
  probe_start_.reset();
  if (!probe.ok()) {
    if (++failed_probes_ >= kMaxFailedProbes) SetAvailable(false);
    return;
  }
  failed_probes_ = 0;
  context_.clock.Adjust(probe->clock);
  context_.id_key = probe->id_key;
  SetAvailable(true);
  for (const std::string& id : probe->changed_matches) {
    if (LiveMatch* match = Held(id)) match->NoteMissedChange();
  }
}

void MatchCache::SetAvailable(bool available) {
  if (std::exchange(context_.database_available, available) == available) return;
  on_availability_(available);
  if (available) return LogInfo("ready");
  LogWarning("not ready: the database takes no writes");
  for (const Slice& slice : slices_) {
    for (const auto& [id, entry] : slice)
      entry.match->connections().EndWatchers(DatabaseUnavailable());
  }
}

}  // namespace yearworm::game
