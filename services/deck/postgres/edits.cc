#include "services/deck/postgres/edits.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/import/limits.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/publishing.h"
#include "services/deck/song/corrections.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

using google::protobuf::FieldDescriptor;

constexpr int kMaxEdits = 5000;
// A few bytes of a request can name a song of 50 KB, which is then read, and sent back.
constexpr size_t kMaxEditedBytes = size_t{16} << 20;
constexpr size_t kSongsPerRead = 250;

absl::Status BadEdit(absl::string_view message) { return Refusal(REASON_BAD_EDIT, message); }

absl::Status CountBytes(const v1::Song& song, size_t& total) {
  total += song.ByteSizeLong();
  if (total <= kMaxEditedBytes) return absl::OkStatus();
  return BadEdit("The songs of these edits come to more than 16 MiB. Send fewer at a time.");
}

absl::StatusOr<std::vector<const FieldDescriptor*>> FieldsToChange(
    const v1::SongEdit::Update& update) {
  std::vector<const FieldDescriptor*> fields;
  if (update.update_mask().paths().empty()) {
    v1::Song::GetReflection()->ListFields(update.song(), &fields);
    std::erase_if(fields, [](const auto* field) { return !ChangeableField(field->name()); });
  }
  for (const std::string& path : update.update_mask().paths()) {
    const FieldDescriptor* field = ChangeableField(path);
    if (field == nullptr) {
      return BadEdit("The update mask names something that is not a field which can be changed.");
    }
    if (std::find(fields.begin(), fields.end(), field) == fields.end()) fields.push_back(field);
  }
  return fields;
}

// Whether a song's source may no longer change the field, because of a correction.
bool IsProtected(const v1::Song& song, absl::string_view field) {
  const bool names_the_song =
      field == "title" || field == "artist" || field == "main_artist" || field == "disambiguation";
  return IsCorrected(song, field == "year_doubt" ? "year" : field) ||
         (names_the_song && !song.imported_key().empty());
}

absl::StatusOr<v1::Song> Updated(v1::Song song, const v1::SongEdit& edit) {
  const v1::SongEdit::Update& update = edit.update();
  ASSIGN_OR_RETURN(auto fields, FieldsToChange(update));
  if (fields.empty() && !edit.has_clip()) return BadEdit("The update names nothing to change.");
  if (edit.from_source()) {
    std::erase_if(fields, [&](const auto* field) { return IsProtected(song, field->name()); });
  }
  const bool has_new_artist = std::ranges::count(fields, ChangeableField("artist")) > 0 &&
                              update.song().artist() != song.artist();
  if (has_new_artist) song.clear_main_artist();
  v1::Song values = update.song();
  v1::Song::GetReflection()->SwapFields(&song, &values, fields);
  if (edit.from_source()) return song;

  for (const FieldDescriptor* field : fields) NoteCorrection(field->name(), song);
  if (has_new_artist) NoteCorrection("main_artist", song);
  ASSIGN_OR_RETURN(song, NormalizeSong(std::move(song)));
  if (song.imported_key().empty() && SongKey(SongHash(song)) != song.song_key()) {
    song.set_imported_key(song.song_key());
  }
  return song;
}

// A revision in the making, which knows only the songs that its edits touch.
class Editor {
 public:
  Editor(Connection& connection, Revision base)
      : connection_(connection), base_(std::move(base)), next_(base_) {
    next_.id = NewRevisionId();
    ++next_.number;
  }

  absl::Status Load(const v1::EditSongsRequest& request) {
    std::vector<int64_t> ids;
    size_t additions = 0;
    for (const v1::SongEdit& edit : request.edits()) {
      if (edit.has_add()) ++additions;
      if (edit.has_update()) ids.push_back(edit.update().song().song_id());
      if (edit.has_delete_song_id()) ids.push_back(edit.delete_song_id());
    }
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    size_t bytes = 0;
    for (size_t first = 0; first < ids.size(); first += kSongsPerRead) {
      const auto some = absl::MakeConstSpan(ids).subspan(first, kSongsPerRead);
      ASSIGN_OR_RETURN(std::vector<StoredSong> found, SongsWithIds(connection_, base_, some));
      for (StoredSong& stored : found) {
        RETURN_IF_ERROR(CountBytes(stored.song, bytes));
        const int64_t id = stored.song.song_id();
        retired_.push_back(stored.position);
        songs_[id] = std::move(stored);
      }
    }
    std::sort(retired_.begin(), retired_.end());
    ASSIGN_OR_RETURN(unused_ids_, NewSongIds(connection_, base_.app, additions));
    std::reverse(unused_ids_.begin(), unused_ids_.end());
    return absl::OkStatus();
  }

  // `edit` must last until Publish().
  absl::StatusOr<v1::Song> Apply(const v1::SongEdit& edit) {
    if (edit.has_add()) {
      v1::Song song = edit.add();
      song.set_song_id(unused_ids_.back());
      unused_ids_.pop_back();
      song.clear_clip_id();
      song.clear_corrected_fields();
      song.clear_imported_key();
      return Put(next_.positions++, std::move(song), edit);
    }
    if (!edit.has_update() && !edit.has_delete_song_id()) return BadEdit("The edit is empty.");
    const auto found =
        songs_.find(edit.has_update() ? edit.update().song().song_id() : edit.delete_song_id());
    if (found == songs_.end()) {
      return Refusal(REASON_SONG_NOT_FOUND, "The deck has no song with that id.");
    }
    StoredSong old = std::move(found->second);
    songs_.erase(found);
    if (edit.has_delete_song_id()) {
      next_.gaps.push_back(old.position);
      DropClip(old.position, old.song);
      return std::move(old.song);
    }
    ASSIGN_OR_RETURN(v1::Song song, Updated(std::move(old.song), edit));
    return Put(old.position, std::move(song), edit);
  }

