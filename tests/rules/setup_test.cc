// Rules S1 to S5, the settings, and the hand of songs.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/game/rules/move_table.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TestMatch Lobby(absl::string_view seats, const std::string& settings = "", int songs = 60) {
  return {seats, settings, SongsOf(std::vector<int>(songs, 1990))};
}

std::string TryJoin(TestMatch& match, const std::string& name) {
  return match.Try({.action = Join{"hash", {name}}});
}

TEST(Setup, S1_ByDefaultTheFirstSeatBeginsAnOriginalMatchToTenCards) {
  TestMatch m = Lobby("Ann Bo");
  m.Do("host start");
  EXPECT_EQ(m.view().settings().mode(), v1::MODE_ORIGINAL);
  EXPECT_EQ(m.view().settings().target(), 10);
  EXPECT_THAT(m.view().settings().decks(), ElementsAre("builtin"));
  EXPECT_EQ(m.Active(), "Ann");
}

TEST(Setup, S1_AMatchHasOneToTwentyPlayers) {
  TestMatch m = Lobby("-");
  EXPECT_EQ(m.Try("host start"), "NO_PLAYERS");
  for (int i = 0; i < 20; ++i) m.Do(absl::StrCat("join P", i));
  EXPECT_EQ(m.Try("join Extra"), "MATCH_FULL");
  m.Do("join; host start");
  EXPECT_EQ(m.view().players_size(), 20);
  EXPECT_EQ(Lobby("Ann").Try("host start"), "OK");
}

TEST(Setup, S1_TheFirstPlayerIsChosenByNameAndMustHaveJoinedByTheStart) {
  TestMatch m = Lobby("Ann Bo", "first_player: 'CY'");
  EXPECT_EQ(m.Try("host start"), "FIRST_PLAYER_NOT_FOUND");
  m.Do("join Cy; host start");
  EXPECT_EQ(m.Active(), "Cy");
  EXPECT_THAT(m.view().turn_order(), ElementsAre(2, 0, 1));
}

TEST(Setup, S1_ASettingOutOfRangeIsRefusedByName) {
  TestMatch m = Lobby("Ann");
  m.Do("host set target: 2; host set target: 50");
  for (const std::string setting :
       {"target: 1", "target: 51", "starting_tokens: 6", "starting_tokens: -1", "min_year: 999",
        "max_year: 3000", "preview_seconds: 3601", "challenge_window_seconds: -1",
        "challenge_answer_seconds: 0", "result_seconds: 3601", "turn_seconds: -5"}) {
    EXPECT_EQ(m.Try("host set " + setting), "BAD_SETTING");
    EXPECT_THAT(MessageOf(m.refusal()), HasSubstr(setting.substr(0, setting.find(':'))));
  }
  for (const std::string setting :
       {"mode: 9", "name_bonus: 9", "name_to_win: 9", "min_year: 1999 max_year: 1980", "tags: ''",
        "decks: '\\033[2J'", "rounds: 101"}) {
    EXPECT_EQ(m.Try("host set " + setting), "BAD_SETTING") << setting;
  }
  std::string decks;
  for (int deck = 1; deck <= 101; ++deck) {
    decks += " decks: '" + std::to_string(deck) + "'";
    EXPECT_EQ(m.Try("host set" + decks), deck <= 100 ? "OK" : "BAD_SETTING");
  }
  EXPECT_EQ(m.Try("host set tags: '" + std::string(100'000, 'x') + "'"), "BAD_SETTING");
}

TEST(Setup, S2_EachPlayerGetsAStarterAndTheModesTokens) {
  TestMatch m = Started("Ann Bo", "", {1970, 1980, 1990, 2000, 2010});
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1970));
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1980));
  EXPECT_EQ(m.Tokens("Bo"), 2);
  EXPECT_EQ(m.view().cards_left(), 2);
}

