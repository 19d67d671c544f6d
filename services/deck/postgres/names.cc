#include "services/deck/postgres/names.h"

#include "api/refusal.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/songs.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {

absl::StatusOr<std::vector<DeckNames>> LoadNames(Connection& connection,
                                                 const std::vector<Revision>& revisions) {
  // So that a statement's rows take some megabytes.
  constexpr int kSlice = 20'000;
  constexpr char kNames[] = R"(
    SELECT deck, position, song
    FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::int[], $5::int[])
      AS slice (deck, id, lineage, number, first), LATERAL (
      SELECT position, song FROM deck.songs
      WHERE lineage_id = lineage AND added_in <= number AND number < removed_in
        AND position >= first AND position < first + $6
        AND EXISTS (SELECT FROM deck.all_revisions WHERE revision_id = id) OFFSET 0) AS songs)";
  std::vector<DeckNames> decks(revisions.size());
  v1::Song song;
  for (SliceWalk walk(revisions, kSlice, DeckNames::kMaxPositions); !walk.done();) {
    ASSIGN_OR_RETURN(const Rows rows, connection.Query(kNames, walk.Next()));
    for (int row = 0; row < rows.size(); ++row) {
      if (!song.ParseFromString(rows.Bytes(row, 2))) continue;
      SetQrPayload(song);
      decks[rows.Int(row, 0)].Add(static_cast<int>(rows.Int(row, 1)), song);
    }
  }
  for (size_t index = 0; index < decks.size(); ++index) {
    DeckNames& deck = decks[index];
    if (deck.by_position.empty())
      RETURN_IF_ERROR(LoadRevision(connection, revisions[index].id).status());
    deck.titles.Seal();
    deck.artists.Seal();
  }
  return decks;
}

}  // namespace yearworm::deck
