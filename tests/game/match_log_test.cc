// The contract of MatchLog, which keeps the simulator's imitation true to PostgreSQL. The tests run
// on the imitation, and also on the real one if YEARWORM_TEST_DATABASE_URL names a superuser of a
// server that they may reconfigure, as tests/system/test_match_log_contract.py sees to.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <future>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "services/common/app_store.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/postgres_log.h"
#include "tests/game/freezing_relay.h"
#include "tests/simulator/memory_log.h"

namespace yearworm::game {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Two replicas' logs on one empty database.
class Backend {
 public:
  virtual ~Backend() = default;
  virtual Storage storage(int replica = 0) = 0;
  // Runs `start` on the scheduler, and returns when `finished` is ready.
  virtual void Run(Scheduler::Task start, const std::future<void>& finished) = 0;
  virtual void SetStandbyPresent(bool present) = 0;
  virtual void MarkLastRowTooNew(const std::string& match_id) = 0;
  // The second replica freezes once it has sent that many more messages to the database.
  virtual void FreezeAfter(int messages, std::function<void()> frozen) = 0;
  virtual void Thaw() = 0;
};

class Imitation final : public Backend {
 public:
  Imitation() { world_.calm = true; }
  Storage storage(int replica) override {
    return (replica == 0 ? first_log_ : second_log_).storage();
  }
  void Run(Scheduler::Task start, const std::future<void>& finished) override {
    first_.After(absl::Milliseconds(1), start);
    while (finished.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      simulator::Require(world_.Step(), "a callback runs");
    }
  }
  void SetStandbyPresent(bool present) override { database_.standby_present = present; }
  void MarkLastRowTooNew(const std::string& match_id) override { database_.MarkTooNew(match_id); }
  void FreezeAfter(int messages, std::function<void()> frozen) override {
    second_log_.after_statement = [this, messages, frozen]() mutable {
      if (--messages != 0) return;
      second_.Pause(absl::Hours(1));
      frozen();
    };
  }
  // The pause ends when the world has nothing else to do.
  void Thaw() override { second_log_.after_statement = nullptr; }

 private:
  simulator::World world_{1};
  simulator::MemoryDatabase database_{world_};
  simulator::Process first_{world_}, second_{world_};
  simulator::MemoryLog first_log_{world_, database_, first_},
      second_log_{world_, database_, second_};
};

class Real final : public Backend {
 public:
  explicit Real(const std::string& url)
      : admin_({.url = url}), relay_(std::stoi(url.substr(url.rfind(':') + 1))) {
    Execute("DROP SCHEMA IF EXISTS game CASCADE");
    EXPECT_TRUE(MigrateApps(admin_, {}).ok());
    EXPECT_TRUE(MigrateMatchLog(admin_).ok());
    for (auto& log : logs_) {
      const DatabaseOptions options{
          .url = &log == &logs_[0] ? url : absl::StrCat(url, "?port=", relay_.port()),
          .statement_timeout = absl::Seconds(1)};
      log = std::make_unique<PostgresLog>(loop_, metrics_, options, options);
    }
    loop_.Start();
  }
  ~Real() override { loop_.Stop(); }

  Storage storage(int replica) override { return logs_.at(replica)->storage(); }
  void Run(Scheduler::Task start, const std::future<void>& finished) override {
    loop_.Post(start);
    if (finished.wait_for(std::chrono::minutes(1)) != std::future_status::ready) std::abort();
  }
  void SetStandbyPresent(bool present) override {
    Execute(present ? "ALTER SYSTEM RESET synchronous_standby_names"
                    : "ALTER SYSTEM SET synchronous_standby_names = 'missing'");
    Execute("SELECT pg_reload_conf()");
    // The setting reaches the server's processes one by one, so a commit has to show it.
    Connection trial({.url = std::getenv("YEARWORM_TEST_DATABASE_URL"),
                      .statement_timeout = absl::Milliseconds(100)});
    while (trial.RunScript("SELECT pg_logical_emit_message(true, 'test', '')").ok() != present) {
    }
  }
  void MarkLastRowTooNew(const std::string& match_id) override {
    EXPECT_TRUE(admin_
                    .Query("UPDATE game.log SET format = 30000 WHERE match_id = $1 AND version "
                           "= (SELECT max(version) FROM game.log WHERE match_id = $1)",
                           {match_id})
                    .ok());
  }
  void FreezeAfter(int messages, std::function<void()> frozen) override {
    relay_.FreezeAfter(messages, std::move(frozen));
  }
  void Thaw() override { relay_.Thaw(); }

 private:
  void Execute(const char* sql) { EXPECT_TRUE(admin_.RunScript(sql).ok()) << sql; }

