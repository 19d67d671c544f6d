// Makes a song of what an audio file's tags say. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_CLIPS_TAGGED_SONG_H_
#define YEARWORM_SERVICES_DECK_CLIPS_TAGGED_SONG_H_

#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Fills in `song`, or else `problem` and `names_no_song`.
v1::CheckedAudioFile SongOfFile(const v1::AudioFile& file, int this_year);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_CLIPS_TAGGED_SONG_H_