TEST(Setup, S2_NoSongComesTwiceThroughManyTopUps) {
  TestMatch m = Started("Ann", "", std::vector<int>(100, 1990));
  for (int song = 1; song < 99; ++song) {
    ASSERT_EQ(m.view().turn().qr_payload(), absl::StrCat("https://music.example/", song));
    ASSERT_LE(m.state().hand.size(), kLowHand + kTopUpCards);
    m.Do("host replace");
  }
  EXPECT_EQ(m.Try("host replace"), "DECK_EMPTY");
}

TEST(Setup, S3_TheStarterCountsTowardTheTarget) {
  TestMatch m = Playing("Ann", "target: 2", {1980, 1990});
  m.Do("Ann place 1; Ann reveal; Ann next");
  EXPECT_EQ(m.view().end_reason(), v1::END_REASON_TARGET_REACHED);
}

TEST(Setup, S4_AStartWithTooFewSongsSaysHowManyAreNeeded) {
  for (const int songs : {0, 3, 4}) {
    TestMatch m = Lobby("Ann Bo Cy Di", "", songs);
    EXPECT_EQ(m.Try("host start"), "DECK_TOO_SMALL");
    EXPECT_THAT(MessageOf(m.refusal()), HasSubstr("at least 5 songs"));
  }
  EXPECT_EQ(Lobby("Ann Bo Cy Di", "", 5).Try("host start"), "OK");
}

TEST(Setup, S5_OnlyTheHostChangesSettingsAndStartsAndNeedsNoSeat) {
  TestMatch m = Lobby("- Ann");
  EXPECT_EQ(m.Try("Ann set target: 3"), "HOST_ONLY");
  EXPECT_EQ(m.Try("Ann start"), "HOST_ONLY");
  EXPECT_EQ(m.Try("Ann place 0"), "MATCH_NOT_STARTED");
  m.Do("host set target: 3; host set mode: MODE_CHILL; host start");
  EXPECT_EQ(m.view().settings().target(), 3);
  EXPECT_EQ(m.Tokens("Ann"), 3);
  EXPECT_EQ(m.Try("host set target: 4"), "MATCH_STARTED");
  EXPECT_EQ(m.Try("host start"), "MATCH_STARTED");
}

TEST(Setup, S5_AnUpdateMaskPutsAnUnsetFieldBackToItsDefault) {
  TestMatch m = Lobby("Ann", "target: 3 turn_seconds: 20 tags: 'pop'");
  v1::Settings changes;
  changes.add_tags("rock");
  changes.set_result_seconds(1);
  google::protobuf::FieldMask mask;
  for (const char* path : {"target", "tags", "target"}) mask.add_paths(path);
  ASSERT_EQ(m.Try({1, UpdateLobby{&changes, &mask}}), "OK");
  EXPECT_EQ(m.view().settings().target(), 10);
  EXPECT_EQ(m.view().settings().turn_seconds(), 20);
  EXPECT_EQ(m.view().settings().result_seconds(), 10);
  EXPECT_THAT(m.view().settings().tags(), ElementsAre("rock"));
  mask.add_paths("colour");
  EXPECT_EQ(m.Try({1, UpdateLobby{&changes, &mask}}), "BAD_SETTING");
  EXPECT_THAT(MessageOf(m.refusal()), HasSubstr("colour"));
}

TEST(Setup, S5_ANameIsTakenWhateverItsCase) {
  TestMatch m = Lobby("Alice Straße Ярослав José");
  for (const char* name : {"alice", " ALICE ", "Ａlice", "STRASSE", "ЯРОСЛАВ", "Jose\u0301"}) {
    EXPECT_EQ(TryJoin(m, name), "NAME_TAKEN") << name;
  }
  EXPECT_EQ(m.Try("join Bo bo"), "NAME_TAKEN");
  EXPECT_EQ(m.view().players_size(), 4);
}

// The answer to the second of two people who join.
std::string JoinBeside(const std::string& first, const std::string& second) {
  TestMatch match = Lobby("-");
  EXPECT_EQ(TryJoin(match, first), "OK") << first;
  return TryJoin(match, second);
}