  Connection admin_;
  FreezingRelay relay_;
  Metrics registry_;
  GameMetrics metrics_{registry_};
  EventLoop loop_;
  std::array<std::unique_ptr<PostgresLog>, 2> logs_;
};

template <typename Part, typename Function>
Part& PartWith(Function Part::* /*method*/, const Storage& storage) {
  return std::get<Part&>(std::tie(storage.log, storage.directory, storage.groups, storage.events));
}

std::string Id(int number) { return absl::StrFormat("00000000-0000-8000-8000-%012d", number); }

// The fingerprint of a row is a hundred times its version.
Append RowAt(int match, int version, size_t bytes = 10) {
  Append append{.after = {Id(match), version - 1, 100ULL * (version - 1)},
                .row = {version, 100ULL * version, {~0ULL - version, 7}}};
  append.row.outcome.mutable_secret()->add_token_hashes(std::string(bytes, '\xff'));
  if (version == 1) append.listing = Listing{absl::StrCat("CODE-", match), "app"};
  return append;
}

// The first row of a match of `app` in `group`, with Ann and Bo as its people.
Append WholeMatch(int match, const std::string& app, int group, const std::string& winner) {
  Append append = RowAt(match, 1);
  append.listing->app = app;
  append.listing->group_id = Id(group);
  append.records = {.app = app, .group_id = Id(group), .person_ids = {"Ann", "Bo"}};
  for (const std::string& name : append.records->person_ids) {
    v1::Standing& standing = append.records->standings[name];
    standing.set_name(name);
    standing.set_person_id(name);
    standing.set_matches(1);
    standing.set_wins(name == winner ? 1 : 0);
  }
  return append;
}

std::vector<int> Versions(const Page& page) {
  std::vector<int> versions(page.rows.size());
  for (size_t i = 0; i < versions.size(); ++i) versions[i] = page.rows[i].version;
  return versions;
}

class MatchLogContract : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "memory") {
      backend_ = std::make_unique<Imitation>();
    } else {
      backend_ = std::make_unique<Real>(std::getenv("YEARWORM_TEST_DATABASE_URL"));
    }
  }

  // Calls `method` with `arguments` and a callback, and returns what that gets.
  template <typename Result, typename Method, typename... Arguments>
  absl::StatusOr<Result> Ask(Method method, Arguments... arguments) {
    absl::StatusOr<Result> result;
    const auto done = std::make_shared<std::promise<void>>();
    backend_->Run(
        [&] {
          (PartWith(method, backend_->storage()).*method)(
              arguments..., [&result, done](absl::StatusOr<Result> given) {
                result = std::move(given);
                done->set_value();
              });
        },
        done->get_future());
    return result;
  }

  absl::Status Commit(const Append& append) {
    absl::Status status;
    const auto done = std::make_shared<std::promise<void>>();
    backend_->Run(
        [&] {
          backend_->storage().log.Commit(append,
                                         [&status, done](const absl::Status& given, const Append&) {
                                           status = given;
                                           done->set_value();
                                         });
        },
        done->get_future());
    return status;
  }

  void Fill(int match, int rows, size_t bytes = 10) {
    for (int version = 1; version <= rows; ++version) {
      ASSERT_EQ(Commit(RowAt(match, version, bytes)), absl::OkStatus());
    }
  }

  absl::StatusOr<Page> Tail(int match, int version, uint64_t fingerprint) {
    return Ask<Page>(&MatchLog::ReadTail, Position{Id(match), version, fingerprint});
  }
  absl::StatusOr<Page> ReadPage(int match, int after, int through) {
    return Ask<Page>(&MatchLog::ReadPage, "", VersionRange{Id(match), after, through});
  }
  absl::StatusOr<std::vector<DirectoryEntry>> List(const std::optional<DirectoryEntry>& after = {},
                                                   std::optional<bool> finished = {}) {
    return Ask<std::vector<DirectoryEntry>>(
        &MatchDirectory::ListMatches, "",
        MatchQuery{.finished = finished, .after = after, .limit = 2});
  }
  std::vector<std::string> IdsOf(MatchQuery query) {
    query.limit = 9;
    const auto entries =
        Ask<std::vector<DirectoryEntry>>(&MatchDirectory::ListMatches, "", query).value();
    std::vector<std::string> ids(entries.size());
    for (size_t i = 0; i < ids.size(); ++i) ids[i] = entries[i].match_id;
    return ids;
  }
  // Each as "NAME WINS/MATCHES".
  std::vector<std::string> Standings(const Scope& scope, int skip = 0) {
    const auto found =
        Ask<std::vector<v1::Standing>>(&GroupRecords::ListStandings, "", scope, skip, 9).value();
    std::vector<std::string> lines(found.size());
    for (size_t i = 0; i < lines.size(); ++i) {
      lines[i] = absl::StrCat(found[i].name(), " ", found[i].wins(), "/", found[i].matches());
    }
    return lines;
  }

  std::unique_ptr<Backend> backend_;
};

