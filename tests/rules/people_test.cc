// What a match adds to the standings, and erasing a player from it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "google/protobuf/text_format.h"
#include "services/game/rules/eraser.h"
#include "services/game/rules/records.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

// The starters are from 1980 and all other songs from 2020, so slot 0 is wrong.
TestMatch AnnsLobby(const std::string& settings) {
  std::vector years(30, 2020);
  years[0] = years[1] = 1980;
  return {"Ann", "challenge_window_seconds: 0 " + settings, SongsOf(years)};
}

std::string JoinAsPerson(TestMatch& match, const std::string& name, const std::string& id) {
  return match.Try({.action = Join{std::to_string(match.view().version()), {name}, {id}}});
}

std::vector<stored::Outcome> Erased(const TestMatch& match, const ErasureTarget& target) {
  Eraser eraser(target);
  for (const stored::Outcome& row : match.log()) eraser.Read(row);
  std::vector<stored::Outcome> log = match.log();
  for (const RewrittenRow& row : eraser.RewrittenRows()) log[row.version - 1] = row.outcome;
  log.push_back(eraser.Notice(match.now()));
  return log;
}

State Replayed(const std::vector<stored::Outcome>& log) {
  State state;
  for (const stored::Outcome& row : log) Apply(row, state);
  return state;
}

std::string Text(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  EXPECT_TRUE(printer.PrintToString(message, &text));
  return text;
}

std::string BytesOf(const std::vector<stored::Outcome>& log) {
  std::string bytes;
  for (const stored::Outcome& row : log) bytes += row.SerializeAsString();
  return bytes;
}

TEST(People, APersonHasOneSeatAtATime) {
  TestMatch m = AnnsLobby("");
  ASSERT_EQ(JoinAsPerson(m, "Bo", "id-7"), "OK");
  EXPECT_EQ(JoinAsPerson(m, "Robert", "id-7"), "PERSON_SEATED");
  EXPECT_EQ(JoinAsPerson(m, "Cy", std::string(129, 'x')), "BAD_PERSON");
  EXPECT_EQ(m.Try({.action = Join{"x", {"Cy", "Di"}, {"id-8"}}}), "BAD_PERSON");
  EXPECT_EQ(m.Try({.action = Join{"x", {"Cy", "Di"}, {"", "id-8"}}}), "OK");
  EXPECT_EQ(m.state().players[m.Seat("Di")].person_id, "id-8");
  m.Do("Bo leave");
  EXPECT_EQ(JoinAsPerson(m, "Robert", "id-7"), "OK");
}

TEST(People, TheStandingsCountEachResultAsItWasLastSettled) {
  TestMatch m = AnnsLobby("");
  ASSERT_EQ(JoinAsPerson(m, "Bo", "id-7"), "OK");
  m.Do(
      "host start; Ann place 0; Ann guess typo / @; Bo challenge 1; Ann reveal; Bo override; host "
      "next");
  m.Do(
      "Bo place 0; Bo guess no / no; Bo reveal; host correct 1970; host next; Ann place 0; host "
      "finish");
  const auto standings = StandingsOf(m.state());
  EXPECT_EQ(Text(standings.at("name ann")),
            "name: \"Ann\" matches: 1 placements: 1 guesses: 1 right_guesses: 1 ");
  EXPECT_EQ(Text(standings.at("person id-7")),
            "name: \"Bo\" person_id: \"id-7\" matches: 1 wins: 1 placements: 1 right_placements: 1 "
            "guesses: 1 challenges: 1 challenges_won: 1 ");
}

TEST(People, AnErasureTakesOutTheNameIdAndGuessesAndChangesNothingElse) {
  TestMatch m = AnnsLobby("mode: MODE_PRO first_player: 'zebedee'");
  ASSERT_EQ(JoinAsPerson(m, "Zebedee", "id-quux"), "OK");
  m.Do("host set target: 9; host start; Zebedee place 1; Zebedee guess quux one / quux two");
  m.Do("Zebedee reveal; Ann override; host correct 2019; host next");
  m.Do(
      "Ann place 0; Ann guess mine / mine; Zebedee challenge 1 quux three / @; Ann reveal; host "
      "next");
  m.Do("Zebedee guess quux face down; wait 3");

  const std::vector<stored::Outcome> log = Erased(m, {.person_id = "id-quux"});
  EXPECT_THAT(BytesOf(log), Not(HasSubstr("quux")));
  EXPECT_THAT(BytesOf(log), Not(HasSubstr("ebedee")));
  EXPECT_THAT(BytesOf(log), HasSubstr("mine"));

  v1::Match expected = m.view();
  expected.set_version(expected.version() + 1);
  expected.mutable_players(1)->set_name("Erased player 2");
  expected.mutable_players(1)->set_erased(true);
  expected.mutable_settings()->set_first_player("Erased player 2");
  v1::Match view;
  FillView(Replayed(log), view);
  EXPECT_EQ(Text(view), Text(expected));
}

TEST(People, AnErasureFindsWhoLeftTheLobbyAndSparesWhoTookTheirName) {
  TestMatch m = AnnsLobby("");
  ASSERT_EQ(JoinAsPerson(m, "Zebedee", "id-1"), "OK");
  m.Do("Zebedee leave");
  ASSERT_EQ(JoinAsPerson(m, "Erased player 2", "id-2"), "OK");
  const std::vector<stored::Outcome> log = Erased(m, {.name = "ZEBEDEE"});
  EXPECT_THAT(BytesOf(log), Not(HasSubstr("Zebedee")));
  EXPECT_NE(log[1].events(0).player_joined().name(), "Erased player 2");

  ASSERT_EQ(JoinAsPerson(m, "Zebedee", "id-3"), "OK");
  m.Do("host set first_player: 'Zebedee'");
  EXPECT_EQ(Replayed(Erased(m, {.person_id = "id-1"})).active().name, "Zebedee");
}

TEST(People, AnErasedPlayerStaysOutOfTheStandingsOfTheRematchToo) {
  TestMatch m = AnnsLobby("");
  m.Do("join Zebedee; host start; Ann place 0; wait 5; Ann reveal; host finish");
  const State erased = Replayed(Erased(m, {.name = "Zebedee"}));
  EXPECT_EQ(StandingsOf(erased).size(), 1U);
  const auto first_row = Decide({}, {1, CreateRematch{"rematch", "NEXT", &erased}}, m.now());
  EXPECT_TRUE(Replayed({first_row.value()}).players[1].erased);
}

}  // namespace
}  // namespace yearworm::game::rules
