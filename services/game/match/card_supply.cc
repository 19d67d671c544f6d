#include "services/game/match/card_supply.h"

#include "services/game/match/replay.h"

namespace yearworm::game {
void CardSupply::Fetch(const std::string& payer, std::function<void()> done) {
  fetching_ = true;
  outdated_ = false;
  const std::string& group = copy_.ownership().group_id();
  if (group.empty()) return Deal(payer, nullptr, std::move(done));
  context_.groups.ReadHeardSongs(
      payer, group,
      [this, payer, done = std::move(done)](const absl::StatusOr<stored::HeardSongs>& heard) {
        // The match may have moved on meanwhile, and need no songs any more.
        if (heard.ok() && rules::NextDeal(copy_.state)) return Deal(payer, &*heard, done);
        EndFetch(heard.ok() ? HistoryChanged() : heard.status());
        done();
      });
}

void CardSupply::Deal(const std::string& payer, const stored::HeardSongs* heard,
                      std::function<void()> done) {
  context_.cards.Deal(payer, copy_.ownership().app(), rules::SettingsInForce(copy_.state),
                      *rules::NextDeal(copy_.state), heard,
                      [this, done = std::move(done)](absl::StatusOr<rules::Supply> supply) {
                        EndFetch(std::move(supply));
                        done();
                      });
}

void CardSupply::EndFetch(absl::StatusOr<rules::Supply> supply) {
  fetching_ = false;
  if (outdated_) return;
  result_ = supply.status();
  if (supply.ok()) songs_ = std::make_unique<rules::Supply>(*std::move(supply));
}

void CardSupply::Forget() {
  songs_.reset();
  result_ = absl::OkStatus();
  outdated_ = true;
}

// Time is cut into intervals, and a match's first row in each renews the hold. Each match has its
// own boundaries, so that they do not all renew at once.
void CardSupply::RenewHold(absl::Time time) {
  const stored::Shuffle* shuffle = rules::ShuffleInUse(copy_.state);
  if (shuffle == nullptr) return;
  const uint64_t interval = absl::ToInt64Microseconds(context_.keep_songs_interval);
  const uint64_t offset = std::hash<std::string>()(copy_.id()) % interval;
  const auto number = [&](absl::Time at) { return (absl::ToUnixMicros(at) + offset) / interval; };
  if (number(time) != number(rules::ChangeTime(copy_.state))) {
    context_.cards.KeepSongs(copy_.ownership().app(), *shuffle);
  }
}

}  // namespace yearworm::game
