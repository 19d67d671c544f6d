// Orders of events that the simulator's seeds seldom reach, set up on its parts.
#include <gtest/gtest.h>

#include "tests/simulator/cluster.h"

namespace yearworm::game::simulator {
namespace {

constexpr char kMatch[] = "00000000-0000-8000-8000-000000000001";
constexpr char kOtherMatch[] = "00000000-0000-8000-8000-000000000002";

// Stores a lobby whose stall clock, of two minutes, is running.
void StoreLobby(MemoryDatabase& database) {
  rules::State state;
  for (const rules::Command& command :
       {rules::Command{.action = rules::Create{kMatch, "CODE", "Ann's", {"Ann"}, nullptr}},
        rules::Command{.action = rules::Join{"Bo's", {"Bo"}}}}) {
    const Append append{.after = {kMatch, state.version, static_cast<uint64_t>(state.version)},
                        .row = {.version = state.version + 1,
                                .fingerprint = state.version + 1ULL,
                                .outcome = rules::Decide(state, command, database.Now()).value()},
                        .listing = Listing{"CODE", ""}};
    ASSERT_TRUE(database.Insert(append));
    rules::Apply(append.row.outcome, state);
  }
  ASSERT_TRUE(rules::NextDeadline(state).has_value());
}

// One replica, with room for one match, and no faults.
class RareOrder : public testing::Test {
 protected:
  RareOrder() {
    world.calm = true;
    StoreLobby(database);
    replica.matches->Start([](bool) {});
    while (!replica.app.shared.database_available) world.Step();
  }
  ~RareOrder() override { world.DropTasks(); }

  void Pass(absl::Duration time) {
    for (const absl::Duration end = world.now() + time; world.now() < end;) world.Step();
  }

  World world{/*seed=*/1};
  MemoryDatabase database{world};
  const MarkedDeck deck{};
  Replica replica{world, database, deck, {.max_matches = 1}};
};

// A stream whose client reads nothing.
class UnreadStream final : public Subscription {
 public:
  using Subscription::Close;
  using Subscription::ended;
  using Subscription::ending;
  using Subscription::Open;
  using Subscription::Subscription;

 private:
  void OnProgress() override {}
};

// It has stopped taking moves, so one that was sent on it would never be answered.
TEST_F(RareOrder, AStreamWhoseEndARestoreUndoesIsToldToResume) {
  const auto stream = std::make_shared<UnreadStream>(*replica.matches);
  v1::WatchMatchRequest watch;
  watch.set_match_id(kMatch);
  stream->Open(watch, {.token_hash = "Bo's"});
  replica.matches->Submit(kMatch,
                          CommandRequest{.requester = {.trusted = true},
                                         .command = {.action = rules::End{v1::END_REASON_EXPIRED}},
                                         .done = [](const auto&) {}});
  Pass(absl::Seconds(1));
  ASSERT_TRUE(stream->ended());

  database.Restore(/*commits=*/1);
  Pass(absl::Seconds(3));

  EXPECT_EQ(ReasonOf(stream->ending().value_or(absl::OkStatus())), "HISTORY_CHANGED");
  stream->Close();
}

// Otherwise a caller could open streams and hang up, without limit, while the database is slow.
TEST_F(RareOrder, AStreamThatIsClosedWhileItOpensKeepsItsPlaceUntilTheMatchAnswers) {
  FairPool places(/*capacity=*/1, /*allowance=*/1);
  auto place = std::make_shared<FairPool::Lease>(places.Open("an address"));
  ASSERT_TRUE(place->Resize(1));
  const auto stream = std::make_shared<UnreadStream>(*replica.matches);
  v1::WatchMatchRequest watch;
  watch.set_match_id(kMatch);
  stream->Open(watch, {.token_hash = "Bo's"}, std::exchange(place, nullptr));
  stream->Close();

  EXPECT_EQ(places.used(), 1);
  Pass(absl::Seconds(1));
  EXPECT_EQ(places.used(), 0);
}

TEST_F(RareOrder, AMatchThatItsOwnAnswerEvictsLeavesNoTimerBehind) {
  std::string other_answer;
  const auto ask_for_another = [&](const absl::StatusOr<CurrentMatch>& current) {
    ASSERT_TRUE(current.ok());
    replica.matches->Submit(kOtherMatch, ReadRequest{{.trusted = true}, [&](const auto& other) {
                                                       other_answer = ReasonOf(other.status());
                                                     }});
  };
  replica.matches->Submit(kMatch, ReadRequest{{.trusted = true}, ask_for_another});
  while (other_answer.empty()) world.Step();

  // The other match got the only place in the cache.
  EXPECT_EQ(other_answer, "MATCH_NOT_FOUND");
  EXPECT_LT(world.last_due(), absl::Seconds(10));
}

}  // namespace

}  // namespace yearworm::game::simulator
