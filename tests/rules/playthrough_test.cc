// Replays the files in playthroughs/, so that a change to the rules shows as a diff. Their indented
// lines are the match's answers: YEARWORM_UPDATE_PLAYTHROUGHS=1 writes those anew.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

// From "1974 | Waterloo | ABBA".
stored::Song ParseSong(absl::string_view line) {
  const std::vector<std::string> fields = absl::StrSplit(line, " | ");
  stored::Song song;
  song.set_year(std::stoi(fields.at(0)));
  song.set_title(fields.at(1));
  song.set_artist(fields.at(2));
  song.set_qr_payload("link");
  return song;
}

// "CARD_FATE_KEPT" becomes "kept".
std::string Word(const std::string& value, absl::string_view prefix) {
  return absl::AsciiStrToLower(absl::StripPrefix(value, prefix));
}

std::string Tell(const v1::Card& card) {
  return absl::StrCat(card.title(), ", ", card.artist(), ", ", card.year());
}

std::string Tell(const v1::Attempt& attempt, const v1::Match& view) {
  std::string text = absl::StrCat("\n      ", view.players(attempt.seat()).name(), ": ");
  text += !attempt.has_slot() ? "no slot" : attempt.slot_right() ? "right slot" : "wrong slot";
  if (!attempt.has_guess()) return text;
  return absl::StrCat(text, attempt.name_right() ? ", right name" : ", wrong name",
                      attempt.near_miss() ? " (near miss)" : "",
                      attempt.overridden() ? " (overridden)" : "");
}

std::string Tell(const v1::Result& result, const v1::Match& view) {
  return absl::StrCat(Tell(result.card()), ": ",
                      Word(v1::CardFate_Name(result.fate()), "CARD_FATE_"),
                      result.has_placement() ? Tell(result.placement(), view) : "",
                      result.has_challenge() ? Tell(result.challenge(), view) : "");
}

std::string TellTable(const v1::Match& view) {
  return absl::StrJoin(view.players(), "; ", [](std::string* text, const v1::Player& player) {
    absl::StrAppend(text, player.name());
    for (const v1::Card& card : player.timeline()) absl::StrAppend(text, " ", card.year());
  });
}

// Empty for an event that only repeats its command.
std::string Tell(const v1::Event& event, const v1::Match& view) {
  const auto name = [&view](int seat) { return view.players(seat).name(); };
  switch (event.kind_case()) {
    case v1::Event::kTurnStarted:
      return absl::StrCat("turn ", event.turn_started().number(), " is ",
                          name(event.turn_started().seat()), "'s: ", TellTable(view));
    case v1::Event::kTokensChanged:
      return absl::StrCat(
          name(event.tokens_changed().seat()), "'s tokens: ", event.tokens_changed().tokens(), " (",
          Word(v1::TokenReason_Name(event.tokens_changed().reason()), "TOKEN_REASON_"), ")");
    case v1::Event::kCardDiscarded:
      return absl::StrCat(Tell(event.card_discarded().card()), ": out of play");
    case v1::Event::kCardRevealed:
      return Tell(event.card_revealed().result(), view);
    case v1::Event::kNameOverridden:
      return Tell(event.name_overridden().result(), view);
    case v1::Event::kYearCorrected:
      return Tell(event.year_corrected().result(), view);
    case v1::Event::kClockExpired:
      return "time-out: " + Word(v1::Clock_Name(event.clock_expired().clock()), "CLOCK_");
    case v1::Event::kMatchFinished:
      return absl::StrCat(Word(v1::EndReason_Name(view.end_reason()), "END_REASON_"), ": ",
                          TellTable(view), "\n      won by ",
                          absl::StrJoin(view.winner_seats(), " and ",
                                        [&](std::string* text, int seat) { *text += name(seat); }));
    default:
      return "";
  }
}

std::string Answer(TestMatch& match, absl::string_view command) {
  const size_t rows_before = match.log().size();
  if (match.Try(command) != "OK")
    return absl::StrCat("    refused: ", match.refusal().message(), "\n");
  std::string answer;
  for (size_t row = rows_before; row < match.log().size(); ++row) {
    for (const v1::Event& event : match.log()[row].events()) {
      const std::string told = Tell(event, match.view());
      if (!told.empty()) absl::StrAppend(&answer, "    ", told, "\n");
    }
  }
  return answer;
}

class Playthrough : public ::testing::TestWithParam<std::string> {};

TEST_P(Playthrough, ReplaysAsWritten) {
  const std::string path = YEARWORM_SOURCE_DIR "/tests/rules/playthroughs/" + GetParam() + ".txt";
  std::stringstream written;
  written << std::ifstream(path).rdbuf();

  std::string replayed;
  std::string settings;
  std::vector<stored::Song> deck;
  std::optional<TestMatch> match;
  for (std::string line; std::getline(written, line);) {
    absl::string_view rest = line;
    if (absl::StartsWith(rest, " ")) continue;
    absl::StrAppend(&replayed, line, "\n");
    if (absl::ConsumePrefix(&rest, "settings ")) {
      settings = std::string{rest};
    } else if (absl::ConsumePrefix(&rest, "song ")) {
      deck.push_back(ParseSong(rest));
    } else if (absl::ConsumePrefix(&rest, "players ")) {
      match.emplace(rest, settings, deck);
    } else if (!rest.empty() && !absl::StartsWith(rest, "# ")) {
      replayed += Answer(match.value(), rest);
    }
  }
  ASSERT_TRUE(match && match->view().finished()) << replayed;
  if (std::getenv("YEARWORM_UPDATE_PLAYTHROUGHS") != nullptr) std::ofstream(path) << replayed;
  EXPECT_EQ(replayed, written.str());
}

INSTANTIATE_TEST_SUITE_P(Modes, Playthrough,
                         ::testing::Values("original", "chill", "pro", "quick_fire"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace yearworm::game::rules
