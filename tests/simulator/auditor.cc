#include "tests/simulator/auditor.h"

#include <algorithm>
#include <set>

#include "api/refusal.h"
#include "tests/simulator/marked_deck.h"

namespace yearworm::game::simulator {
namespace {

void ClearErasable(google::protobuf::Message& message) {
  if (message.GetDescriptor() == v1::Guess::descriptor()) return message.Clear();
  if (auto* settings = dynamic_cast<v1::Settings*>(&message)) return settings->clear_first_player();
  // A lobby's active seat follows from the name of its first player.
  if (auto* view = dynamic_cast<v1::Match*>(&message);
      view != nullptr && view->phase() == v1::PHASE_LOBBY)
    view->clear_active_seat();
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const auto* field : fields) {
    if (field->message_type() == nullptr) continue;
    if (!field->is_repeated()) ClearErasable(*reflection.MutableMessage(&message, field));
    for (int i = 0; field->is_repeated() && i < reflection.FieldSize(message, field); ++i) {
      ClearErasable(*reflection.MutableRepeatedMessage(&message, field, i));
    }
  }
}

std::string WithoutErasable(const google::protobuf::Message& message) {
  const std::unique_ptr<google::protobuf::Message> copy(message.New());
  copy->CopyFrom(message);
  ClearErasable(*copy);
  return copy->SerializeAsString();
}

// As a replica has it that loaded the match after an erasure had reached the guess on the table.
rules::State WithGuessErased(rules::State state) {
  if (state.draw.guess) {
    state.draw.guess->clear_title();
    state.draw.guess->clear_artist();
  }
  return state;
}

// A view of Together without what only its caller's own seats have.
v1::Match WithoutOwnParts(v1::Match view) {
  for (v1::Player& player : *view.mutable_players()) {
    if (player.answer().bought() && !view.turn().has_result())
      player.set_tokens(player.tokens() + rules::kBuyCost);
    player.clear_answer();
    player.clear_allowed_moves();
  }
  return view;
}

void CheckOwnParts(const Sent& sent, const rules::State& state, const v1::Match& view) {
  if (!view.has_crowd()) return;
  const int access_id = rules::FindAccess(state, sent.token_hash).value_or(0);
  for (const v1::Player& player : view.players()) {
    Require(state.players[player.seat()].IsHeldBy(access_id) ||
                (!player.has_answer() && player.allowed_moves().empty()),
            "a sealed answer reaches only its own seat");
  }
}

bool Has(const std::vector<std::string>& hashes, const std::string& hash) {
  return std::find(hashes.begin(), hashes.end(), hash) != hashes.end();
}

std::set<std::string> NamesIn(const rules::State& state) {
  std::set<std::string> names;
  for (const rules::Player& player : state.players) {
    names.insert(player.name);
    for (const rules::Person& member : player.members) names.insert(member.name);
  }
  return names;
}

// What the rules say to a move, given the songs that came with it.
absl::StatusOr<stored::Outcome> Judge(const rules::State& state, const std::string& token_hash,
                                      const v1::Move& move, const stored::Outcome& row) {
  const std::optional<int> access = rules::FindAccess(state, token_hash);
  if (!access) return Refusal(absl::StatusCode::kUnauthenticated, "BAD_TOKEN", "");
  const rules::Supply supply{state.shuffle.value_or(stored::Shuffle()),
                             state.cards_dealt(),
                             {row.secret().dealt().begin(), row.secret().dealt().end()}};
  return rules::Decide(state, {*access, rules::MakeMove{&move}, &supply},
                       absl::FromUnixMicros(row.time_micros()));
}

}  // namespace

Sent Auditor::NoteCall(const std::string& match_id, const std::string& token_hash,
                       uint64_t receipt_key, const v1::Move* move) {
  if (move != nullptr) moves_.try_emplace(receipt_key, MoveCall{token_hash, *move});
  const Version* durable = Head(match_id);
  while (durable != nullptr && !durable->stored->durable) durable = durable->previous;
  return {match_id, token_hash, receipt_key, database_.era(),
          durable == nullptr ? 0 : durable->state.version};
}

const Auditor::Version* Auditor::Head(const std::string& match_id) const {
  const StoredMatch* match = database_.Find(match_id);
  return match == nullptr ? nullptr : WithFingerprint(match->rows.back()->row.fingerprint);
}