TEST_P(MatchLogContract, ARowComesBackAsItWasCommitted) {
  Fill(1, 2);
  const Page page = Tail(1, 1, 100).value();
  EXPECT_EQ(page.fingerprint_before, 100U);
  ASSERT_THAT(Versions(page), ElementsAre(2));
  EXPECT_EQ(page.rows[0].fingerprint, 200U);
  EXPECT_EQ(page.rows[0].receipt.key, ~0ULL - 2);
  EXPECT_EQ(page.rows[0].receipt.digest, 7U);
  EXPECT_EQ(page.rows[0].outcome.SerializeAsString(), RowAt(1, 2).row.outcome.SerializeAsString());
  EXPECT_FALSE(page.full);
}

TEST_P(MatchLogContract, ARowGoesInOnlyAtTheEndOfItsOwnHistory) {
  Fill(1, 2);
  Append other_history = RowAt(1, 3);
  other_history.after.fingerprint = 201;
  Append taken_code = RowAt(2, 1);
  taken_code.listing->join_code = "CODE-1";
  for (const Append& append :
       {RowAt(1, 1), RowAt(1, 2), RowAt(1, 4), RowAt(3, 2), other_history, taken_code}) {
    EXPECT_TRUE(absl::IsAborted(Commit(append))) << append.row.version;
  }
  EXPECT_THAT(Versions(Tail(1, 0, 0).value()), ElementsAre(1, 2));
  EXPECT_THAT(Tail(2, 0, 0).value().rows, IsEmpty());
}

TEST_P(MatchLogContract, TheRowsOfOneCommitGoInTogetherOrNotAtAll) {
  Fill(1, 2);
  const auto run_from = [](int version) {
    Append append = RowAt(1, version);
    append.later_rows = {RowAt(1, version + 1).row, RowAt(1, version + 2).row};
    append.checkpoint = "state";
    return append;
  };
  EXPECT_TRUE(absl::IsAborted(Commit(run_from(2))));
  EXPECT_THAT(Versions(Tail(1, 0, 0).value()), ElementsAre(1, 2));
  EXPECT_TRUE(Commit(run_from(3)).ok());
  EXPECT_THAT(Versions(Tail(1, 2, 200).value()), ElementsAre(3, 4, 5));
  EXPECT_TRUE(Commit(RowAt(1, 6)).ok());
}

TEST_P(MatchLogContract, AReaderLearnsWhetherTheLogHasItsPosition) {
  Fill(1, 2);
  EXPECT_EQ(Tail(1, 2, 200).value().fingerprint_before, 200U);
  EXPECT_EQ(Tail(1, 2, 999).value().fingerprint_before, 200U);
  EXPECT_EQ(Tail(1, 3, 300).value().fingerprint_before, std::nullopt);
  EXPECT_EQ(Tail(2, 0, 0).value().fingerprint_before, 0U);
  EXPECT_EQ(ReadPage(1, 2, 9).value().fingerprint_before, 200U);
  EXPECT_EQ(ReadPage(1, 3, 9).value().fingerprint_before, std::nullopt);
  EXPECT_EQ(ReadPage(2, 0, 9).value().fingerprint_before, 0U);
}

TEST_P(MatchLogContract, PagesAreBoundedInRowsAndInBytes) {
  Fill(1, MatchLog::kPageRows + 2);
  Fill(2, 5, MatchLog::kPageBytes / 3);
  const Page tail = Tail(1, 1, 100).value();
  EXPECT_TRUE(tail.full && tail.rows.size() == MatchLog::kTailRows);
  const Page long_page = ReadPage(1, 1, kAnyVersion).value();
  EXPECT_TRUE(long_page.full && long_page.rows.size() == MatchLog::kPageRows);
  EXPECT_THAT(Versions(ReadPage(1, 3, 5).value()), ElementsAre(4, 5));
  const Page large_page = ReadPage(2, 1, kAnyVersion).value();
  EXPECT_TRUE(large_page.full);
  EXPECT_THAT(Versions(large_page), ElementsAre(2, 3, 4));
  EXPECT_FALSE(ReadPage(2, 4, kAnyVersion).value().full);
}

TEST_P(MatchLogContract, NoCallReportsARowThatTheStandbyLacks) {
  Fill(1, 1);
  backend_->SetStandbyPresent(false);
  EXPECT_EQ(ReasonOf(Commit(RowAt(1, 2))), "DATABASE_UNAVAILABLE");
  // The row is there, as a second try finds.
  EXPECT_TRUE(absl::IsAborted(Commit(RowAt(1, 2))));
  EXPECT_EQ(ReasonOf(Tail(1, 1, 100).status()), "DATABASE_UNAVAILABLE");
  EXPECT_EQ(ReasonOf(ReadPage(1, 0, 2).status()), "DATABASE_UNAVAILABLE");
  EXPECT_EQ(ReasonOf(List().status()), "DATABASE_UNAVAILABLE");
  backend_->SetStandbyPresent(true);
  EXPECT_THAT(Versions(Tail(1, 1, 100).value()), ElementsAre(2));
}

TEST_P(MatchLogContract, AProbeFailsWithoutTheStandby) {
  backend_->SetStandbyPresent(false);
  EXPECT_FALSE(Ask<Probe>(&MatchLog::RunProbe, std::vector<Position>()).ok());
  backend_->SetStandbyPresent(true);
}

