#include "services/game/match/erasure.h"

#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "services/common/log.h"
#include "services/game/match/appends.h"
#include "services/game/match/identifiers.h"
#include "services/game/match/replay.h"
#include "services/game/rules/eraser.h"
#include "services/game/rules/records.h"

namespace yearworm::game {
namespace {

constexpr int kMaxLostRaces = 256;
constexpr int kMatchesPerLookUp = 100;

// Owned by the callback that it waits for. It reads each match from the log, past the cache, and
// writes it back, a long one in pieces. If a move gets in first, it reads that row too, and tries
// again. If another erasure does, it begins the match anew.
class Erasure : public std::enable_shared_from_this<Erasure> {
 public:
  Erasure(MatchCache& matches, std::string owner, std::string app, rules::ErasureTarget target,
          Done<int> done)
      : matches_(matches),
        context_(matches.context()),
        owner_(std::move(owner)),
        app_(std::move(app)),
        target_(std::move(target)),
        done_(std::move(done)) {}

  void Add(const std::string& match_id) {
    if (!match_id.empty() && known_.insert(match_id).second) waiting_.push_back({match_id});
  }

  void NextMatch() {
    if (waiting_.empty()) return by_person() ? FindMoreMatches() : done_(changed_.size());
    lost_races_ = 0;
    Visit visit = std::move(waiting_.back());
    waiting_.pop_back();
    target_.team_ids.clear();
    target_.inherited_names = std::move(visit.inherited_names);
    ReadFromTheTop(std::move(visit.match_id));
  }

 private:
  struct Visit {
    std::string match_id;
    std::set<std::string> inherited_names;
  };

  bool by_person() const { return !target_.person_id.empty(); }

  // Makes a callback that ends the erasure on a failure, and otherwise goes on with `step`.
  template <typename Result>
  Done<Result> Then(void (Erasure::*step)(const Result&)) {
    return [self = shared_from_this(), step](const absl::StatusOr<Result>& result) {
      result.ok() ? (*self.*step)(*result) : self->done_(result.status());
    };
  }

  // Asked again until it finds nothing new, since a rematch may have copied the name meanwhile.
  void FindMoreMatches() {
    context_.directory.ListMatches(owner_, {.scope = PersonScope(), .limit = kMatchesPerLookUp},
                                   Then(&Erasure::OnMatches));
  }

  void OnMatches(const std::vector<DirectoryEntry>& entries) {
    for (const DirectoryEntry& entry : entries) Add(entry.match_id);
    if (!waiting_.empty()) return NextMatch();
    // Standings and events outlast the matches that they came from.
    context_.groups.DeleteStandings(owner_, PersonScope(), Then(&Erasure::OnStandingsDeleted));
  }

  void OnStandingsDeleted(const bool& /*any*/) {
    context_.events.EraseNames(owner_, {.app = app_, .person_id = target_.person_id},
                               Then(&Erasure::OnNamesErased));
  }

  void OnNamesErased(const bool& /*any*/) { done_(changed_.size()); }

  Scope PersonScope() const { return {.app = app_, .person_id = target_.person_id}; }

  void ReadFromTheTop(std::string match_id) {
    position_ = {.match_id = std::move(match_id)};
    eraser_.emplace(target_);
    fingerprints_.clear();
    ReadOn();
  }

  void ReadOn() {
    if (lost_races_ > kMaxLostRaces) return done_(HistoryChanged());
    context_.log.ReadPage(owner_, {position_.match_id, position_.version, kAnyVersion},
                          Then(&Erasure::OnPage));
  }

  void OnPage(const Page& page) {
    // A last commit that lost to no row has lost to another erasure's piece.
    if (page.fingerprint_before != position_.fingerprint ||
        (std::exchange(notice_lost_, false) && page.rows.empty())) {
      return BeginAnew();
    }
    for (const Row& row : page.rows) {
      eraser_->Read(row.outcome);
      fingerprints_.push_back(row.fingerprint);
      position_.version = row.version;
      position_.fingerprint = row.fingerprint;
    }
    all_read_ = !page.full;
    WriteOn();
  }

  void BeginAnew() {
    ++lost_races_;
    notice_lost_ = false;
    ReadFromTheTop(position_.match_id);
  }

