#include "tests/simulator/memory_database.h"

#include <algorithm>

namespace yearworm::game::simulator {

const std::string& StoredMatch::JoinCode() const {
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    if (!(*row)->new_join_code.empty()) return (*row)->new_join_code;
  }
  return listing.join_code;
}

bool StoredMatch::HasPerson(const std::string& person_id) const {
  return std::any_of(rows.begin(), rows.end(), [&](const auto& row) {
    return std::count(row->person_ids.begin(), row->person_ids.end(), person_id) > 0;
  });
}

const StoredMatch* MemoryDatabase::Find(const std::string& match_id) const {
  const auto match = matches_.find(match_id);
  return match == matches_.end() ? nullptr : &match->second;
}

bool MemoryDatabase::MayInsert(const Append& append) const {
  const StoredMatch* match = Find(append.after.match_id);
  const Row none;
  const Row& last = match == nullptr ? none : match->rows.back()->row;
  if (last.version != append.after.version || last.fingerprint != append.after.fingerprint) {
    return false;
  }
  if (const auto& basis = append.basis) {
    const StoredMatch* source = Find(basis->match_id);
    if (source == nullptr || static_cast<int>(source->rows.size()) < basis->version ||
        source->rows[basis->version - 1]->row.fingerprint != basis->fingerprint) {
      return false;
    }
  }
  const std::string& code = match == nullptr ? append.listing->join_code : append.new_join_code;
  return code.empty() || std::none_of(matches_.begin(), matches_.end(), [&](const auto& other) {
           return other.second.JoinCode() == code;
         });
}

void MemoryDatabase::AddRecords(const Records& records) {
  if (!records.heard.keys().empty()) heard[records.group_id].MergeFrom(records.heard);
  for (const auto& [key, added] : records.standings) {
    StoredStanding& standing = standings[{records.group_id, key}];
    standing.app = records.app;
    v1::Standing& totals = standing.totals;
    totals.set_name(added.name());
    totals.set_person_id(added.person_id());
    totals.set_group(records.group_name);
    const auto& reflection = *v1::Standing::GetReflection();
    for (int i = 0; i < v1::Standing::descriptor()->field_count(); ++i) {
      const auto* field = v1::Standing::descriptor()->field(i);
      if (field->cpp_type() != google::protobuf::FieldDescriptor::CPPTYPE_INT32) continue;
      reflection.SetInt32(&totals, field,
                          reflection.GetInt32(totals, field) + reflection.GetInt32(added, field));
    }
  }
}

bool MemoryDatabase::Insert(const Append& append) {
  if (!MayInsert(append)) return false;
  const std::string& id = append.after.match_id;
  StoredMatch& match = matches_[id];
  if (append.listing) match.listing = *append.listing;
  match.rows.push_back(std::make_shared<StoredRow>(StoredRow{append.row, Now(), ++commits_}));
  match.rows.back()->end_reason = append.end_reason;
  match.rows.back()->activity = append.activity;
  for (const NewEvent& event : append.events) events_.push_back({append.app, event, commits_});
  match.rows.back()->new_join_code = append.new_join_code;
  match.rows.back()->checkpoint = append.checkpoint;
  if (append.records) {
    match.rows.back()->person_ids = append.records->person_ids;
    AddRecords(*append.records);
  }
  const auto note_last = [&] {
    unconfirmed_.push_back(match.rows.back());
    world_.Trace("insert ", id, " version ", match.rows.size(), " ",
                 match.rows.back()->row.fingerprint);
    if (on_insert) on_insert(id, match.rows.back());
  };
  note_last();
  for (const Row& row : append.later_rows) {
    match.rows.push_back(std::make_shared<StoredRow>(StoredRow{row, Now(), commits_}));
    note_last();
  }
  return true;
}

bool MemoryDatabase::Confirm() {
  if (!standby_present) return false;
  for (const auto& row : std::exchange(unconfirmed_, {})) row->durable = true;
  confirmed_commits_ = commits_;
  return true;
}

void MemoryDatabase::NumberEvents(const std::string& app) {
  int64_t last = 0;
  const int commit = commits_ + 1;
  for (StoredEvent& event : events_) {
    if (event.app != app) continue;
    if (event.position == 0) {
      event.position = last + 1;
      event.numbered_in = commits_ = commit;
    }
    last = event.position;
  }
}

bool MemoryDatabase::AddReport(const NewReport& report) {
  const auto is_same = [&](const StoredEvent& event) { return event.added.id == report.event.id; };
  if (report.app.empty() || std::ranges::any_of(events_, is_same)) return false;
  events_.push_back({report.app, report.event, ++commits_});
  return true;
}

bool MemoryDatabase::EraseNames(
    const std::function<bool(const StoredEvent&, const v1::Participant&)>& erases) {
  bool any = false;
  for (StoredEvent& event : events_) {
    ForEachParticipant(event.added.event, [&](v1::Participant& one, bool /*is_team*/) {
      if (one.erased() || !erases(event, one)) return;
      one.clear_name();
      one.clear_person_id();
      one.set_erased(any = true);
    });
  }
  return any;
}