TEST_P(MatchLogContract, AProbeNamesTheMatchesThatHaveChanged) {
  for (const int match : {1, 2, 3}) Fill(match, 2);
  const std::vector<Position> positions = {
      {Id(1), 2, 200}, {Id(2), 1, 100}, {Id(3), 2, 999}, {Id(4), 1, 100}};
  const Probe probe = Ask<Probe>(&MatchLog::RunProbe, positions).value();
  EXPECT_THAT(probe.changed_matches, ElementsAre(Id(2), Id(3), Id(4)));
  EXPECT_FALSE(probe.id_key.empty());
  EXPECT_LE(probe.clock.asked, probe.clock.answered);
}

TEST_P(MatchLogContract, ARowOfANewerReleaseIsNotRead) {
  Fill(1, 2);
  backend_->MarkLastRowTooNew(Id(1));
  EXPECT_EQ(ReasonOf(Tail(1, 1, 100).status()), "MATCH_TOO_NEW");
  EXPECT_EQ(ReasonOf(ReadPage(1, 0, 2).status()), "MATCH_TOO_NEW");
  EXPECT_THAT(Versions(ReadPage(1, 0, 1).value()), ElementsAre(1));
}

TEST_P(MatchLogContract, AReplicaThatWatchesHearsOfCommits) {
  // A notification may be lost, as before the other has begun to listen, so rows keep coming.
  const auto heard = std::make_shared<std::promise<void>>();
  const auto commit_next = std::make_shared<std::function<void(int)>>();
  *commit_next = [&log = backend_->storage().log, &other = backend_->storage(1).news,
                  weak = std::weak_ptr(commit_next)](int version) {
    other.SetInterest(Id(1), Interest::kWatched);
    log.Commit(RowAt(1, version), [weak, version](const absl::Status&, const Append&) {
      if (const auto again = weak.lock()) (*again)(version + 1);
    });
  };
  const auto first = std::make_shared<Change>();
  backend_->Run(
      [&] {
        backend_->storage(1).news.Listen([first, heard](const Change& change) {
          if (first->version != 0) return;
          *first = change;
          heard->set_value();
        });
        backend_->storage().news.SetInterest(Id(1), Interest::kHeld);
        backend_->storage(1).news.SetInterest(Id(1), Interest::kHeld);
        (*commit_next)(1);
      },
      heard->get_future());
  EXPECT_EQ(first->match_id, Id(1));
}

TEST_P(MatchLogContract, TheDirectoryFindsCountsListsAndErases) {
  using Ids = std::vector<std::string>;
  for (const int match : {1, 2, 3}) Fill(match, 1);
  Append end = RowAt(2, 2);
  end.end_reason = v1::END_REASON_OPERATOR;
  ASSERT_TRUE(Commit(end).ok());

  EXPECT_EQ(Ask<std::string>(&MatchDirectory::FindByJoinCode, "", "CODE-2").value(), Id(2));
  EXPECT_EQ(Ask<std::string>(&MatchDirectory::FindByJoinCode, "", "CODE-9").value(), "");
  EXPECT_EQ(
      Ask<LiveMatches>(&MatchDirectory::CountLiveMatches, "", LiveQuery{"app", 9}).value().all, 2);
  EXPECT_EQ(
      Ask<LiveMatches>(&MatchDirectory::CountLiveMatches, "", LiveQuery{"app", 1}).value().all, 1);
  EXPECT_THAT(Ask<Ids>(&MatchDirectory::FindIdleMatches, absl::Hours(1), 0, 9).value(), IsEmpty());
  EXPECT_THAT(Ask<Ids>(&MatchDirectory::FindIdleMatches, absl::ZeroDuration(), 0, 9).value(),
              testing::UnorderedElementsAre(Id(1), Id(3)));
  EXPECT_THAT(Ask<Ids>(&MatchDirectory::FindOldMatches, absl::ZeroDuration(), 0, 9).value(),
              ElementsAre(Id(2)));

  EXPECT_THAT(
      Ask<Ids>(&MatchDirectory::FindIdleMatches, absl::ZeroDuration(), /*skip=*/1, 9).value(),
      ElementsAre(Id(3)));

  const std::vector<DirectoryEntry> newest = List().value();
  ASSERT_EQ(newest.size(), 2U);
  EXPECT_EQ(newest[0].match_id, Id(3));
  EXPECT_TRUE(newest[1].finished && newest[1].version == 2);
  EXPECT_EQ(List(newest[1]).value().at(0).match_id, Id(1));
  EXPECT_EQ(List({}, /*finished=*/true).value().size(), 1U);

  EXPECT_TRUE(Ask<bool>(&MatchLog::Delete, Id(2)).value());
  EXPECT_FALSE(Ask<bool>(&MatchLog::Delete, Id(2)).value());
  EXPECT_EQ(Tail(2, 2, 200).value().fingerprint_before, std::nullopt);
}

