#include "services/game/match/watchers.h"

#include <algorithm>
#include <map>

#include "absl/container/inlined_vector.h"
#include "api/refusal.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxWatchers = 512;
constexpr int kStreamsForEachPlayer = 8;

size_t MaxWatchers(const rules::State& state) {
  return kMaxWatchers + (rules::IsTogether(state)
                             ? rules::kMaxAccessTokens + rules::kMoreTogetherAccessTokens
                             : 0);
}

absl::Status TooManyStreams(const rules::State& state) {
  return Refusal(REASON_TOO_MANY_STREAMS, "A match may have at most {limit} streams a replica.",
                 {{"limit", MaxWatchers(state)}});
}

}  // namespace

absl::Status Watchers::Add(const std::shared_ptr<Watcher>& watcher, int access_id,
                           const rules::State& state) {
  if (entries_.size() >= MaxWatchers(state)) {
    const std::optional<int> yields = ChooseWhoYields(access_id, state);
    if (!yields) return TooManyStreams(state);
    const auto newest = std::find_if(entries_.rbegin(), entries_.rend(),
                                     [&](const Entry& entry) { return entry.access_id == yields; });
    const std::shared_ptr<Watcher> ousted = newest->watcher.lock();
    entries_.erase(std::next(newest).base());
    if (ousted) ousted->OnEnd(TooManyStreams(state));
  }
  entries_.insert(std::ranges::upper_bound(entries_, access_id, {}, &Entry::access_id),
                  {watcher, watcher.get(), access_id});
  return absl::OkStatus();
}

std::optional<int> Watchers::ChooseWhoYields(int newcomer, const rules::State& state) const {
  std::map<int, int> streams;
  for (const Entry& entry : entries_) ++streams[entry.access_id];
  const int own = streams[newcomer];
  const auto greediest = std::max_element(
      streams.begin(), streams.end(),
      [](const auto& left, const auto& right) { return left.second < right.second; });
  const bool protected_player =
      greediest->second <= kStreamsForEachPlayer && rules::TakesPart(state, greediest->first);
  if (greediest->second > own + 1 && !protected_player) return greediest->first;
  if (own >= kStreamsForEachPlayer || !rules::TakesPart(state, newcomer)) return std::nullopt;
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (!rules::TakesPart(state, entry->access_id)) return entry->access_id;
  }
  return std::nullopt;
}

void Watchers::Remove(const Watcher& watcher) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.address == &watcher || entry.watcher.expired();
  });
}

void Watchers::Publish(EncodedUpdate& update) {
  ForEach(entries_, [&](Watcher& watcher) { watcher.OnUpdate(update); });
}

void Watchers::PublishTo(int access_id, EncodedUpdate& update) {
  const auto [first, last] = std::equal_range(
      entries_.begin(), entries_.end(), Entry{.access_id = access_id},
      [](const Entry& left, const Entry& right) { return left.access_id < right.access_id; });
  ForEach({first, last}, [&](Watcher& watcher) { watcher.OnUpdate(update); });
}

void Watchers::PublishPresence() {
  ForEach(entries_, [](Watcher& watcher) { watcher.OnPresence(); });
}

void Watchers::ForEach(std::span<const Entry> entries, absl::FunctionRef<void(Watcher&)> tell) {
  // A copy, since a watcher may leave the list on the way.
  absl::InlinedVector<std::shared_ptr<Watcher>, 8> watchers;
  for (const Entry& entry : entries) watchers.push_back(entry.watcher.lock());
  for (const std::shared_ptr<Watcher>& watcher : watchers) {
    if (watcher) tell(*watcher);
  }
}

void Watchers::EndAll(const absl::Status& why) {
  for (const Entry& entry : std::exchange(entries_, {})) {
    if (const std::shared_ptr<Watcher> watcher = entry.watcher.lock()) watcher->OnEnd(why);
  }
}

}  // namespace yearworm::game