const Auditor::Version* Auditor::WithFingerprint(uint64_t fingerprint) const {
  if (const auto found = versions_.find(fingerprint); found != versions_.end())
    return &found->second;
  const auto found = replaced_.find(fingerprint);
  return found == replaced_.end() ? nullptr : found->second;
}

void Auditor::NoteReplacement(const std::string& match_id, uint64_t before, uint64_t after) {
  replaced_[after] = WithFingerprint(before);
  half_erased_.insert(match_id);
}

bool Auditor::Agree(const std::string& match_id, const google::protobuf::Message& one,
                    const google::protobuf::Message& other) const {
  if (half_erased_.contains(match_id)) return WithoutErasable(one) == WithoutErasable(other);
  return one.SerializeAsString() == other.SerializeAsString();
}

bool Auditor::Agree(const std::string& match_id, const Events& one, const Events& other) const {
  return std::ranges::equal(one, other, [&](const v1::Event& left, const v1::Event& right) {
    return Agree(match_id, left, right);
  });
}

bool Auditor::IsViewOf(const Version& version, const v1::Match& shown) const {
  const v1::Match without_own = shown.has_crowd() ? WithoutOwnParts(shown) : v1::Match();
  const v1::Match& view = shown.has_crowd() ? without_own : shown;
  if (view.SerializeAsString() == version.view) return true;
  v1::Match expected;
  return expected.ParseFromString(version.view) && Agree(view.match_id(), view, expected);
}

bool Auditor::WasRemoved(const Sent& sent) const {
  const Version* head = Head(sent.match_id);
  return head != nullptr && Has(head->removed, sent.token_hash);
}

uint64_t Auditor::NeverShown(const std::string& match_id) const {
  uint64_t shown = 0;
  for (const Version* version = Head(match_id); version != nullptr; version = version->previous) {
    for (const v1::Event& event : version->stored->row.outcome.events()) {
      shown |= MarksIn(rules::Redacted(event).value_or(event).SerializeAsString());
    }
  }
  return ~shown;
}

const rules::State* Auditor::StateOf(const std::string& match_id) const {
  const Version* head = Head(match_id);
  return head == nullptr ? nullptr : &head->state;
}

void Auditor::CheckRow(const std::string& match_id, const std::shared_ptr<StoredRow>& stored) {
  const Row& row = stored->row;
  Version& version = versions_[row.fingerprint];
  version.stored = stored;
  version.previous = nullptr;
  if (row.version > 1) {
    version.previous =
        WithFingerprint(database_.Find(match_id)->rows[row.version - 2]->row.fingerprint);
    Require(version.previous->stored->durable ||
                version.previous->stored->commit_number == stored->commit_number,
            "nothing is built on a row that is not durable");
    version.state = version.previous->state;
    version.removed = version.removed_before = version.previous->removed;
  }
  for (const Version* old = version.previous; old != nullptr; old = old->previous) {
    Require(row.receipt.key == 0 || old->stored->row.receipt.key != row.receipt.key,
            "a retry has one effect");
  }
  if (!stored->rewritten) CheckDecision(version.state, row);

  const int dealt_before = version.state.cards_dealt();
  for (const v1::Event& event : row.outcome.events()) {
    // The simulator's tokens hold one person each, and remove only whole seats.
    if (!event.player_departed().removed()) continue;
    for (const auto& person : version.state.players[event.player_departed().seat()].people()) {
      version.removed.push_back(version.state.token_hashes[person.access_id - 1]);
    }
  }
  rules::Apply(row.outcome, version.state);
  std::erase(version.removed, version.state.token_hashes[version.state.host_access_id - 1]);
  for (int i = 0; i < row.outcome.secret().dealt_size(); ++i) {
    const stored::Song expected = MarkedSong(*version.state.shuffle, dealt_before + i);
    const stored::Song& dealt = row.outcome.secret().dealt(i);
    Require(dealt.title() == expected.title() && dealt.year() == expected.year(),
            "a running match does not notice changes to its deck");
  }
  if (row.outcome.secret().has_shuffle() && version.state.started) {
    Require(version.state.shuffle->key().size() == version.state.settings.seed(),
            "a match is dealt by the settings that it starts with");
  }
  if (!stored->rewritten) CheckNames(version);
  CheckErasure(version);
  Describe(version);
  by_number_.emplace(std::pair(match_id, row.version), &version);
}

