// The order in which a group is dealt its songs. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_DEAL_UNHEARD_FIRST_H_
#define YEARWORM_SERVICES_DECK_DEAL_UNHEARD_FIRST_H_

#include <cstdint>
#include <vector>

#include "services/deck/deal/shuffle.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// The two things by which a history can name a song.
struct SongIdentity {
  uint64_t key;
  int64_t song_id;
};

// Up to `count` indexes into `songs`, which `shuffle` permutes. First come the songs that were not
// heard, in the shuffle's order, and then the heard ones: the half that was heard longest
// ago, and then the rest, each in the shuffle's order. The dealt ones never come. The cost grows
// with the history, and not with the deck.
//
// `history` has as many song ids as keys, or none.
std::vector<int> DealUnheardFirst(const std::vector<SongIdentity>& songs, const Shuffle& shuffle,
                                  const v1::ListeningHistory& history, int count);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DEAL_UNHEARD_FIRST_H_