  absl::StatusOr<v1::Deck> Publish(const Owner& owner, absl::string_view name) {
    if (static_cast<size_t>(next_.song_count()) > kMaxImportRows) {
      return Refusal(REASON_DECK_FULL, "A deck holds at most 500,000 songs.");
    }
    std::sort(next_.gaps.begin(), next_.gaps.end());
    DeckChange change{.name = std::string(name),
                      .replaces = base_.id,
                      .revision = next_,
                      .retired_songs = retired_,
                      .retired_clips = retired_clips_};
    for (auto& [id, stored] : songs_) {
      if (const auto clip = new_clips_.find(stored.song.clip_id()); clip != new_clips_.end()) {
        change.clips.push_back({stored.position, clip->first, clip->second});
      }
      change.songs.push_back(std::move(stored));
    }
    RETURN_IF_ERROR(CheckDistinct(change.songs));
    return deck::Publish(connection_, owner, change);
  }

 private:
  void DropClip(int position, const v1::Song& song) {
    if (song.clip_id() != 0) retired_clips_.push_back(position);
  }

  absl::StatusOr<v1::Song> Put(int position, v1::Song song, const v1::SongEdit& edit) {
    ASSIGN_OR_RETURN(song, NormalizeSong(std::move(song)));
    if (edit.has_clip()) {
      RETURN_IF_ERROR(CheckClip(edit.clip()));
      DropClip(position, song);
      // A clip's id is random, as a revision's is.
      song.set_clip_id(NewRevisionId());
      new_clips_[song.clip_id()] = &edit.clip();
    }
    const int64_t hash = SongHash(song);
    song.set_song_key(SongKey(hash));
    songs_[song.song_id()] = {position, hash, song};
    return song;
  }

  static absl::Status Duplicate(const v1::Song& song) {
    return Refusal(
        REASON_DUPLICATE_SONG,
        "The deck would have \"{title}\" by {artist} twice. Edit the one that is there instead.",
        {{"title", song.title()}, {"artist", song.artist()}});
  }

  absl::Status CheckDistinct(const std::vector<StoredSong>& written) {
    absl::flat_hash_map<int64_t, const v1::Song*> seen;
    std::vector<int64_t> hashes;
    for (const StoredSong& stored : written) {
      if (!seen.emplace(stored.hash, &stored.song).second) return Duplicate(stored.song);
      hashes.push_back(stored.hash);
    }
    ASSIGN_OR_RETURN(const auto same, PositionsByHash(connection_, base_, hashes));
    for (const StoredSong& stored : written) {
      const auto other = same.find(stored.hash);
      if (other != same.end() &&
          !std::binary_search(retired_.begin(), retired_.end(), other->second)) {
        return Duplicate(stored.song);
      }
    }
    return absl::OkStatus();
  }

  Connection& connection_;
  const Revision base_;
  Revision next_;
  // The songs to write, by id.
  std::map<int64_t, StoredSong> songs_;
  // The positions whose songs are changed or taken out, sorted.
  std::vector<int> retired_;
  std::vector<int64_t> unused_ids_;
  // The clips that the edits bring, by id, and the positions whose clips are replaced or taken out.
  absl::flat_hash_map<int64_t, const v1::Clip*> new_clips_;
  std::vector<int> retired_clips_;
};

}  // namespace

absl::StatusOr<v1::EditSongsResponse> EditSongs(Connection& connection, const Owner& owner,
                                                const v1::EditSongsRequest& request) {
  if (request.edits().empty() || request.edits_size() > kMaxEdits) {
    return BadEdit("A request has 1 to 5,000 edits.");
  }
  v1::EditSongsResponse response;
  RETURN_IF_ERROR(RetryRaces([&]() -> absl::Status {
    response.Clear();
    ASSIGN_OR_RETURN(const int64_t current, OwnRevisionId(connection, owner.app, request.deck()));
    if (request.expected_revision_id() != 0 && request.expected_revision_id() != current) {
      return Refusal(REASON_DECK_CHANGED,
                     "The deck has been changed since it was read. Read it again.");
    }
    ASSIGN_OR_RETURN(Revision base, LoadRevision(connection, current));
    Editor editor(connection, std::move(base));
    RETURN_IF_ERROR(editor.Load(request));
    size_t bytes = 0;
    for (const v1::SongEdit& edit : request.edits()) {
      absl::StatusOr<v1::Song> song = editor.Apply(edit);
      if (!song.ok() && request.edits_size() > 1) {
        return Reworded(song.status(), absl::StrCat("Edit ", response.songs_size() + 1, ": ",
                                                    song.status().message()));
      }
      RETURN_IF_ERROR(song.status());
      RETURN_IF_ERROR(CountBytes(*song, bytes));
      *response.add_songs() = *std::move(song);
    }
    ASSIGN_OR_RETURN(*response.mutable_deck(), editor.Publish(owner, request.deck()));
    return absl::OkStatus();
  }));
  return response;
}

}  // namespace yearworm::deck