TEST_P(MatchLogContract, MatchesAndStandingsAreFoundByAppGroupAndPerson) {
  Append guests_only = WholeMatch(4, "app", 71, "");
  guests_only.records.reset();
  for (const Append& append :
       {WholeMatch(1, "app", 71, "Bo"), WholeMatch(2, "app", 72, "Ann"),
        WholeMatch(3, "other", 73, "Ann"), guests_only, WholeMatch(5, "app", 71, "Bo")}) {
    ASSERT_EQ(Commit(append), absl::OkStatus());
  }
  // A row that loses its race adds nothing.
  EXPECT_TRUE(absl::IsAborted(Commit(WholeMatch(1, "app", 71, "Ann"))));

  const Scope group{.group_id = Id(71)};
  const Scope ann{.app = "app", .person_id = "Ann"};
  EXPECT_THAT(IdsOf({.scope = {.app = "app"}}), ElementsAre(Id(5), Id(4), Id(2), Id(1)));
  EXPECT_THAT(IdsOf({.scope = group}), ElementsAre(Id(5), Id(4), Id(1)));
  EXPECT_THAT(IdsOf({.scope = group, .finished = true}), IsEmpty());
  EXPECT_THAT(IdsOf({.scope = ann}), ElementsAre(Id(5), Id(2), Id(1)));
  EXPECT_THAT(IdsOf({.scope = {"app", Id(71), "Ann"}}), ElementsAre(Id(5), Id(1)));
  EXPECT_THAT(IdsOf({.scope = {.app = "app"}, .id_range = {{Id(2), Id(4)}}}),
              ElementsAre(Id(4), Id(2)));

  EXPECT_THAT(Standings(group), ElementsAre("Bo 2/2", "Ann 0/2"));
  EXPECT_THAT(Standings(group, /*skip=*/1), ElementsAre("Ann 0/2"));
  EXPECT_THAT(Standings(ann), ElementsAre("Ann 1/1", "Ann 0/2"));
  EXPECT_TRUE(Ask<bool>(&GroupRecords::DeleteStandings, "", ann).value());
  EXPECT_FALSE(Ask<bool>(&GroupRecords::DeleteStandings, "", ann).value());
  EXPECT_THAT(Standings(group), ElementsAre("Bo 2/2"));
  EXPECT_THAT(Standings({.app = "other", .person_id = "Ann"}), ElementsAre("Ann 1/1"));
}

TEST_P(MatchLogContract, AGroupKeepsTheOrderInWhichItLastHeardEachSong) {
  // More rows than PostgreSQL keeps apart, with songs that come round again.
  std::vector<uint64_t> expected;
  const auto last_mentions = [&] {
    const auto heard = Ask<stored::HeardSongs>(&GroupRecords::ReadHeardSongs, "", Id(71)).value();
    std::vector<uint64_t> keys;
    for (const uint64_t key : heard.keys()) {
      std::erase(keys, key);
      keys.push_back(key);
    }
    return keys;
  };
  for (int version = 1; version <= 300; ++version) {
    const uint64_t key = ~0ULL - version * 7 % 100;
    Append append = RowAt(1, version);
    append.records = {.group_id = Id(71)};
    append.records->heard.add_keys(key);
    append.records->heard.add_song_ids(version);
    ASSERT_EQ(Commit(append), absl::OkStatus());
    std::erase(expected, key);
    expected.push_back(key);
    if (version % 30 == 0) {
      ASSERT_EQ(last_mentions(), expected);
    }
  }
  EXPECT_THAT(Ask<stored::HeardSongs>(&GroupRecords::ReadHeardSongs, "", Id(72)).value().keys(),
              IsEmpty());
  EXPECT_TRUE(Ask<bool>(&GroupRecords::DeleteHeardSongs, "", Id(71)).value());
  EXPECT_THAT(last_mentions(), IsEmpty());
}

TEST_P(MatchLogContract, ANewJoinCodeMustBeFreeAndTheOldOneStillFindsItsMatch) {
  Fill(1, 1);
  Fill(2, 1);
  Append change = RowAt(1, 2);
  change.new_join_code = "CODE-2";
  EXPECT_TRUE(absl::IsAborted(Commit(change)));
  change.new_join_code = "NEW";
  EXPECT_EQ(Commit(change), absl::OkStatus());
  EXPECT_EQ(Ask<std::string>(&MatchDirectory::FindByJoinCode, "", "NEW").value(), Id(1));
  EXPECT_EQ(Ask<std::string>(&MatchDirectory::FindByJoinCode, "", "CODE-1").value(), Id(1));
}

