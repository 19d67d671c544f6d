// Which songs of some decks a match plays, and from which deck each comes. Pure and thread-safe.
// Running matches depend on the results and their order, as on the shuffle's.
#ifndef YEARWORM_SERVICES_DECK_DEAL_SELECTION_H_
#define YEARWORM_SERVICES_DECK_DEAL_SELECTION_H_

#include <vector>

#include "services/deck/deal/deck_names.h"
#include "services/deck/revision.h"

namespace yearworm::deck {

// A song in a mix of decks.
struct Pick {
  int deck;
  int position;
};

struct Selection {
  std::vector<Pick> picks;
  // The songs that pass the filter but for a doubtful year, or for want of a clean mark.
  int held_back = 0;
  int unmarked = 0;
};

// The songs that pass `filter`, deck by deck. A song that several decks have comes once, with the
// year that VoteOnYear() gives it. It has a tag if any deck gives it that, and is clean if one deck
// says so and none says that it is explicit.
//
// `names` has one for each deck of a mix, or none. By them, decks also have the same song if its
// title differs only in its subtitle, and they agree on its track, or on its first artist and about
// on its year. A track that they give to different titles makes all of those doubtful.
Selection Select(const std::vector<const Catalogue*>& decks, const Filter& filter,
                 const std::vector<const DeckNames*>& names = {});

// For the matches that began with shuffle version 1 or 2. A song comes from the first deck that
// gives it its oldest year, and only a mark makes it explicit.
Selection SelectByOldestYear(const std::vector<const Catalogue*>& decks, const Filter& filter);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DEAL_SELECTION_H_
