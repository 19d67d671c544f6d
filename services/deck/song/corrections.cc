#include "services/deck/song/corrections.h"

#include <algorithm>
#include <array>
#include <vector>

#include "api/year_vote.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {

const google::protobuf::FieldDescriptor* ChangeableField(absl::string_view name) {
  constexpr std::array<int, 7> kSetByServer = {v1::Song::kSongIdFieldNumber,
                                               v1::Song::kSongKeyFieldNumber,
                                               v1::Song::kClipIdFieldNumber,
                                               v1::Song::kQrPayloadFieldNumber,
                                               v1::Song::kQrPayloadIsSearchFieldNumber,
                                               v1::Song::kCorrectedFieldsFieldNumber,
                                               v1::Song::kImportedKeyFieldNumber};
  const auto* field = v1::Song::descriptor()->FindFieldByName(std::string(name));
  return field == nullptr || std::ranges::count(kSetByServer, field->number()) > 0 ? nullptr
                                                                                   : field;
}

bool IsCorrected(const v1::Song& song, absl::string_view field) {
  return std::ranges::count(song.corrected_fields(), field) > 0;
}

void NoteCorrection(absl::string_view field, v1::Song& song) {
  if (field == "year" || (field == "links" && song.year_doubt().starts_with(kSharedLinkDoubt)))
    song.clear_year_doubt();
  if (ChangeableField(field) == nullptr || IsCorrected(song, field)) return;
  song.add_corrected_fields(std::string(field));
}

bool CarryCorrections(v1::Song stored, v1::Song& imported) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  for (const std::string& name : stored.corrected_fields()) {
    if (ChangeableField(name) == nullptr || IsCorrected(imported, name)) continue;
    fields.push_back(ChangeableField(name));
    NoteCorrection(name, imported);
  }
  imported.set_imported_key(stored.imported_key());
  v1::Song::GetReflection()->SwapFields(&imported, &stored, fields);
  if (imported.explicit_lyrics()) imported.set_clean_lyrics(false);
  SetQrPayload(imported);
  return !fields.empty();
}

}  // namespace yearworm::deck
