#include "tests/rules/test_match.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "google/protobuf/text_format.h"

namespace yearworm::game::rules {
namespace {

using Words = std::pair<absl::string_view, absl::string_view>;

Words FirstWordAndRest(absl::string_view text) {
  return absl::StrSplit(absl::StripAsciiWhitespace(text), absl::MaxSplits(' ', 1));
}

int Number(absl::string_view text) { return std::stoi(std::string{text}); }

void Parse(const std::string& text, google::protobuf::Message& message) {
  if (!google::protobuf::TextFormat::MergeFromString(text, &message)) {
    throw std::invalid_argument("Cannot parse: " + text);
  }
}

}  // namespace

std::optional<Supply> DealFrom(const std::vector<stored::Song>& deck, const State& state) {
  const std::optional<DealWanted> wanted = NextDeal(state);
  if (!wanted) return std::nullopt;
  const int size = deck.size();
  Supply supply{.dealt_before = wanted->dealt_before};
  supply.shuffle.set_key("shuffle-key");
  supply.shuffle.set_size(size);
  if (wanted->shuffle != nullptr) supply.shuffle = *wanted->shuffle;
  for (int i = wanted->dealt_before; i < std::min(size, wanted->dealt_before + wanted->count);
       ++i) {
    supply.songs.push_back(deck[(supply.shuffle.start() + i) % size]);
  }
  return supply;
}

std::vector<stored::Song> SongsOf(const std::vector<int>& years) {
  std::vector<stored::Song> songs(years.size());
  for (size_t i = 0; i < years.size(); ++i) {
    songs[i].set_title(absl::StrCat("Song ", i));
    songs[i].set_artist(absl::StrCat("Band ", i));
    songs[i].set_year(years[i]);
    songs[i].set_qr_payload(absl::StrCat("https://music.example/", i));
  }
  return songs;
}

TestMatch::TestMatch(absl::string_view seats, const std::string& settings,
                     std::vector<stored::Song> deck)
    : deck_(std::move(deck)) {
  v1::Settings chosen;
  Parse(settings, chosen);
  for (const absl::string_view token : absl::StrSplit(seats, ' ')) {
    const Join join = JoinOf(token);
    Command command{.action = join};
    if (log_.empty()) {
      command.action =
          Create{"match", "CODE", join.token_hash, join.player_names, &chosen, {}, {}, join.team};
    }
    if (Try(command) != "OK") throw std::invalid_argument(refusal_.ToString());
  }
}

Join TestMatch::JoinOf(absl::string_view who) const {
  Join join{.token_hash = NewTokenHash()};
  if (const size_t colon = who.find(':'); colon != absl::string_view::npos) {
    join.team = std::string{who.substr(0, colon)};
    who.remove_prefix(colon + 1);
  }
  join.player_names = absl::StrSplit(who, absl::ByAnyChar("+- "), absl::SkipEmpty());
  return join;
}

void TestMatch::Do(absl::string_view lines) {
  for (const absl::string_view line : absl::StrSplit(lines, ';', absl::SkipWhitespace())) {
    if (Try(line) != "OK") {
      throw std::logic_error(absl::StrCat("'", line, "' was refused: ", refusal_.message()));
    }
  }
}

std::string TestMatch::Try(absl::string_view line) {
  auto [who, order] = FirstWordAndRest(line);
  if (who == "wait") {
    Wait(absl::Seconds(std::stod(std::string{order})));
    return "OK";
  }
  if (who == "join") return Try({.action = JoinOf(order)});
  int access_id = view_.host_access_id();
  v1::Move move;
  if (absl::ConsumePrefix(&who, "#")) {
    access_id = Number(who);
  } else if (const Person* member = FindMember(who)) {
    move.set_player_id(member->id);
    access_id = member->access_id;
  } else if (who != "host") {
    move.set_seat(Seat(who));
    access_id = state_.players.at(move.seat()).access_id;
  }
  const auto [verb, rest] = FirstWordAndRest(order);
  if (verb == "start") return Try({access_id, Start{}});
  if (verb == "reassign") return Try({access_id, ReassignSeat{Seat(rest), NewTokenHash()}});
  if (verb != "set") return TryMove(access_id, move, verb, rest);
  v1::Settings settings;
  Parse(std::string{rest}, settings);
  return Try({access_id, UpdateLobby{&settings, nullptr}});
}

std::string TestMatch::TryMove(int access_id, v1::Move move, absl::string_view verb,
                               absl::string_view rest) {
  Parse(absl::StrCat(verb, " {}"), move);
  if (rest.empty()) return Try(access_id, move);
  if (move.has_place()) move.mutable_place()->set_slot(Number(rest));
  if (move.has_take_back()) move.mutable_take_back()->set_turn(Number(rest));
  if (move.has_correct()) move.mutable_correct()->set_year(Number(rest));
  if (move.has_remove()) move.mutable_remove()->set_target_seat(Seat(rest));
  if (move.has_remove() && FindMember(rest) != nullptr) {
    move.mutable_remove()->set_target_player_id(FindMember(rest)->id);
  }
  if (move.has_override()) move.mutable_override()->set_author_seat(Seat(rest));
  if (move.has_guess()) *move.mutable_guess() = ParseGuess(rest);
  if (move.has_challenge()) {
    const auto [slot, name] = FirstWordAndRest(rest);
    move.mutable_challenge()->set_slot(Number(slot));
    if (!name.empty()) *move.mutable_challenge()->mutable_guess() = ParseGuess(name);
  }
  return Try(access_id, move);
}

std::string TestMatch::Try(int access_id, const v1::Move& move) {
  return Try({access_id, MakeMove{&move}});
}

std::string TestMatch::Try(Command command) {
  const std::optional<Supply> supply = deck_down_ ? std::nullopt : DealFrom(deck_, state_);
  if (supply && command.supply == nullptr) command.supply = &*supply;
  absl::StatusOr<stored::Outcome> outcome = Decide(state_, command, now_);
  refusal_ = outcome.status();
  if (!outcome.ok()) return ReasonOf(refusal_);
  Apply(*outcome, state_);
  log_.push_back(*std::move(outcome));
  FillView(state_, view_);
  return "OK";
}

std::string TestMatch::TryRematch(int access_id) {
  const State previous = std::exchange(state_, State());
  std::string answer = Try({access_id, CreateRematch{"rematch", "NEXT", &previous}});
  if (answer != "OK") state_ = previous;
  return answer;
}

v1::Guess TestMatch::ParseGuess(absl::string_view text) const {
  std::vector<std::string> fields = absl::StrSplit(text, absl::MaxSplits('/', 2));
  fields.resize(3);
  const auto field = [](const std::string& typed, const std::string& right) {
    return absl::StripAsciiWhitespace(typed) == "@" ? right : typed;
  };
  v1::Guess guess;
  guess.set_title(field(fields[0], state_.draw.song.title()));
  guess.set_artist(field(fields[1], state_.draw.song.artist()));
  if (!fields[2].empty()) guess.set_year(Number(fields[2]));
  return guess;
}

std::string TestMatch::NewTokenHash() const {
  return absl::StrCat("hash-", state_.token_hashes.size() + 1);
}

void TestMatch::Wait(absl::Duration duration) {
  const absl::Time end = now_ + duration;
  for (auto due = NextDeadline(state_); due && *due <= end; due = NextDeadline(state_)) {
    now_ = std::max(now_, *due);
    if (Try({.action = TimeOut{}}) != "OK") throw std::logic_error(refusal_.ToString());
  }
  now_ = end;
}

int TestMatch::Seat(absl::string_view name) const {
  for (int seat = 0; seat < view_.players_size(); ++seat) {
    if (view_.players(seat).name() == name) return seat;
  }
  const Person* member = FindMember(name);
  return member != nullptr ? state_.SeatOf(member->id) : -1;
}

const Person* TestMatch::FindMember(absl::string_view name) const {
  for (const Player& player : state_.players) {
    for (const Person& member : player.members) {
      if (member.name == name) return &member;
    }
  }
  return nullptr;
}

std::vector<std::string> TestMatch::Members(absl::string_view team) const {
  std::vector<std::string> names;
  for (const v1::Member& member : view_.players(Seat(team)).members())
    names.push_back(member.name());
  return names;
}

std::vector<int> TestMatch::Years(absl::string_view name) const {
  std::vector<int> years;
  for (const v1::Card& card : view_.players(Seat(name)).timeline()) years.push_back(card.year());
  return years;
}

std::vector<std::string> TestMatch::Titles(absl::string_view name) const {
  std::vector<std::string> titles;
  for (const v1::Card& card : view_.players(Seat(name)).timeline()) titles.push_back(card.title());
  return titles;
}

std::vector<std::string> TestMatch::Winners() const {
  std::vector<std::string> names;
  for (const int seat : view_.winner_seats()) names.push_back(view_.players(seat).name());
  return names;
}

std::optional<double> TestMatch::Left(v1::Clock clock) const {
  for (const v1::Deadline& deadline : view_.deadlines()) {
    if (deadline.clock() == clock) {
      return absl::ToDoubleSeconds(FromProto(deadline.expire_time()) - now_);
    }
  }
  return std::nullopt;
}

TestMatch Started(absl::string_view seats, const std::string& settings,
                  const std::vector<int>& years) {
  TestMatch match(seats, "challenge_window_seconds: 0 " + settings, SongsOf(years));
  match.Do("host start");
  return match;
}

TestMatch Playing(absl::string_view seats, const std::string& settings, std::vector<int> years) {
  years.insert(years.end(), 30, 2020);
  return Started(seats, settings, years);
}

}  // namespace yearworm::game::rules
