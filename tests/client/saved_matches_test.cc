#include "client/cli/saved_matches.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "client/launcher/files.h"

namespace yearworm::client {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

class SavedMatchesTest : public ::testing::Test {
 protected:
  ~SavedMatchesTest() override { std::filesystem::remove_all(home_); }

  const std::filesystem::path home_ = ::testing::TempDir() + NewSecret();
  const SavedMatches saved_{home_, ""};
};

TEST_F(SavedMatchesTest, KeepsEachTokenOnceAndCarriesItToARematch) {
  ASSERT_TRUE(saved_.Save("a", {"first=\n", 1}).ok());
  ASSERT_TRUE(saved_.Save("a", {"second", 2, true}).ok());
  ASSERT_TRUE(saved_.Save("A", {"second", 2, true}).ok());
  ASSERT_TRUE(saved_.CarryOver("a", "b").ok());
  EXPECT_THAT(saved_.Tokens("b"),
              ElementsAre(FieldsAre("first=\n", 1, false), FieldsAre("second", 2, true)));
}

TEST_F(SavedMatchesTest, LosesNoTokenWhenManyAreSavedAtOnce) {
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([this] { EXPECT_TRUE(saved_.Save("a", {NewSecret()}).ok()); });
  }
  threads.clear();
  EXPECT_EQ(saved_.Tokens("a").size(), 8U);
}

TEST_F(SavedMatchesTest, RefusesAnIdThatWouldLeadOutOfTheHome) {
  EXPECT_FALSE(saved_.Save("../outside", {"token"}).ok());
  EXPECT_FALSE(std::filesystem::exists(home_));
}

TEST_F(SavedMatchesTest, ListsOnlyTheMatchesOfItsOwnServer) {
  ASSERT_TRUE(saved_.Save("a", {"token"}).ok());
  EXPECT_THAT(saved_.MatchIds(), ElementsAre("a"));
  EXPECT_THAT(SavedMatches(home_, "elsewhere:7410").MatchIds(), IsEmpty());
}

TEST_F(SavedMatchesTest, RemembersTheLastMatch) {
  EXPECT_FALSE(saved_.Last());
  ASSERT_TRUE(saved_.SetLast({"a", "host:1,host:2", {3, 4}}).ok());
  EXPECT_THAT(saved_.Last(),
              ::testing::Optional(FieldsAre("a", "host:1,host:2", ElementsAre(3, 4))));
}

}  // namespace
}  // namespace yearworm::client