TEST(Setup, S5_ANameIsTakenWhateverInvisibleCharactersAreAdded) {
  for (const std::string unseen :
       {"\u2800", "\u3164", "\u115F", "\uFFA0", "\u200B", "\u200D", "\u2060", "\uFEFF", "\u00AD",
        "\u034F", "\uFE0F", "\uFFF9", "\uFFFC", "\u1680\u200B", "\U0001D159", "\U000E0041"}) {
    EXPECT_EQ(JoinBeside("Ann", "Ann" + unseen), "NAME_TAKEN") << unseen;
    EXPECT_EQ(JoinBeside(unseen + "ann", "Ann"), "NAME_TAKEN") << unseen;
    EXPECT_EQ(JoinBeside("민준", "민준" + unseen), "NAME_TAKEN") << unseen;
    EXPECT_EQ(JoinBeside("🎸", "🎸" + unseen), "NAME_TAKEN") << unseen;
    EXPECT_EQ(JoinBeside("Ann", unseen), "BAD_NAME") << unseen;
  }
  EXPECT_EQ(JoinBeside("Ann Lee", "Ann\u2800 Lee"), "NAME_TAKEN");
  EXPECT_EQ(JoinBeside("Ann", "\u2800 \u3164\u2800"), "BAD_NAME");
  EXPECT_EQ(JoinBeside("Ann", "\u0301"), "BAD_NAME");
}

TEST(Setup, S5_ANameIsTakenIfItLooksLikeAnother) {
  const std::pair<std::string, std::string> twins[] = {
      {"Ann", "\u0410nn"},                    // A Cyrillic A
      {"ANN", "\u0430nn"},                    // and in another case
      {"Ann", "\u0391nn"},                    // A Greek A
      {"Bo", "\u0412\u043E"},                 // Wholly Cyrillic
      {"Анна", "Aнна"},                       // A Latin A
      {"Νίκος", "Nίκος"},                     // A Latin N
      {"Cy", "\u03F9y"},                      // A Greek sigma
      {"Dee", "\u13A0ee"},                    // Cherokee
      {"Tom", "\u0422o\U0001D5C6"},           // Cyrillic and mathematical
      {"Bill", "BiII"},                       // Two capital i
      {"Bill", "Bi\uFF29\uFF29"},             // at full width
      {"BOB", "B0B"},                         // A zero
      {"Kim", "Ki\u0307m"},                   // A dot on the dot
      {"José", "Jos\u00E9\u0301"},            // An accent twice
      {"Zoë", "Zo\u0451"},                    // A Cyrillic ë
      {"O'Neil", "O\u2019Neil"},              // A curly apostrophe
      {"カナ", "\u529Bナ"},                   // A kanji for a kana
      {"كريم", "\u06A9\u0631\u06CC\u0645"}};  // From a Persian keyboard
  for (const auto& [name, twin] : twins) {
    EXPECT_EQ(JoinBeside(name, twin), "NAME_TAKEN") << name;
    EXPECT_EQ(JoinBeside(twin, name), "NAME_TAKEN") << name;
  }
  EXPECT_EQ(Lobby("-").Try("join Ann \u0410nn"), "NAME_TAKEN");
}

