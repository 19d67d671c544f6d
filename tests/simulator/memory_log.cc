#include "tests/simulator/memory_log.h"

#include <algorithm>
#include <tuple>

#include "services/common/server_refusals.h"

namespace yearworm::game::simulator {
namespace {

// Null if the match has not ended.
const StoredRow* EndOf(const StoredMatch& match) {
  for (const auto& row : match.rows) {
    if (row->end_reason != v1::END_REASON_UNSPECIFIED) return row.get();
  }
  return nullptr;
}

bool IsInScope(const StoredMatch& match, const Scope& scope) {
  return (scope.app.empty() || match.listing.app == scope.app) &&
         (scope.group_id.empty() || match.listing.group_id == scope.group_id) &&
         (scope.person_id.empty() || match.HasPerson(scope.person_id));
}

bool IsInScope(const std::string& group_id, const StoredStanding& standing, const Scope& scope) {
  return (scope.group_id.empty() || group_id == scope.group_id) &&
         (scope.person_id.empty() ||
          (standing.app == scope.app && standing.totals.person_id() == scope.person_id));
}

}  // namespace

template <typename Result, typename Statement>
void MemoryLog::Run(Statement statement, Done<Result> done, const Lock& lock) {
  auto execute = [this, statement = std::move(statement), done = std::move(done)]() mutable {
    absl::StatusOr<Result> result = DatabaseUnavailable();
    if (database_.reachable) result = statement();
    if (world_.OneIn(database_.lost_answer_odds)) result = DatabaseUnavailable();
    if (after_statement) after_statement();
    process_.After(world_.Latency(),
                   [done = std::move(done), result = std::move(result)]() mutable {
                     done(std::move(result));
                   });
  };
  world_.After(world_.Latency(), [this, lock, execute = std::move(execute)]() mutable {
    const absl::Duration wait = database_.TakeLock(lock.match_id, lock.time);
    wait > absl::ZeroDuration() ? void(world_.After(wait, std::move(execute))) : execute();
  });
}

absl::Status MemoryLog::Insert(const Append& append) {
  if (!database_.Insert(append)) return absl::AbortedError("Another row came first.");
  // The wait for the standby is cut short: the row shows, and a failover would lose it.
  if (world_.OneIn(database_.unconfirmed_commit_odds) || !database_.Confirm()) {
    if (world_.OneIn(database_.failover_odds)) {
      world_.After(world_.Millis(0, 40), [&database = database_] { database.FailOver(); });
    }
    return DatabaseUnavailable();
  }
  Change change{append.after.match_id, append.last_row().version};
  // As with a row that is too large to be carried, some changes come without theirs.
  if (append.later_rows.empty() && !world_.OneIn(4)) {
    change.next = std::make_shared<NextRow>(NextRow{append.after.fingerprint, append.row});
  }
  database_.Notify(process_, change);
  return absl::OkStatus();
}

void MemoryLog::Commit(Append append, Committed done) {
  const auto sent = std::make_shared<Append>(std::move(append));
  const auto statement = [this, sent]() -> absl::StatusOr<bool> {
    const absl::Status inserted = Insert(*sent);
    if (!sent->later_rows.empty()) ++database_.shared_commits[inserted.code()];
    RETURN_IF_ERROR(inserted);
    return true;
  };
  Run<bool>(statement,
            [sent, done = std::move(done)](const absl::StatusOr<bool>& result) {
              done(result.status(), *sent);
            },
            {sent->after.match_id});
}

absl::StatusOr<Page> MemoryLog::Select(const std::string& match_id, int after, int through,
                                       int most_rows, std::optional<uint64_t> known_fingerprint) {
  const StoredMatch* match = database_.Find(match_id);
  const int last = match == nullptr ? 0 : static_cast<int>(match->rows.size());
  Page page;
  if (after <= last)
    page.fingerprint_before = after > 0 ? match->rows[after - 1]->row.fingerprint : 0;
  size_t bytes = 0;
  for (int version = after + 1; version <= std::min(last, through) && !page.full; ++version) {
    const StoredRow& stored = *match->rows[version - 1];
    if (stored.too_new || outdated) {
      return Refusal(absl::StatusCode::kUnavailable, "MATCH_TOO_NEW", "Try another replica.");
    }
    page.rows.push_back(stored.row);
    if (!known_fingerprint) bytes += stored.row.outcome.ByteSizeLong();
    page.full = version - after == most_rows || bytes >= MatchLog::kPageBytes;
  }
  const bool news = !page.rows.empty() || page.fingerprint_before != known_fingerprint;
  if (news && !database_.Confirm()) return DatabaseUnavailable();
  return page;
}

void MemoryLog::ReadTail(Position after, Done<Page> done) {
  Run(
      [this, after = std::move(after)] {
        return Select(after.match_id, after.version, kAnyVersion, tail_rows, after.fingerprint);
      },
      std::move(done));
}

void MemoryLog::ReadPage(const std::string& /*owner*/, VersionRange range, Done<Page> done) {
  Run(
      [=, this] {
        return Select(range.match_id, range.after, range.through, page_rows, std::nullopt);
      },
      std::move(done));
}

void MemoryLog::ReadCheckpoint(const std::string& /*owner*/, const std::string& match_id,
                               int through, Done<std::optional<Checkpoint>> done) {
  const auto statement = [=, this]() -> std::optional<Checkpoint> {
    const StoredMatch* match = database_.Find(match_id);
    if (match == nullptr || EndOf(*match) != nullptr || outdated) return std::nullopt;
    for (int version = static_cast<int>(match->rows.size()) - 1; version > 0; --version) {
      const std::string& bytes = match->rows[version]->checkpoint;
      if (bytes.empty()) continue;
      if (version > through) break;
      ++database_.checkpoints_read;
      return Checkpoint{version, match->rows[version - 1]->row.fingerprint, bytes};
    }
    return std::nullopt;
  };
  Run(statement, std::move(done));
}

void MemoryLog::RunProbe(std::vector<Position> positions, Done<Probe> done) {
  const auto statement = [this, positions = std::move(positions),
                          asked = world_.now()]() -> absl::StatusOr<Probe> {
    // The real probe waits for the standby once a second, and not each time.
    if (!database_.standby_present || (world_.OneIn(10) && !database_.Confirm())) {
      return DatabaseUnavailable();
    }
    Probe probe{.clock = {database_.Now(), asked}, .id_key = "the key"};
    for (const auto& [id, version, fingerprint] : positions) {
      const StoredMatch* match = database_.Find(id);
      if ((match == nullptr ? 0 : match->rows.back()->row.fingerprint) != fingerprint) {
        probe.changed_matches.push_back(id);
      }
    }
    return probe;
  };
  Run<Probe>(statement, [this, done = std::move(done)](absl::StatusOr<Probe> probe) {
    if (probe.ok()) probe->clock.answered = world_.now();
    done(std::move(probe));
  });
}

void MemoryLog::Listen(std::function<void(const Change&)> listener) {
  database_.Listen(process_, [this, listener = std::move(listener)](Change change) {
    if (outdated) change.next = nullptr;
    if (change.presence || change.version == kAnyVersion || watched_.contains(change.match_id)) {
      listener(change);
    }
  });
}

void MemoryLog::SetInterest(const std::string& match_id, Interest interest) {
  watched_.erase(match_id);
  if (interest == Interest::kWatched) watched_.insert(match_id);
}

void MemoryLog::Announce(const std::string& match_id, PresenceSignal signal) {
  database_.Notify(process_, {.match_id = match_id, .presence = signal});
}

void MemoryLog::FindByJoinCode(const std::string& /*owner*/, const std::string& join_code,
                               Done<std::string> done) {
  const auto statement = [=, this] {
    std::string earlier;
    for (const auto& [id, match] : database_.matches()) {
      const StoredRow* end = EndOf(match);
      if (end != nullptr && end->commit_time < database_.Now() - kCodeLifeAfterEnd) continue;
      if (match.JoinCode() == join_code) return id;
      if (match.listing.join_code == join_code ||
          std::ranges::count(match.rows, join_code, &StoredRow::new_join_code) > 0)
        earlier = id;
    }
    return earlier;
  };
  Run(statement, std::move(done));
}

void MemoryLog::CountLiveMatches(const std::string& /*owner*/, LiveQuery query,
                                 Done<LiveMatches> done) {
  const auto statement = [this, query = std::move(query)] {
    LiveMatches live;
    for (const auto& [id, match] : database_.matches()) {
      if (match.listing.app != query.app || EndOf(match) != nullptr || live.all == query.limit)
        continue;
      ++live.all;
      if (match.listing.creator != 0) ++live.without_secret_key;
      if (match.listing.creator == query.creator) ++live.of_creator;
    }
    return live;
  };
  Run(statement, std::move(done));
}

void MemoryLog::ListMatches(const std::string& /*owner*/, const MatchQuery& query,
                            Done<std::vector<DirectoryEntry>> done) {
  const auto statement = [=, this]() -> absl::StatusOr<std::vector<DirectoryEntry>> {
    const auto newer = [](const DirectoryEntry& left, const DirectoryEntry& right) {
      return std::tie(left.create_time, left.match_id) >
             std::tie(right.create_time, right.match_id);
    };
    std::vector<DirectoryEntry> entries;
    for (const auto& [id, match] : database_.matches()) {
      DirectoryEntry entry{id,
                           match.listing.app,
                           static_cast<int>(match.rows.size()),
                           EndOf(match) != nullptr,
                           match.rows.front()->commit_time,
                           match.rows.back()->commit_time,
                           match.JoinCode(),
                           match.listing.group_name};
      entry.started = std::ranges::any_of(
          match.rows, [](const auto& row) { return row->activity.starts_match; });
      entry.players = 0;
      for (const auto& row : match.rows) *entry.players += row->activity.players;
      if (entry.finished) entry.end_reason = EndOf(match)->end_reason;
      const auto& range = query.id_range;
      if (IsInScope(match, query.scope) &&
          query.finished.value_or(entry.finished) == entry.finished &&
          (!range || (range->first <= id && id <= range->second)) &&
          (!query.after || newer(*query.after, entry))) {
        entries.push_back(entry);
      }
    }
    if (!entries.empty() && !database_.Confirm()) return DatabaseUnavailable();
    std::sort(entries.begin(), entries.end(), newer);
    entries.resize(std::min<size_t>(entries.size(), query.limit));
    return entries;
  };
  Run(statement, std::move(done));
}

void MemoryLog::FindByAge(bool finished, absl::Duration age, int skip, int limit,
                          Done<std::vector<std::string>> done) {
  const auto statement = [=, this] {
    std::vector<std::string> ids;
    for (const auto& [id, match] : database_.matches()) {
      const StoredRow* end = EndOf(match);
      if ((end != nullptr) == finished && std::ssize(ids) < skip + limit &&
          (finished ? end : match.rows.back().get())->commit_time < database_.Now() - age) {
        ids.push_back(id);
      }
    }
    ids.erase(ids.begin(), ids.begin() + std::min<size_t>(ids.size(), skip));
    return ids;
  };
  Run(statement, std::move(done));
}

void MemoryLog::FindIdleMatches(absl::Duration idle, int skip, int limit,
                                Done<std::vector<std::string>> done) {
  FindByAge(/*finished=*/false, idle, skip, limit, std::move(done));
}

void MemoryLog::FindOldMatches(absl::Duration age, int skip, int limit,
                               Done<std::vector<std::string>> done) {
  FindByAge(/*finished=*/true, age, skip, limit, std::move(done));
}

void MemoryLog::Delete(const std::string& match_id, Done<bool> done) {
  const auto statement = [=, this]() -> absl::StatusOr<bool> {
    if (!database_.Confirm()) return DatabaseUnavailable();
    database_.Notify(process_, {match_id, kAnyVersion});
    return database_.Erase(match_id);
  };
  Run(statement, std::move(done), {match_id, world_.Millis(1, 20)});
}

void MemoryLog::RewriteMatch(const std::string& /*owner*/, Rewrite rewrite, Done<bool> done) {
  const Lock lock{rewrite.match_id, world_.Millis(1, 20)};
  const auto statement = [this, rewrite = std::move(rewrite)]() -> absl::StatusOr<bool> {
    if (!database_.Confirm()) return DatabaseUnavailable();
    if (!database_.RewriteMatch(rewrite)) return false;
    if (rewrite.notice) {
      database_.Notify(process_, {rewrite.match_id, kAnyVersion});
    } else if (world_.OneIn(database_.frozen_erasure_odds)) {
      ++database_.frozen_erasures;
      process_.Pause(world_.Millis(500, 3000));
    }
    return true;
  };
  Run(statement, std::move(done), lock);
}

void MemoryLog::ReadHeardSongs(const std::string& /*owner*/, const std::string& group_id,
                               Done<stored::HeardSongs> done) {
  const auto statement = [=, this] {
    const auto songs = database_.heard.find(group_id);
    return songs == database_.heard.end() ? stored::HeardSongs() : songs->second;
  };
  Run(statement, std::move(done));
}

void MemoryLog::ListStandings(const std::string& /*owner*/, const Scope& scope, int skip, int limit,
                              Done<std::vector<v1::Standing>> done) {
  const auto statement = [=, this]() -> absl::StatusOr<std::vector<v1::Standing>> {
    std::vector<v1::Standing> found;
    for (const auto& [key, standing] : database_.standings) {
      if (IsInScope(key.first, standing, scope)) found.push_back(standing.totals);
    }
    if (!found.empty() && !database_.Confirm()) return DatabaseUnavailable();
    std::stable_sort(found.begin(), found.end(), [](const auto& left, const auto& right) {
      return std::pair(-left.wins(), left.matches()) < std::pair(-right.wins(), right.matches());
    });
    found.erase(found.begin(), found.begin() + std::min<size_t>(found.size(), skip));
    found.resize(std::min<size_t>(found.size(), limit));
    return found;
  };
  Run(statement, std::move(done));
}

void MemoryLog::DeleteHeardSongs(const std::string& /*owner*/, const std::string& group_id,
                                 Done<bool> done) {
  const auto statement = [=, this]() -> absl::StatusOr<bool> {
    if (!database_.Confirm()) return DatabaseUnavailable();
    return database_.heard.erase(group_id) > 0;
  };
  Run(statement, std::move(done));
}

void MemoryLog::DeleteStandings(const std::string& /*owner*/, const Scope& scope, Done<bool> done) {
  const auto statement = [=, this]() -> absl::StatusOr<bool> {
    if (!database_.Confirm()) return DatabaseUnavailable();
    return std::erase_if(database_.standings, [&](const auto& entry) {
             return IsInScope(entry.first.first, entry.second, scope);
           }) > 0;
  };
  Run(statement, std::move(done));
}

void MemoryLog::ReadEvents(const std::string& /*owner*/, const std::string& app, Cursor after,
                           int limit, Done<std::vector<v1::AppEvent>> done) {
  const auto statement = [=, this]() -> absl::StatusOr<std::vector<v1::AppEvent>> {
    database_.NumberEvents(app);
    if (!database_.Confirm()) return DatabaseUnavailable();
    std::vector<v1::AppEvent> page;
    bool knows_cursor = after.position == 0;
    for (const StoredEvent& stored : database_.events()) {
      if (stored.app != app) continue;
      knows_cursor |= stored.position == after.position && stored.added.id == after.event_id;
      if (stored.position <= after.position || std::ssize(page) == limit) continue;
      page.emplace_back(stored.added.event)
          .set_cursor(Cursor{stored.position, stored.added.id}.Text());
    }
    if (!knows_cursor) return BadCursor();
    return page;
  };
  Run(statement, std::move(done));
}

void MemoryLog::HasEventsAfter(const std::string& /*owner*/, const std::string& app,
                               int64_t position, Done<bool> done) {
  const auto statement = [=, this] {
    return std::ranges::any_of(database_.events(), [&](const StoredEvent& event) {
      return event.app == app && (event.position == 0 || event.position > position);
    });
  };
  Run(statement, std::move(done));
}

void MemoryLog::AddReport(const std::string& /*owner*/, NewReport report, Done<bool> done) {
  const auto statement = [this, report = std::move(report)]() -> absl::StatusOr<bool> {
    const bool added = database_.AddReport(report);
    if (!database_.Confirm()) return DatabaseUnavailable();
    return added;
  };
  Run(statement, std::move(done));
}

void MemoryLog::EraseNames(const std::string& /*owner*/, NamesToErase names, Done<bool> done) {
  const auto statement = [this, names = std::move(names)]() -> absl::StatusOr<bool> {
    if (!database_.Confirm()) return DatabaseUnavailable();
    return database_.EraseNames([&](const StoredEvent& event, const v1::Participant& one) {
      return names.match_id.empty() ? event.app == names.app && one.person_id() == names.person_id
                                    : event.added.event.match_id() == names.match_id;
    });
  };
  Run(statement, std::move(done));
}

}  // namespace yearworm::game::simulator