void Auditor::CheckErasure(const Version& version) {
  for (const v1::Event& event : version.stored->row.outcome.events()) {
    for (const Version* old = &version; event.has_player_erased() && old != nullptr;
         old = old->previous) {
      for (const auto& sheet : old->state.rounds.sheets()) {
        Require(old->state.players[sheet.answer().seat()].id != event.player_erased().player_id() ||
                    MarksIn(sheet.answer().guess().title()) == 0,
                "an erasure leaves no sealed guess");
      }
      const std::optional<v1::Guess>& guess = old->state.draw.guess;
      Require(!guess || old->state.active().id != event.player_erased().player_id() ||
                  MarksIn(guess->title()) == 0,
              "an erasure leaves no guess, in however many commits");
    }
  }
}

void Auditor::CheckNames(const Version& version) const {
  const std::string& previous_id = version.state.previous_match_id;
  if (version.previous != nullptr || previous_id.empty()) return;
  const rules::State* previous = StateOf(previous_id);
  Require(previous != nullptr, "a rematch is copied from a match that is there");
  Require(std::ranges::includes(NamesIn(*previous), NamesIn(version.state)),
          "an erased name does not reach a new rematch");
}

void Auditor::CheckDecision(const rules::State& before, const Row& row) {
  const absl::Time latest = database_.Now() - database_.clock_error + largest_clock_error_;
  const absl::Time time = absl::FromUnixMicros(row.outcome.time_micros());
  const absl::Time deadline = rules::NextDeadline(before).value_or(absl::InfiniteFuture());
  if (row.outcome.events(0).has_clock_expired()) {
    Require(deadline <= time && time <= latest, "a clock runs out once, and not early");
  } else {
    Require(time < deadline, "a time-out is committed before any later command");
  }
  if (const auto call = moves_.find(row.receipt.key); call != moves_.end()) {
    const auto follows_from = [&](const rules::State& state) {
      const auto expected = Judge(state, call->second.token_hash, call->second.move, row.outcome);
      return expected.ok() && Agree(state.match_id, expected->events(), row.outcome.events());
    };
    Require(follows_from(before) ||
                (half_erased_.contains(before.match_id) && follows_from(WithGuessErased(before))),
            "commands that race have one order, and each is judged on the row before it");
  }
}

void Auditor::Describe(Version& version) {
  thread_local v1::Match view;
  const rules::State& state = version.state;
  rules::FillView(state, view);
  version.view = view.SerializeAsString();
  for (const std::string& song : state.hand) version.secrets |= MarksIn(song);
  if (!state.draw.result && !state.finished()) {
    version.secrets |= MarksIn(state.draw.song.title());
    // A row that reveals a card and draws the next has the old guess in its events.
    if (state.draw.guess) version.secrets |= MarksIn(kMarkedGuess);
  }
}

void Auditor::CheckHeard(const Sent& sent, const Version& version) {
  Require(version.stored->durable, "nobody hears of a row before it is durable");
  Require(!Has(version.removed_before, sent.token_hash),
          "a removed player hears nothing after the removal");
}

const Auditor::Version& Auditor::FindByView(const Sent& sent, const v1::Match& view) {
  const std::string bytes = view.SerializeAsString();
  // Two histories can look the same. The newest that is durable and fits the call is meant.
  const Version* found = nullptr;
  const auto fit = [&](const Version* version) {
    return std::pair(version->stored->durable,
                     version->stored->row.receipt.key == sent.receipt_key);
  };
  const auto [first, last] = by_number_.equal_range({view.match_id(), view.version()});
  for (auto entry = first; entry != last; ++entry) {
    if (IsViewOf(*entry->second, view) && (found == nullptr || fit(entry->second) >= fit(found))) {
      found = entry->second;
    }
  }
  Require(found != nullptr, "a view is that of a committed row, and of one history");
  Require((MarksIn(bytes) & found->secrets) == 0, "no answer leaks in a view");
  CheckHeard(sent, *found);
  CheckOwnParts(sent, found->state, view);
  return *found;
}