TEST(Setup, S5_DifferentNamesInAnyScriptSitSideBySide) {
  const std::pair<std::string, std::string> neighbours[] = {{"Ann", "Anna"},
                                                            {"Ann", "Анна"},
                                                            {"Jose", "José"},
                                                            {"Ian", "Lan"},
                                                            {"Amie", "Arnie"},
                                                            {"Ema", "Erna"},
                                                            {"Al", "Ai"},
                                                            {"Team 1", "Team L"},
                                                            {"Bot 1", "Bot 11"},
                                                            {"Jo Ann", "Joann"},
                                                            {"Аня", "Яна"},
                                                            {"Вера", "Bera"},
                                                            {"Νίκος", "Νίκη"},
                                                            {"עידו", "עידן"},
                                                            {"ثریا", "پریا"},
                                                            {"แดง", "แตง"},
                                                            {"राम", "रमा"},
                                                            {"李土", "李士"},
                                                            {"さくら", "サクラ"},
                                                            {"옥기", "오끼"},
                                                            {"민준 1", "민준 2"},
                                                            {"🎸", "🎹"},
                                                            {"🌙", "🌒"},
                                                            {"👍🏻", "👍🏿"},
                                                            {"👩‍🎤", "👨‍🎤"},
                                                            {"🇸🇪", "🇫🇮"},
                                                            {"❤️", "💙"},
                                                            {"Ann", "Ann 🎸"},
                                                            {"⠁⠝⠝", "⠃⠕"},
                                                            {"?", "!"}};
  for (const auto& [one, other] : neighbours) {
    EXPECT_EQ(JoinBeside(one, other), "OK") << one;
    EXPECT_EQ(JoinBeside(other, one), "OK") << one;
  }
}

TEST(Setup, S5_AStoredMatchWithLookAlikeNamesPlaysOnAndKeepsItsFirstPlayer) {
  TestMatch m = Lobby("Ann Bo Cy Di", "first_player: 'Ann\u2800'");
  std::vector<stored::Outcome> log = m.log();
  const std::string names[] = {"Ann", "\u0410nn", "Ann\u2800", "\u2800"};
  State state;
  for (stored::Outcome& outcome : log) {
    for (v1::Event& event : *outcome.mutable_events()) {
      if (!event.has_player_joined()) continue;
      event.mutable_player_joined()->set_name(names[event.player_joined().seat()]);
    }
    Apply(outcome, state);
  }
  const std::optional<Supply> supply = DealFrom(SongsOf(std::vector<int>(60, 1990)), state);
  const auto started = Decide(state, {1, Start{}, supply ? &*supply : nullptr}, m.now());
  ASSERT_TRUE(started.ok()) << started.status();
  Apply(*started, state);
  EXPECT_EQ(state.active_seat, 2);
  EXPECT_EQ(state.players[3].name, "\u2800");
  EXPECT_EQ(CheckMove(state, 2, v1::MOVE_KIND_PLACE), Obstacle::kNone);
}

TEST(Setup, AnUnknownKindOfMoveIsRefusedEvenForTheActivePlayer) {
  TestMatch m = Lobby("Ann Bo");
  m.Do("host start");
  for (const int number : {0, v1::MoveKind_MAX + 1, -1}) {
    const auto kind = static_cast<v1::MoveKind>(number);
    for (const int actor : {kHostRole, 0, 1}) {
      EXPECT_EQ(ReasonOf(Explain(CheckMove(m.state(), actor, kind), m.state(), kind, 0)),
                "BAD_MOVE");
    }
  }
}