TEST_P(MatchLogContract, AGroupWithoutANameGoesWithItsLastMatch) {
  Append named = WholeMatch(3, "app", 72, "Bo");
  named.listing->group_name = "club";
  for (const Append& match :
       {WholeMatch(1, "app", 71, "Bo"), WholeMatch(2, "app", 71, "Bo"), named}) {
    ASSERT_EQ(Commit(match), absl::OkStatus());
  }
  const auto standings_after_erasing = [&](int match) {
    EXPECT_TRUE(Ask<bool>(&MatchLog::Delete, Id(match)).value());
    return Ask<std::vector<v1::Standing>>(&GroupRecords::ListStandings, "",
                                          Scope{.app = "app", .person_id = "Bo"}, 0, 10)
        .value()
        .size();
  };
  EXPECT_EQ(standings_after_erasing(1), 2);
  EXPECT_EQ(standings_after_erasing(2), 1);
  EXPECT_EQ(standings_after_erasing(3), 1);
}

// The first row of a match, with an event that names Ann and Bo.
Append EndingOf(int match, const std::string& app) {
  Append append = RowAt(match, 1);
  append.app = app;
  append.events.push_back({.id = ~0ULL - match});
  v1::AppEvent& event = append.events.back().event;
  event.set_match_id(Id(match));
  for (const char* name : {"Ann", "Bo"}) {
    v1::Participant& player = *event.mutable_results()->add_seats()->mutable_player();
    player.set_player_id(event.results().seats_size());
    player.set_name(name);
    player.set_person_id(name);
  }
  return append;
}

TEST_P(MatchLogContract, AFeedHasTheEventsOfItsAppsCommitsOnceAndInOrder) {
  using Events = std::vector<v1::AppEvent>;
  const auto read = [&](const std::string& app, const std::string& after, int limit) {
    return Ask<Events>(&EventFeed::ReadEvents, "", app, Cursor::Parse(after).value(), limit);
  };
  EXPECT_FALSE(Ask<bool>(&EventFeed::HasEventsAfter, "", "app", 0).value());
  for (const int match : {3, 1, 2})
    ASSERT_EQ(Commit(EndingOf(match, match == 1 ? "other" : "app")), absl::OkStatus());
  Append second = EndingOf(3, "app");
  second.events[0].id = 7;
  EXPECT_TRUE(absl::IsAborted(Commit(second)));
  EXPECT_TRUE(Ask<bool>(&EventFeed::HasEventsAfter, "", "app", 0).value());

  const v1::AppEvent first = read("app", "", 1).value().at(0);
  EXPECT_EQ(first.match_id(), Id(3));
  const Events rest = read("app", first.cursor(), 10).value();
  ASSERT_EQ(rest.size(), 1);
  EXPECT_EQ(rest[0].match_id(), Id(2));
  EXPECT_THAT(read("app", rest[0].cursor(), 10).value(), IsEmpty());
  EXPECT_FALSE(
      Ask<bool>(&EventFeed::HasEventsAfter, "", "app", Cursor::Parse(rest[0].cursor())->position)
          .value());
  EXPECT_EQ(read("other", first.cursor(), 10).status(), BadCursor());

  const NewReport report{.app = "app", .event = {.id = 9}};
  EXPECT_TRUE(Ask<bool>(&EventFeed::AddReport, "", report).value());
  EXPECT_FALSE(Ask<bool>(&EventFeed::AddReport, "", report).value());
  EXPECT_EQ(read("app", rest[0].cursor(), 10).value().size(), 1);
}

TEST_P(MatchLogContract, NamesLeaveAFeedByMatchByPersonAndByRewrite) {
  for (const int match : {1, 2, 3}) ASSERT_EQ(Commit(EndingOf(match, "app")), absl::OkStatus());
  const auto names = [&] {
    std::string all;
    for (const auto& event :
         Ask<std::vector<v1::AppEvent>>(&EventFeed::ReadEvents, "", "app", Cursor(), 10)
             .value_or(std::vector<v1::AppEvent>())) {
      for (const auto& seat : event.results().seats()) {
        all += seat.player().erased() ? "-" : "";
        all += seat.player().name() + seat.player().person_id();
      }
      all += " ";
    }
    return all;
  };
  EXPECT_FALSE(
      Ask<bool>(&EventFeed::EraseNames, "", NamesToErase{.app = "other", .person_id = "Bo"})
          .value());
  EXPECT_TRUE(Ask<bool>(&EventFeed::EraseNames, "", NamesToErase{.match_id = Id(1)}).value());
  const Rewrite rewrite{
      .match_id = Id(2), .salt = 1, .notice = RowAt(2, 2), .group_id = Id(71), .player_ids = {1}};
  EXPECT_TRUE(Ask<bool>(&MatchLog::RewriteMatch, "", rewrite).value());
  EXPECT_EQ(names(), "-- -BoBo AnnAnnBoBo ");
  EXPECT_TRUE(
      Ask<bool>(&EventFeed::EraseNames, "", NamesToErase{.app = "app", .person_id = "Bo"}).value());
  EXPECT_EQ(names(), "-- -- AnnAnn- ");
}