bool MemoryDatabase::Erase(const std::string& match_id) {
  ++era_;
  const auto erased = matches_.extract(match_id);
  if (!erased) return false;
  deleted_.insert(match_id);
  const Listing& listing = erased.mapped().listing;
  const auto in_group = [&](const auto& other) {
    return other.second.listing.group_id == listing.group_id;
  };
  if (listing.group_name.empty() && std::ranges::none_of(matches_, in_group)) {
    heard.erase(listing.group_id);
    std::erase_if(standings,
                  [&](const auto& line) { return line.first.first == listing.group_id; });
  }
  return true;
}

bool MemoryDatabase::RewriteMatch(const Rewrite& rewrite) {
  const std::string& id = rewrite.match_id;
  if (Find(id) == nullptr || (rewrite.notice && !MayInsert(*rewrite.notice))) return false;
  std::vector<std::shared_ptr<StoredRow>>& rows = matches_.at(id).rows;
  for (const Rewrite::Replacement& replacement : rewrite.rows) {
    if (replacement.version > std::ssize(rows) ||
        rows[replacement.version - 1]->row.fingerprint != replacement.fingerprint)
      return false;
  }
  ++era_;
  world_.Trace("rewrite ", id, " with ", rewrite.salt);
  if (rewrite.notice) {
    // Copies, since the auditor holds the rows of the old history.
    for (std::shared_ptr<StoredRow>& stored : rows) {
      stored = std::make_shared<StoredRow>(*stored);
      stored->row.fingerprint ^= rewrite.salt;
      stored->checkpoint.clear();
      for (const std::string& person : rewrite.person_ids) std::erase(stored->person_ids, person);
    }
  }
  for (const Rewrite::Replacement& replacement : rewrite.rows) {
    Row& row = rows[replacement.version - 1]->row;
    row.outcome = replacement.outcome;
    if (replacement.drops_digest) row.receipt.digest = 0;
    if (rewrite.notice) continue;
    row.fingerprint ^= rewrite.salt;
    // The checkpoint that came with the next row names this one's fingerprint.
    if (replacement.version < std::ssize(rows)) rows[replacement.version]->checkpoint.clear();
    if (on_replace) on_replace(id, replacement.fingerprint, row.fingerprint);
  }
  if (!rewrite.notice) {
    oldest_backup_ = commits_;
    return true;
  }
  rows.push_back(std::make_shared<StoredRow>(StoredRow{rewrite.notice->row, Now(), ++commits_}));
  for (const std::shared_ptr<StoredRow>& stored : rows) {
    stored->durable = stored->rewritten = true;
    if (on_insert) on_insert(id, stored);
  }
  for (const std::string& key : rewrite.standing_keys) standings.erase({rewrite.group_id, key});
  EraseNames([&](const StoredEvent& event, const v1::Participant& one) {
    return event.added.event.match_id() == id &&
           std::ranges::count(rewrite.player_ids, one.player_id()) > 0;
  });
  confirmed_commits_ = commits_;
  return true;
}

absl::Duration MemoryDatabase::TakeLock(const std::string& match_id, absl::Duration time) {
  const auto held = locks_.find(match_id);
  const absl::Duration wait = held == locks_.end()
                                  ? absl::ZeroDuration()
                                  : std::max(held->second - world_.now(), absl::ZeroDuration());
  if (wait > absl::ZeroDuration()) ++waits_for_locks;
  if (time > absl::ZeroDuration()) locks_[match_id] = world_.now() + wait + time;
  return wait + time;
}

void MemoryDatabase::FailOver() {
  if (!unconfirmed_.empty()) world_.Trace("a failover loses ", unconfirmed_.size(), " rows");
  rows_lost_in_failovers_ += static_cast<int>(unconfirmed_.size());
  DropCommitsAfter(confirmed_commits_);
}

void MemoryDatabase::Restore(int commits) {
  ++era_;
  FailOver();
  DropCommitsAfter(std::max(commits_ - commits, oldest_backup_));
}

void MemoryDatabase::DropCommitsAfter(int commit_number) {
  unconfirmed_.clear();
  std::erase_if(events_,
                [&](const StoredEvent& event) { return event.commit_number > commit_number; });
  for (StoredEvent& event : events_) {
    if (event.numbered_in > commit_number) event.position = event.numbered_in = 0;
  }
  for (auto& [id, match] : matches_) {
    std::erase_if(match.rows, [&](const auto& row) { return row->commit_number > commit_number; });
  }
  std::erase_if(matches_, [](const auto& match) { return match.second.rows.empty(); });
}

void MemoryDatabase::Notify(const Process& sender, const Change& change) {
  for (const auto& [process, listener] : listeners_) {
    if (process == &sender || process->crashed() || world_.OneIn(lost_notification_odds)) continue;
    process->After(world_.Latency(), [listener = listener, change] { listener(change); });
  }
}

void MemoryDatabase::Listen(Process& process, std::function<void(const Change&)> listener) {
  listeners_.emplace_back(&process, std::move(listener));
}

}  // namespace yearworm::game::simulator
