// Takes a player's name, person id and typed guesses out of a match's rows.
#ifndef YEARWORM_SERVICES_GAME_RULES_ERASER_H_
#define YEARWORM_SERVICES_GAME_RULES_ERASER_H_

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// Whom to erase: the person with this id or, if that is empty, whoever has had this name.
struct ErasureTarget {
  std::string person_id;
  std::string name;
  // What the same erasure found out elsewhere: Eraser::MissedTeams() of an earlier reading, and
  // Eraser::OwnNames() of the match before this one, from which a rematch copies names.
  std::set<int> team_ids;
  std::set<std::string> inherited_names;
};

struct RewrittenRow {
  int version = 0;
  stored::Outcome outcome;
  // Whether the row's command may have had erased text in it. The stored hash of that command would
  // let someone test guesses of the text.
  bool hash_tells = false;
};

// Reads a match from its first row on, and keeps only the rows that may have to change. Rewritten,
// they replay to the same cards, tokens, verdicts and winners.
class Eraser {
 public:
  explicit Eraser(ErasureTarget target);

  void Read(const stored::Outcome& outcome);

  // As of the rows read, before any change.
  const State& state() const { return state_; }
  // The target as they were at each of their joins, by player id.
  const std::map<int, Person>& found() const { return found_; }

  // The teams that bear the target's name, and that the target joined later. If there are any, the
  // match has to be read again with them in the target.
  const std::set<int>& MissedTeams() const { return missed_teams_; }
  // PlayerNameKey() of the target's names that nobody else in the match has had.
  std::set<std::string> OwnNames() const;

  // Takes up to `count` rows out that may be written ahead of the others: the match still replays,
  // and another erasure still finds the target. It leaves the latest `count` in, and so gives none
  // for most matches. `all_read` says that the rows read are all that the match has.
  std::vector<RewrittenRow> TakeEarlyRows(size_t count, bool all_read);

  // Those that have not been taken, in order. Empty if the match does not mention the target.
  std::vector<RewrittenRow> RewrittenRows() const;
  // The row to append, which tells of the erasure.
  stored::Outcome Notice(absl::Time now) const;

 private:
  struct Candidate {
    RewrittenRow row;
    // False if the row only names a first player, who may turn out to be someone else.
    bool changed = false;
  };

  // Each returns whether it changed anything. Names are only blanked, since their placeholders
  // depend on the names of those who join later.
  bool Scrub(v1::Event& event, int& joins, RewrittenRow& row);
  // For a PlayerJoined or a Member.
  template <typename Joiner>
  bool ScrubJoin(Joiner& joiner, int earlier_in_row, RewrittenRow& row);
  bool ScrubResult(v1::Result& result) const;
  bool IsTarget(int seat) const {
    const int id = state_.players[seat].id;
    return found_.contains(id) || teams_.contains(id);
  }
  // Adds those of `candidates` that change to `rows`, with placeholders for the names.
  void Complete(std::deque<Candidate> candidates, std::vector<RewrittenRow>& rows) const;
  std::string Placeholder(int player_id) const;

  ErasureTarget target_;
  // Empty if the target's name is far too long for anyone to have.
  std::string name_key_;
  State state_;
  std::map<int, Person> found_;
  // The player ids of the teams that the target has been in. A team guesses together, and on a
  // shared screen nobody knows who typed, so all its guesses from then on are erased.
  std::set<int> teams_;
  std::set<int> missed_teams_;
  // PlayerNameKey() of everyone else who has joined.
  std::set<std::string> other_names_;
  // The rows that seat someone, and of the others those that name a first player, those that name
  // someone who departs, and those that have only guesses. The latest of each kind are written
  // last, so the settings in force never name a first player whom the match does not know.
  std::deque<Candidate> joins_, settings_, departures_, guesses_;
};

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_ERASER_H_