TEST_P(MatchLogContract, ARewriteDisownsEveryEarlierCopyAndLosesToAnyNewerRow) {
  ASSERT_EQ(Commit(WholeMatch(1, "app", 71, "Bo")), absl::OkStatus());
  ASSERT_EQ(Commit(RowAt(1, 2)), absl::OkStatus());
  Rewrite rewrite{.match_id = Id(1),
                  .rows = {{2, 200, RowAt(1, 2, /*bytes=*/3).row.outcome, /*drops_digest=*/true}},
                  .salt = 1ULL << 63,
                  .notice = RowAt(1, 2),
                  .person_ids = {"Bo"},
                  .group_id = Id(71),
                  .standing_keys = {"Bo"}};
  EXPECT_FALSE(Ask<bool>(&MatchLog::RewriteMatch, "", rewrite).value());
  EXPECT_EQ(Tail(1, 2, 200).value().fingerprint_before, 200U);
  rewrite.notice = RowAt(1, 3);
  EXPECT_TRUE(Ask<bool>(&MatchLog::RewriteMatch, "", rewrite).value());

  const std::vector<Row> rows = Tail(1, 0, 0).value().rows;
  ASSERT_EQ(rows.size(), 3U);
  EXPECT_EQ(rows[0].fingerprint, 100 ^ rewrite.salt);
  EXPECT_NE(rows[1].fingerprint, 200U);
  EXPECT_EQ(Tail(1, 1, 100).value().fingerprint_before, rows[0].fingerprint);
  EXPECT_EQ(ReadPage(1, 1, 3).value().fingerprint_before, rows[0].fingerprint);
  EXPECT_EQ(rows[0].receipt.digest, 7U);
  EXPECT_EQ(rows[1].receipt.digest, 0U);
  EXPECT_EQ(rows[1].outcome.secret().token_hashes(0).size(), 3U);
  EXPECT_THAT(IdsOf({.scope = {.app = "app", .person_id = "Bo"}}), IsEmpty());
  EXPECT_THAT(Standings({.group_id = Id(71)}), ElementsAre("Ann 0/1"));

  Append rematch = RowAt(2, 1);
  rematch.basis = {Id(1), 2, 200};
  EXPECT_TRUE(absl::IsAborted(Commit(rematch)));
  rematch.basis = {Id(1), 3, 300};
  EXPECT_EQ(Commit(rematch), absl::OkStatus());
}

TEST_P(MatchLogContract, APieceOfAnErasureLeavesTheHeadAloneAndNeverUndoesAnother) {
  Fill(1, 3);
  const auto replace = [&](const std::vector<std::pair<int, uint64_t>>& rows, size_t bytes,
                           std::optional<Append> notice = {}) {
    Rewrite rewrite{
        .match_id = Id(1), .salt = bytes << 32, .notice = std::move(notice), .group_id = Id(71)};
    for (const auto& [version, fingerprint] : rows) {
      rewrite.rows.push_back({version, fingerprint, RowAt(1, version, bytes).row.outcome});
    }
    return Ask<bool>(&MatchLog::RewriteMatch, "", rewrite).value();
  };
  const auto row = [&](int version) { return Tail(1, 0, 0).value().rows.at(version - 1); };

  EXPECT_TRUE(replace({{2, 200}}, 1));
  EXPECT_FALSE(replace({{1, 100}, {2, 200}}, 2));
  EXPECT_FALSE(replace({{2, 200}}, 2, RowAt(1, 4)));
  EXPECT_EQ(row(1).fingerprint, 100U);
  EXPECT_EQ(row(2).outcome.secret().token_hashes(0).size(), 1U);
  EXPECT_EQ(Commit(RowAt(1, 4)), absl::OkStatus());

  EXPECT_TRUE(replace({{2, row(2).fingerprint}}, 3, RowAt(1, 5)));
  EXPECT_FALSE(replace({{1, 100}}, 4));
  EXPECT_TRUE(replace({{1, row(1).fingerprint}}, 4));
  const uint64_t once_erased = row(3).fingerprint;
  EXPECT_TRUE(replace({}, 5, RowAt(1, 6)));
  EXPECT_THAT(row(3).fingerprint, testing::Not(testing::AnyOf(300U, once_erased)));
}

