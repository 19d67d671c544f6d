#include "services/deck/deal/selection.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"

namespace yearworm::deck {
namespace {

std::vector<bool> HasAnyTag(const Catalogue& deck, const std::vector<std::string>& tags) {
  std::vector<bool> has(deck.entries.size(), tags.empty());
  for (const std::string& tag : tags) {
    const auto found = deck.tagged.find(tag);
    if (found == deck.tagged.end()) continue;
    for (const int entry : found->second) has[entry] = true;
  }
  return has;
}

absl::flat_hash_set<int64_t> ExplicitSongs(const std::vector<const Catalogue*>& decks) {
  absl::flat_hash_set<int64_t> hashes;
  for (const Catalogue* deck : decks) {
    for (const Catalogue::Entry& entry : deck->entries) {
      if (entry.explicit_lyrics) hashes.insert(entry.hash);
    }
  }
  return hashes;
}

// What the decks together say of one song.
struct Mention {
  absl::InlinedVector<YearClaim, 1> claims;
  // One for each claim.
  absl::InlinedVector<Pick, 1> picks;
  bool tagged = false;
  bool explicit_lyrics = false;
  bool clean_lyrics = false;

  void Add(const Catalogue::Entry& entry, int deck, bool has_tag, bool track_is_disputed = false) {
    const bool doubtful = track_is_disputed && entry.weight != YearClaim::kCorrected;
    claims.push_back({entry.year, doubtful ? YearClaim::kDoubtful : entry.weight});
    picks.push_back({deck, entry.position});
    tagged |= has_tag;
    explicit_lyrics |= entry.explicit_lyrics;
    clean_lyrics |= entry.clean_lyrics;
  }
};

void Consider(const Mention& song, const Filter& filter, Selection& selection) {
  const auto in_range = [&](int year) {
    return year >= filter.min_year && year <= filter.max_year;
  };
  const std::optional<int> year = VoteOnYear(song.claims);
  const bool wanted =
      year ? in_range(*year) : std::ranges::any_of(song.claims, in_range, &YearClaim::year);
  if (!wanted || !song.tagged || (filter.exclude_explicit && song.explicit_lyrics)) return;
  if (filter.exclude_explicit && !song.clean_lyrics) {
    ++selection.unmarked;
  } else if (!year) {
    ++selection.held_back;
  } else {
    const auto winner = std::ranges::find_if(song.claims, [&](const YearClaim& claim) {
      return claim.year == *year && claim.weight != YearClaim::kDoubtful;
    });
    selection.picks.push_back(song.picks[winner - song.claims.begin()]);
  }
}

// The songs of several decks, each once.
class Mix {
 public:
  explicit Mix(const std::vector<const DeckNames*>& names) : names_(names) {
    absl::flat_hash_map<int64_t, int64_t> titles;
    for (const DeckNames* deck : names) {
      for (const DeckNames::Kinship& song : deck->by_position) {
        if (song.track != 0 &&
            titles.try_emplace(song.track, song.title).first->second != song.title) {
          disputed_tracks_.insert(song.track);
        }
      }
    }
  }

  void Add(const Catalogue::Entry& entry, int deck, bool has_tag) {
    const auto kin =
        names_.empty() ? DeckNames::Kinship() : names_[deck]->KinshipAt(entry.position);
    const bool disputed = disputed_tracks_.contains(kin.track);
    const int64_t track = disputed ? 0 : kin.track;
    int index = Find(by_hash_, entry.hash);
    if (index < 0) index = Find(by_track_, track);
    if (const int alike = Find(by_names_, kin.title_and_artist); index < 0 && alike >= 0) {
      // One deck's two songs are two songs, as it would deal them alone.
      const Mention& other = songs_[alike];
      if (other.picks.back().deck != deck && std::abs(other.claims[0].year - entry.year) <= 1)
        index = alike;
    }
    if (index < 0) {
      index = static_cast<int>(songs_.size());
      songs_.emplace_back();
    }
    songs_[index].Add(entry, deck, has_tag, disputed);
    by_hash_.try_emplace(entry.hash, index);
    if (track != 0) by_track_.try_emplace(track, index);
    if (kin.title_and_artist != 0) by_names_.try_emplace(kin.title_and_artist, index);
  }

  const std::vector<Mention>& songs() const { return songs_; }

 private:
  using Indexes = absl::flat_hash_map<int64_t, int>;

  static int Find(const Indexes& indexes, int64_t key) {
    const auto found = indexes.find(key);
    return found == indexes.end() ? -1 : found->second;
  }

  const std::vector<const DeckNames*>& names_;
  absl::flat_hash_set<int64_t> disputed_tracks_;
  std::vector<Mention> songs_;
  Indexes by_hash_;
  Indexes by_track_;
  Indexes by_names_;
};

}  // namespace

Selection Select(const std::vector<const Catalogue*>& decks, const Filter& filter,
                 const std::vector<const DeckNames*>& names) {
  Selection selection;
  Mix mix(names);
  for (int deck = 0; deck < std::ssize(decks); ++deck) {
    // A deck that is named twice has one vote.
    if (std::find(decks.begin(), decks.begin() + deck, decks[deck]) != decks.begin() + deck)
      continue;
    const std::vector<bool> tagged = HasAnyTag(*decks[deck], filter.tags);
    for (size_t index = 0; index < tagged.size(); ++index) {
      const Catalogue::Entry& entry = decks[deck]->entries[index];
      if (decks.size() == 1) {
        Mention only;
        only.Add(entry, deck, tagged[index]);
        Consider(only, filter, selection);
        continue;
      }
      mix.Add(entry, deck, tagged[index]);
    }
  }
  for (const Mention& song : mix.songs()) Consider(song, filter, selection);
  selection.picks.shrink_to_fit();
  return selection;
}

Selection SelectByOldestYear(const std::vector<const Catalogue*>& decks, const Filter& filter) {
  struct Seen {
    int pick;
    int year;
  };
  absl::flat_hash_map<int64_t, Seen> seen;
  const auto left_out =
      filter.exclude_explicit ? ExplicitSongs(decks) : absl::flat_hash_set<int64_t>();
  std::vector<Pick> picks;
  for (size_t deck = 0; deck < decks.size(); ++deck) {
    const std::vector<bool> tagged = HasAnyTag(*decks[deck], filter.tags);
    for (size_t index = 0; index < tagged.size(); ++index) {
      const Catalogue::Entry& entry = decks[deck]->entries[index];
      if (!tagged[index] || entry.year < filter.min_year || entry.year > filter.max_year) continue;
      if (left_out.contains(entry.hash)) continue;
      const Pick pick{static_cast<int>(deck), entry.position};
      if (decks.size() > 1) {
        const auto [earlier, is_new] =
            seen.try_emplace(entry.hash, Seen{static_cast<int>(picks.size()), entry.year});
        if (entry.year < earlier->second.year) {
          earlier->second.year = entry.year;
          picks[earlier->second.pick] = pick;
        }
        if (!is_new) continue;
      }
      picks.push_back(pick);
    }
  }
  picks.shrink_to_fit();
  return {std::move(picks)};
}

}  // namespace yearworm::deck