TEST(Setup, S5_ANameIsShortPrintableAndNotBlank) {
  TestMatch m = Lobby("-");
  for (const char* name : {"", "  ", "\u200B", "A\nB", "\x1B[31mRed", "\u202Eevil", "\xFF"}) {
    EXPECT_EQ(TryJoin(m, name), "BAD_NAME");
  }
  EXPECT_EQ(TryJoin(m, std::string(33, 'x')), "NAME_TOO_LONG");
  EXPECT_EQ(TryJoin(m, std::string(100'000, 'x')), "NAME_TOO_LONG");
  std::string longest;
  for (int i = 0; i < kMaxNameCharacters; ++i) longest += "봄";
  EXPECT_EQ(TryJoin(m, longest), "OK");
  EXPECT_EQ(TryJoin(m, " Bo'); DROP TABLE 👩‍🎤 "), "OK");
  EXPECT_EQ(m.view().players(1).name(), "Bo'); DROP TABLE 👩‍🎤");
}

TEST(Setup, S5_SpectatorsJoinAtAnyTimeAndCannotMove) {
  TestMatch m = Lobby("Ann -");
  m.Do("host start; join");
  EXPECT_EQ(m.Try("#3 finish"), "NO_SEAT");
  m.Do("Ann finish; join");
  EXPECT_EQ(FindAccess(m.state(), "hash-4"), 4);
  EXPECT_EQ(FindAccess(m.state(), "hash-5"), std::nullopt);
}

TEST(Setup, ACrowdOfSpectatorsIsBoundedAndLeavesRoomForPlayers) {
  TestMatch m = Lobby("Ann");
  for (int i = 1; i < kMaxAccessTokensForSpectators; ++i) m.Do("join");
  EXPECT_EQ(m.Try("join"), "TOO_MANY_ACCESS_TOKENS");
  EXPECT_EQ(m.Try("join Bo"), "OK");
}

TEST(Setup, LobbySeatsCloseUpAndADepartedFirstPlayerIsForgotten) {
  TestMatch m = Lobby("Ann Bo Cy", "first_player: 'Bo'");
  m.Do("Bo leave");
  EXPECT_EQ(m.Seat("Cy"), 1);
  m.Do("join Bo; host start");
  EXPECT_EQ(m.Active(), "Ann");
}

TEST(Setup, AnEmptyLobbyStaysOpenOnlyForAHostWithoutASeat) {
  TestMatch television = Lobby("- Ann");
  television.Do("Ann leave");
  EXPECT_EQ(television.view().phase(), v1::PHASE_LOBBY);
  TestMatch phone = Lobby("Ann");
  phone.Do("Ann leave");
  EXPECT_EQ(phone.view().end_reason(), v1::END_REASON_NOBODY_LEFT);
}

std::vector<int> MoreThanAHand() {
  std::vector<int> years(kTopUpCards + 1, 1980);
  return years;
}

TEST(Hand, AnEmptyHandIsUnavailableAndNeverTheEndOfTheDeck) {
  TestMatch m = Lobby("Ann");
  m.set_deck_down(true);
  EXPECT_EQ(m.Try("host start"), "DECK_UNAVAILABLE");
  m.set_deck_down(false);
  m.Do("host start");
  m.set_deck_down(true);
  for (int i = 0; i < kTopUpCards; ++i) m.Do("host replace");
  m.Do("Ann place 0; Ann reveal");
  EXPECT_EQ(m.Try("Ann next"), "DECK_UNAVAILABLE");
  EXPECT_EQ(m.refusal().code(), absl::StatusCode::kUnavailable);
  m.set_deck_down(false);
  m.Do("Ann next");
  EXPECT_EQ(m.view().turn().qr_payload(), absl::StrCat("https://music.example/", kTopUpCards + 2));
}

TEST(Hand, ATimeOutSucceedsWithNoCardAtHand) {
  TestMatch m = Playing("Ann", "turn_seconds: 5", MoreThanAHand());
  m.set_deck_down(true);
  for (int i = 0; i < kTopUpCards; ++i) m.Do("host replace");
  m.Do("wait 60");
  EXPECT_EQ(m.view().phase(), v1::PHASE_RESULT);
  m.set_deck_down(false);
  EXPECT_EQ(m.Try("Ann next"), "OK");
}

TEST(Hand, SongsThatAreNotTheMatchsNextAreLeftAlone) {
  TestMatch m = Playing("Ann", "", MoreThanAHand());
  const int dealt = m.state().cards_dealt();
  const auto offer = [&](int dealt_before, const std::string& key) {
    Supply supply{*m.state().shuffle, dealt_before, SongsOf({1950, 1951, 1952})};
    supply.shuffle.set_key(key);
    m.Try({.action = Join{"spectator"}, .supply = &supply});
    return m.state().cards_dealt() - dealt;
  };
  EXPECT_EQ(offer(dealt + 1, "shuffle-key"), 0);
  EXPECT_EQ(offer(dealt - 3, "shuffle-key"), 0);
  EXPECT_EQ(offer(dealt, "another-key"), 0);
  EXPECT_EQ(offer(dealt - 1, "shuffle-key"), 2);
}

}  // namespace
}  // namespace yearworm::game::rules
