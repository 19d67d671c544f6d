#include "services/game/match/presence.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <set>

namespace yearworm::game {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr int kAnn = 1;
constexpr int kBo = 2;

// Three replicas, each of which hears the others at once.
class PresenceTest : public ::testing::Test {
 protected:
  void Open(int replica, int access_id) {
    replicas_.at(replica).OpenStream(access_id);
    Settle(replica);
  }

  void Close(int replica, int access_id) {
    replicas_.at(replica).CloseStream(access_id, now_);
    Settle(replica);
  }

  // Settles a replica only when it has asked for that.
  void Wait(absl::Duration length) {
    for (const absl::Duration end = now_ + length; now_ < end;) {
      now_ += absl::Seconds(1);
      for (int replica = 0; replica < kReplicas; ++replica) {
        if (next_.at(replica).value_or(absl::InfiniteDuration()) <= now_) Settle(replica);
      }
    }
  }

  const std::vector<int>& Away(int replica) const { return replicas_.at(replica).away(); }

  std::set<int> players_ = {kAnn, kBo};
  // The replicas that hear nothing.
  std::set<int> deaf_;
  int signals_sent_ = 0;

 private:
  static constexpr int kReplicas = 3;

  void Settle(int replica) {
    const Presence::Effects effects =
        replicas_.at(replica).Settle(now_, [&](int id) { return players_.contains(id); });
    next_.at(replica) = effects.next;
    for (const PresenceSignal& signal : effects.signals) {
      ++signals_sent_;
      std::vector<int> hearers;
      for (int other = 0; other < kReplicas; ++other) {
        if (other != replica && !deaf_.contains(other)) hearers.push_back(other);
      }
      for (const int other : hearers) replicas_.at(other).Hear(signal, now_);
      for (const int other : hearers) Settle(other);
    }
  }

  std::array<Presence, kReplicas> replicas_;
  std::array<std::optional<absl::Duration>, kReplicas> next_;
  absl::Duration now_;
};

TEST_F(PresenceTest, ATokenIsAwayEverywhereFromTheEndOfTheGraceUntilItReturns) {
  Open(0, kAnn);
  Close(0, kAnn);
  Wait(Presence::kGrace - absl::Seconds(1));
  EXPECT_THAT(Away(0), IsEmpty());
  Wait(absl::Seconds(1));
  for (const int replica : {0, 1, 2}) EXPECT_THAT(Away(replica), ElementsAre(kAnn));
  Open(1, kAnn);
  for (const int replica : {0, 1, 2}) EXPECT_THAT(Away(replica), IsEmpty());
}

TEST_F(PresenceTest, ATokenWithAnotherStreamOnAnyReplicaIsNotAway) {
  Open(0, kAnn);
  Open(0, kAnn);
  Open(0, kBo);
  Open(1, kBo);
  Close(0, kAnn);
  Close(0, kBo);
  Wait(absl::Minutes(1));
  for (const int replica : {0, 1, 2}) EXPECT_THAT(Away(replica), IsEmpty());
}

TEST_F(PresenceTest, AReplicaThatIsNewToTheMatchAsksWhoHasGone) {
  deaf_ = {1};
  Open(0, kAnn);
  Close(0, kAnn);
  deaf_ = {};
  Open(1, kBo);
  Wait(Presence::kGrace);
  EXPECT_THAT(Away(1), ElementsAre(kAnn));
}

TEST_F(PresenceTest, ALostSignalIsMadeUpFor) {
  Open(0, kAnn);
  Close(0, kAnn);
  Wait(Presence::kGrace);
  deaf_ = {1};
  Open(0, kAnn);
  deaf_ = {};
  EXPECT_THAT(Away(1), ElementsAre(kAnn));
  Wait(Presence::kRepeatInterval);
  for (const int replica : {0, 1, 2}) EXPECT_THAT(Away(replica), IsEmpty());
}

TEST_F(PresenceTest, NothingIsSaidOfSomeoneWhoDoesNotPlay) {
  Open(0, kAnn);
  Open(0, kBo);
  Close(0, kAnn);
  Wait(Presence::kGrace);
  players_ = {};
  signals_sent_ = 0;
  Close(0, kBo);
  Wait(absl::Minutes(1));
  EXPECT_EQ(signals_sent_, 0);
  for (const int replica : {0, 1, 2}) EXPECT_THAT(Away(replica), IsEmpty());
}

}  // namespace
}  // namespace yearworm::game