void Auditor::CheckAcknowledgement(const Sent& sent, int version, const v1::Match* view) {
  const auto is_the_commands = [&](const Version& candidate) {
    return candidate.stored->durable && candidate.stored->row.receipt.key == sent.receipt_key;
  };
  if (view == nullptr) {
    const auto [first, last] = by_number_.equal_range({sent.match_id, version});
    Require(
        std::any_of(first, last, [&](const auto& entry) { return is_the_commands(*entry.second); }),
        "an acknowledged move is in the log, and durable");
    return;
  }
  const Version& found = FindByView(sent, *view);
  Require(is_the_commands(found), "a command, or its retry, gets its own first outcome");
  Require(rules::FindAccess(found.state, sent.token_hash).has_value(),
          "a create or a join gets a token that works");
}

void Auditor::CheckView(const Sent& sent, const v1::Match& view, bool current) {
  FindByView(sent, view);
  Require(!current || sent.era != database_.era() || view.version() >= sent.durable_version,
          "no read is stale");
}

void Auditor::CheckRefusal(const Sent& sent, const absl::Status& refusal) {
  Require(MarksIn(refusal.message()) == 0, "no answer leaks in a refusal");
  const auto call = moves_.find(sent.receipt_key);
  if (absl::IsUnavailable(refusal) || absl::IsResourceExhausted(refusal) || call == moves_.end() ||
      sent.era != database_.era()) {
    return;
  }
  const std::string reason = ReasonOf(refusal);
  bool founded = reason == "MATCH_NOT_FOUND" && sent.durable_version == 0;
  for (const Version* version = Head(sent.match_id); version != nullptr;
       version = version->previous) {
    if (version->state.version <= sent.durable_version) {
      Require(version->stored->row.receipt.key != sent.receipt_key,
              "the retry of a committed command is not refused");
    }
    if (founded || version->state.version < sent.durable_version || !version->stored->durable) {
      continue;
    }
    stored::Outcome at_its_time;
    at_its_time.set_time_micros(version->stored->row.outcome.time_micros());
    // A clock of no length is overdue at once.
    if (const auto deadline = rules::NextDeadline(version->state)) {
      at_its_time.set_time_micros(absl::ToUnixMicros(*deadline) - 1);
    }
    founded = reason ==
              (Has(version->removed, sent.token_hash)
                   ? "PLAYER_DEPARTED"
                   : ReasonOf(Judge(version->state, sent.token_hash, call->second.move, at_its_time)
                                  .status()));
  }
  Require(founded, "no refusal is stale");
}

const Auditor::Version& Auditor::Find(const v1::Update& update) const {
  const Version* found = WithFingerprint(update.fingerprint());
  Require(found != nullptr && found->state.version == update.version(),
          "an update is that of a committed row");
  return *found;
}

void Auditor::CheckDelivery(const Sent& sent, const v1::Update& update,
                            std::optional<uint64_t> previous) {
  const Version& version = Find(update);
  CheckHeard(sent, version);
  CheckOwnParts(sent, version.state, update.match());
  Require(update.snapshot() || !previous ||
              (version.previous ? WithFingerprint(*previous) == version.previous : previous == 0),
          "watchers get every version once, in order, and of one history");
}

void Auditor::CheckSkipped(const Sent& sent, const v1::Update& update, uint64_t previous) const {
  // After a restore or an erasure, a stream starts afresh.
  if (sent.era != database_.era()) return;
  const Version& shown = Find(update);
  bool skipped = false;
  const Version* version = &shown;
  for (; version != nullptr && version != WithFingerprint(previous); version = version->previous) {
    skipped |=
        version->state.draw.result &&
        (!shown.state.draw.result || version->state.draw_number != shown.state.draw_number) &&
        !version->previous->state.draw.result;
  }
  Require(version == nullptr || !skipped, "a stream of the latest view skips no reveal");
}

void Auditor::CheckContent(const v1::Update& update, absl::string_view bytes) {
  const Version& version = Find(update);
  Require((MarksIn(bytes) & version.secrets) == 0, "no answer leaks in an update");
  Require(!update.has_match() || IsViewOf(version, update.match()),
          "two histories are never spliced in a view");
  auto events = version.stored->row.outcome.events();
  for (v1::Event& event : events) event = rules::Redacted(event).value_or(event);
  Require(update.snapshot() || Agree(version.state.match_id, update.events(), events),
          "an update has its row's events");
}

}  // namespace yearworm::game::simulator
