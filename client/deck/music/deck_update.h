// Brings a deck up to date with audio files, a batch at a time.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_DECK_UPDATE_H_
#define YEARWORM_CLIENT_DECK_MUSIC_DECK_UPDATE_H_

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "client/deck/deck_client.h"
#include "client/deck/music/clip_cutter.h"
#include "client/deck/music/report.h"
#include "client/deck/music/track.h"

namespace yearworm::client {

struct UpdateOptions {
  std::string deck;
  // False: the deck is made when its first song is ready.
  bool deck_exists = false;
  // Cuts and saves nothing.
  bool dry_run = false;
  // Asks the music services for the years that tags lack.
  bool look_up = false;
  Cut cut;
};

// The deck remembers which file each clip was cut from, and each batch is saved as soon as it is
// cut. So nothing is kept on this computer, and a run that is stopped loses only its last batch.
// Beyond that batch, memory holds one number for each song.
class DeckUpdate {
 public:
  // `decks` and `report` must outlive this object.
  DeckUpdate(const DeckClient& decks, UpdateOptions options, MusicReport& report);

  // The file is in the report by the end of Finish() at the latest.
  absl::Status Add(Track track);

  // Saves the last batch. Then counts the deck's songs that no file gave or, with `remove_others`,
  // takes them out.
  absl::Status Finish(bool remove_others);

 private:
  struct WaitingFile {
    Track track;
    TaggedFile tagged;
    // The report's reason, if the song stays without a year.
    std::string no_year = "Its tags have no year. --look-up asks the music services for one.";
    bool looked_up = false;
  };
  // An edit, which may still need its clip.
  struct Change {
    WaitingFile source;
    deck::v1::CheckedAudioFile checked;
    deck::v1::SongEdit edit;
    // The key that the song will have.
    uint64_t key;
    bool needs_clip;
  };

  // Moves `unread_` to `waiting_`, or to the report.
  absl::Status ReadTagsOfUnread();
  // Deals with at least the first of `waiting_`.
  absl::Status SaveBatch();
  absl::StatusOr<deck::v1::CheckAudioFilesResponse> CheckWaiting();
  absl::Status LookUpYear(WaitingFile& waiting);
  // Reports the file, or adds to `changes` what it needs.
  absl::Status Decide(WaitingFile waiting, const deck::v1::CheckedAudioFile& checked,
                      std::vector<Change>& changes);
  std::vector<absl::StatusOr<std::string>> ClipsFor(const std::vector<Change>& changes) const;
  absl::Status Save(std::vector<Change> changes);
  absl::Status Send(deck::v1::EditSongsRequest request);

  const DeckClient& decks_;
  UpdateOptions options_;
  MusicReport& report_;
  std::vector<Track> unread_;
  std::deque<WaitingFile> waiting_;
  // The keys of the songs that have their file in this run, and of those that a duplicate repeats.
  absl::flat_hash_set<uint64_t> owned_;
  absl::flat_hash_set<uint64_t> repeated_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_DECK_UPDATE_H_
