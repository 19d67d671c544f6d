#include "services/game/postgres/subscribers.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/game/postgres/row_seal.h"

namespace yearworm::game {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string NewsOf(const std::optional<Word>& word) {
  return word ? word->replica + ":" + word->news : "nothing";
}

TEST(Subscribers, OnlyThoseWhoWatchAreToldAndALateOneLearnsWhatItMissed) {
  Subscribers audiences;
  audiences.NoteAlive("b", absl::Seconds(0));
  EXPECT_EQ(NewsOf(audiences.SetInterest("m", Interest::kHeld)), ":?");
  EXPECT_THAT(audiences.NoteCommit("m", 7), IsEmpty());
  EXPECT_EQ(NewsOf(audiences.Hear({"b", "m", "+"})), "b:7=");
  EXPECT_EQ(NewsOf(audiences.Hear({"b", "m", "+"})), "nothing");
  EXPECT_THAT(audiences.NoteCommit("m", 8), ElementsAre("b"));
  audiences.Hear({"b", "m", "-"});
  EXPECT_THAT(audiences.NoteCommit("m", 9), IsEmpty());
}

TEST(Subscribers, AReplicaSaysThatItWatchesOnlyWhileItDoes) {
  Subscribers audiences;
  EXPECT_EQ(NewsOf(audiences.SetInterest("m", Interest::kWatched)), ":+");
  EXPECT_EQ(NewsOf(audiences.Hear({"b", "m", "?"})), "b:+");
  EXPECT_EQ(NewsOf(audiences.Hear({"b", "m", "3=row"})), "nothing");
  EXPECT_EQ(NewsOf(audiences.SetInterest("m", Interest::kHeld)), "nothing");
  EXPECT_EQ(NewsOf(audiences.Hear({"b", "m", "?"})), "nothing");
  EXPECT_EQ(NewsOf(audiences.Hear({"b", "m", "4=row"})), "b:-");
}

TEST(Subscribers, ASilentReplicaIsForgotten) {
  Subscribers audiences;
  audiences.SetInterest("m", Interest::kHeld);
  for (const char* replica : {"b", "c"}) {
    audiences.NoteAlive(replica, absl::Seconds(0));
    audiences.Hear({replica, "m", "+"});
  }
  audiences.NoteAlive("c", absl::Seconds(3));
  EXPECT_EQ(audiences.CountOthers(absl::Seconds(4)), 1);
  EXPECT_THAT(audiences.NoteCommit("m", 2), ElementsAre("c"));
}

TEST(RowSeal, OpensOnlyAsThatRowWithThatSecretInTheSameFormat) {
  Append append{.after = {"m", 4, 44}, .row = {.version = 5, .fingerprint = 55, .receipt = {6, 7}}};
  append.row.outcome.set_time_micros(' ');
  const RowSeal seal("secret", 3);
  const std::string text = seal.Seal(append);
  const std::shared_ptr<const NextRow> next = seal.Open("m", 5, text);
  ASSERT_NE(next, nullptr);
  EXPECT_THAT((std::vector{next->fingerprint_before, next->row.fingerprint, next->row.receipt.key,
                           next->row.receipt.digest}),
              ElementsAre(44, 55, 6, 7));
  EXPECT_EQ(next->row.outcome.time_micros(), ' ');

  EXPECT_EQ(seal.Open("m", 6, text), nullptr);
  EXPECT_EQ(seal.Open("n", 5, text), nullptr);
  EXPECT_EQ(seal.Open("m", 5, text.substr(4)), nullptr);
  EXPECT_EQ(RowSeal("another", 3).Open("m", 5, text), nullptr);
  EXPECT_EQ(seal.Open("m", 5, RowSeal("secret", 4).Seal(append)), nullptr);
}

}  // namespace
}  // namespace yearworm::game