TEST_P(MatchLogContract, AReplicaThatFreezesAtAnyStepOfAnyWriteHoldsUpNoCommit) {
  using Finished = std::function<void()>;
  const Storage frozen = backend_->storage(1);
  const std::map<std::string, std::function<void(int match, Finished)>> writes = {
      {"erase",
       [&](int match, const Finished& done) {
         const Rewrite rewrite{.match_id = Id(match),
                               .rows = {{1, 100, RowAt(match, 1).row.outcome}},
                               .salt = 1,
                               .notice = RowAt(match, 2),
                               .group_id = Id(match),
                               .standing_keys = {"Bo"}};
         frozen.log.RewriteMatch("", rewrite, [done](const auto&) { done(); });
       }},
      {"delete",
       [&](int match, const Finished& done) {
         frozen.log.Delete(Id(match), [done](const auto&) { done(); });
       }},
      {"reset standings",
       [&](int match, const Finished& done) {
         frozen.groups.DeleteStandings("", {.group_id = Id(match)},
                                       [done](const auto&) { done(); });
       }},
      {"reset songs", [&](int match, const Finished& done) {
         frozen.groups.DeleteHeardSongs("", Id(match), [done](const auto&) { done(); });
       }}};
  int match = 0;
  for (const auto& [name, write] : writes) {
    bool froze = true;
    for (int messages = 1; froze; ++messages) {
      ++match;
      ASSERT_EQ(Commit(WholeMatch(match, "app", match, "Bo")), absl::OkStatus());
      const auto stopped = std::make_shared<std::promise<void>>();
      const auto stop = [stopped, once = std::make_shared<std::once_flag>()] {
        std::call_once(*once, [&] { stopped->set_value(); });
      };
      const auto finished = std::make_shared<std::promise<void>>();
      const std::future<void> end = finished->get_future();
      backend_->FreezeAfter(messages, stop);
      backend_->Run(
          [&, &begin = write] {
            begin(match, [stop, finished] {
              finished->set_value();
              stop();
            });
          },
          stopped->get_future());
      froze = end.wait_for(std::chrono::seconds(0)) != std::future_status::ready;

      // It needs the match's next row, its listing and its standings, and the group's songs.
      Append last = RowAt(match, 2);
      last.end_reason = v1::END_REASON_OPERATOR;
      last.records = WholeMatch(match, "app", match, "Bo").records;
      const absl::Status status = Commit(last);
      EXPECT_TRUE(status.ok() || absl::IsAborted(status))
          << name << " " << messages << ": " << status;
      EXPECT_TRUE(Ask<bool>(&GroupRecords::DeleteHeardSongs, "", Id(match)).ok())
          << name << " " << messages;
      backend_->Thaw();
      backend_->Run([] {}, end);
    }
  }
}

TEST_P(MatchLogContract, LiveMatchesAreCountedByWhoMadeThem) {
  for (int match = 1; const int creator : {0, 7, 7, 8}) {
    Append first = RowAt(match++, 1);
    first.listing->creator = creator;
    ASSERT_EQ(Commit(first), absl::OkStatus());
  }
  const LiveMatches live =
      Ask<LiveMatches>(&MatchDirectory::CountLiveMatches, "", LiveQuery{"app", 9, 7}).value();
  EXPECT_THAT(live, testing::FieldsAre(4, 3, 2));
}

TEST_P(MatchLogContract, ACheckpointGoesInWithItsRowAndGoesWithARewriteOrTheEnd) {
  const auto commit = [&](int version, const std::string& checkpoint) {
    Append append = RowAt(1, version);
    append.checkpoint = checkpoint;
    return Commit(append);
  };
  const auto latest = [&](int through = kAnyVersion) {
    const auto found =
        Ask<std::optional<Checkpoint>>(&MatchLog::ReadCheckpoint, "", Id(1), through).value();
    return found ? absl::StrCat(found->bytes, " ", found->version, " ", found->fingerprint) : "";
  };
  Fill(1, 1);
  EXPECT_EQ(latest(), "");
  ASSERT_EQ(commit(2, "old"), absl::OkStatus());
  ASSERT_EQ(commit(3, "new"), absl::OkStatus());
  EXPECT_TRUE(absl::IsAborted(commit(3, "late")));
  ASSERT_EQ(commit(4, ""), absl::OkStatus());
  EXPECT_EQ(latest(), "new 2 200");
  EXPECT_EQ(latest(/*through=*/2), "new 2 200");
  EXPECT_EQ(latest(/*through=*/1), "");

  const Rewrite rewrite{.match_id = Id(1), .salt = 1, .notice = RowAt(1, 5), .group_id = Id(71)};
  EXPECT_TRUE(Ask<bool>(&MatchLog::RewriteMatch, "", rewrite).value());
  EXPECT_EQ(latest(), "");

  ASSERT_EQ(commit(6, "again"), absl::OkStatus());
  EXPECT_EQ(latest(), "again 5 500");
  Append last = RowAt(1, 7);
  last.end_reason = v1::END_REASON_OPERATOR;
  ASSERT_EQ(Commit(last), absl::OkStatus());
  EXPECT_EQ(latest(), "");
}

TEST(Connection, LeavesNoTransactionOpen) {
  const char* url = std::getenv("YEARWORM_TEST_DATABASE_URL");
  if (url == nullptr) GTEST_SKIP() << "It needs PostgreSQL.";
  Connection careless({.url = url}), other({.url = url});
  EXPECT_FALSE(careless.RunScript("BEGIN; SELECT pg_advisory_xact_lock(1)").ok());
  EXPECT_EQ(other.RunScript("SELECT pg_advisory_xact_lock(1)"), absl::OkStatus());
}

std::vector<std::string> Backends() {
  if (std::getenv("YEARWORM_TEST_DATABASE_URL") == nullptr) return {"memory"};
  return {"memory", "postgres"};
}

INSTANTIATE_TEST_SUITE_P(On, MatchLogContract, testing::ValuesIn(Backends()),
                         [](const auto& backend) { return backend.param; });

}  // namespace

}  // namespace yearworm::game
