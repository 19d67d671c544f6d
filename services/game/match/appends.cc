#include "services/game/match/appends.h"

#include <utility>

#include "services/game/match/identifiers.h"
#include "services/game/rules/records.h"

namespace yearworm::game {
namespace {

std::optional<Records> RecordsOf(const stored::Ownership& ownership, const rules::State& before,
                                 const stored::Outcome& outcome, bool ends_match) {
  const bool has_group = !ownership.group_id().empty();
  if (!has_group && ownership.app().empty()) return std::nullopt;
  Records records;
  for (const std::string& id : outcome.secret().person_ids()) {
    if (!id.empty()) records.person_ids.push_back(id);
  }
  if (has_group) records.heard = rules::SongsHeard(before, outcome);
  if (ends_match) {
    rules::State after = before;
    rules::Apply(outcome, after);
    records.standings = rules::StandingsOf(after);
    // Outside a group, a name says nothing of who played.
    std::erase_if(records.standings, [&](const auto& standing) {
      return !has_group && standing.second.person_id().empty();
    });
  }
  if (records.person_ids.empty() && records.heard.keys().empty() && records.standings.empty()) {
    return std::nullopt;
  }
  records.app = ownership.app();
  records.group_id = StandingsGroupId(ownership);
  records.group_name = ownership.group_name();
  return records;
}

}  // namespace

Append AppendFor(const Position& after, const rules::State& before, stored::Outcome outcome,
                 uint64_t fingerprint) {
  Append append{.after = after,
                .row = {.version = after.version + 1, .fingerprint = fingerprint},
                .ends_match = FindEvent(outcome, v1::Event::kMatchFinished) != nullptr};
  const stored::Ownership& ownership =
      after.version == 0 ? outcome.secret().ownership() : rules::OwnershipOf(before);
  if (const v1::Event* created = FindEvent(outcome, v1::Event::kMatchCreated)) {
    append.listing = Listing{created->match_created().join_code(), ownership.app(),
                             ownership.group_id(), ownership.group_name()};
  }
  if (const v1::Event* changed = FindEvent(outcome, v1::Event::kJoinCodeChanged)) {
    append.new_join_code = changed->join_code_changed().join_code();
  }
  append.records = RecordsOf(ownership, before, outcome, append.ends_match);
  append.row.outcome = std::move(outcome);
  return append;
}

std::string StandingsGroupId(const stored::Ownership& ownership) {
  return ownership.group_id().empty() ? DeriveGroupId(ownership.app(), "") : ownership.group_id();
}

const v1::Event* FindEvent(const stored::Outcome& outcome, v1::Event::KindCase kind) {
  for (const v1::Event& event : outcome.events()) {
    if (event.kind_case() == kind) return &event;
  }
  return nullptr;
}

}  // namespace yearworm::game
