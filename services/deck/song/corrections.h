// Corrections: the fields of a song that a person has set, and that a later import must not undo.
// Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_SONG_CORRECTIONS_H_
#define YEARWORM_SERVICES_DECK_SONG_CORRECTIONS_H_

#include "absl/strings/string_view.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// The field of a song that has this name. Null if there is none, or only the server sets it.
const google::protobuf::FieldDescriptor* ChangeableField(absl::string_view name);

bool IsCorrected(const v1::Song& song, absl::string_view field);
// Does nothing for a name that is no ChangeableField(). A corrected year is no longer doubtful.
void NoteCorrection(absl::string_view field, v1::Song& song);

// Gives `imported` the corrections of `stored`, and returns whether there were any to give. It
// passes over the fields that `imported` lists as corrected itself: that song is from an export of
// the corrected deck, and so has the later word.
bool CarryCorrections(v1::Song stored, v1::Song& imported);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_SONG_CORRECTIONS_H_