  void WriteOn() {
    if (const std::set<int>& teams = eraser_->MissedTeams(); all_read_ && !teams.empty()) {
      target_.team_ids.insert(teams.begin(), teams.end());
      return ReadFromTheTop(position_.match_id);
    }
    std::vector<rules::RewrittenRow> rows =
        eraser_->TakeEarlyRows(context_.erasure_rows, all_read_);
    if (!rows.empty()) {
      return matches_.RewriteMatch(owner_, Piece(std::move(rows)), Then(&Erasure::OnPieceWritten));
    }
    if (!all_read_) return ReadOn();
    rows = eraser_->RewrittenRows();
    if (rows.empty()) return EndMatch();
    matches_.RewriteMatch(owner_, LastPiece(std::move(rows)), Then(&Erasure::OnWritten));
  }

  void OnPieceWritten(const bool& written) { written ? WriteOn() : BeginAnew(); }

  Rewrite Piece(std::vector<rules::RewrittenRow> rows) const {
    Rewrite rewrite{.match_id = position_.match_id, .salt = context_.scheduler.RandomNumber() | 1};
    for (rules::RewrittenRow& row : rows) {
      rewrite.rows.push_back(
          {row.version, fingerprints_[row.version - 1], std::move(row.outcome), row.hash_tells});
    }
    return rewrite;
  }

  Rewrite LastPiece(std::vector<rules::RewrittenRow> rows) const {
    const rules::State& state = eraser_->state();
    Rewrite rewrite = Piece(std::move(rows));
    rewrite.notice = AppendFor(position_, state, eraser_->Notice(context_.Now()),
                               context_.scheduler.RandomNumber());
    rewrite.group_id = StandingsGroupId(rules::OwnershipOf(state));
    for (const auto& [id, player] : eraser_->found()) {
      rewrite.player_ids.push_back(id);
      // A team only bore the name, and a guest of that name in the standings is someone else.
      if (by_person() && player.person_id != target_.person_id) continue;
      rewrite.person_ids.push_back(player.person_id);
      rewrite.standing_keys.push_back(rules::StandingKey(player));
    }
    return rewrite;
  }

  void OnWritten(const bool& written) {
    if (!written) {
      ++lost_races_;
      notice_lost_ = true;
      return ReadOn();
    }
    LogInfo("player erased", {{"match_id", position_.match_id}});
    changed_.insert(position_.match_id);
    // A rematch may have copied the name for a team or a setting, though the person is not in it.
    if (by_person()) waiting_.push_back({DeriveRematchId(position_.match_id), eraser_->OwnNames()});
    EndMatch();
  }

  void EndMatch() {
    if (!by_person() && position_.version > 0) {
      Add(rules::PreviousMatchId(eraser_->state()));
      // The rematch exists a moment before the match names it.
      Add(DeriveRematchId(position_.match_id));
    }
    NextMatch();
  }

  MatchCache& matches_;
  MatchContext& context_;
  const std::string owner_;
  const std::string app_;
  rules::ErasureTarget target_;
  const Done<int> done_;
  std::set<std::string> known_;
  std::vector<Visit> waiting_;
  std::set<std::string> changed_;

  // For the match in hand.
  Position position_;
  std::optional<rules::Eraser> eraser_;
  // By version, less one.
  std::vector<uint64_t> fingerprints_;
  bool all_read_ = false;
  bool notice_lost_ = false;
  int lost_races_ = 0;
};

}  // namespace

void ErasePersonEverywhere(MatchCache& matches, const std::string& owner, const std::string& app,
                           const std::string& person_id, Done<int> done) {
  std::make_shared<Erasure>(matches, owner, app, rules::ErasureTarget{.person_id = person_id},
                            std::move(done))
      ->NextMatch();
}

void EraseNameFromRematches(MatchCache& matches, const std::string& owner,
                            const std::string& match_id, const std::string& name, Done<int> done) {
  const auto erasure = std::make_shared<Erasure>(
      matches, owner, "", rules::ErasureTarget{.name = name}, std::move(done));
  erasure->Add(match_id);
  erasure->NextMatch();
}

}  // namespace yearworm::game
