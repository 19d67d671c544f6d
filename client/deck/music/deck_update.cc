#include "client/deck/music/deck_update.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "api/year_vote.h"
#include "client/deck/deck_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

// As many as CheckAudioFiles takes.
constexpr size_t kMaxFilesPerBatch = 100;
// Each takes about 3 MB in ffmpeg.
constexpr size_t kClipsPerProcess = 16;
// A request may have 16 MiB, and a clip 2.
constexpr size_t kFullRequestBytes = 12 << 20;

// Those that this process may use.
size_t Cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

size_t BatchSize() { return std::min(kMaxFilesPerBatch, kClipsPerProcess * Cores()); }

// 0 for a song that is not set.
uint64_t KeyOf(const v1::Song& song) {
  uint64_t key = 0;
  return absl::SimpleHexAtoi(song.song_key(), &key) ? key : 0;
}

// Leaves all but the clip as the deck has it, since its owner may have corrected the song.
v1::SongEdit NewClipFor(const v1::Song& stored) {
  v1::SongEdit edit;
  edit.mutable_update()->mutable_song()->set_song_id(stored.song_id());
  return edit;
}

v1::SongEdit Replacement(const v1::Song& stored, const v1::Song& from_file) {
  v1::SongEdit edit;
  edit.set_from_source(true);
  v1::SongEdit::Update& update = *edit.mutable_update();
  *update.mutable_song() = from_file;
  update.mutable_song()->set_song_id(stored.song_id());
  for (const char* field : {"title", "artist", "main_artist", "year", "tags", "isrc",
                            "explicit_lyrics", "clean_lyrics", "year_doubt", "disambiguation"}) {
    update.mutable_update_mask()->add_paths(field);
  }
  return edit;
}

// Whether a file that has not changed now gives another card, as after an upgrade.
bool IsReadAnew(const v1::CheckedAudioFile& checked) {
  const v1::Song& stored = checked.same_content();
  if (!checked.has_song() || !stored.corrected_fields().empty()) return false;
  if (KeyOf(checked.song()) != KeyOf(stored)) return !checked.has_same_song();
  return !checked.doubt().empty() && stored.year_doubt().empty() &&
         stored.year() == checked.song().year();
}

std::string Repeats(const v1::Song& song) {
  return absl::StrCat("Another file has ", SongName(song.title(), song.artist()), " too.");
}

// Calls `job` with each number below `count`, on a thread for each core.
void InParallel(size_t count, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(count, Cores()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t index = next++; index < count; index = next++) job(index);
    });
  }
}

}  // namespace

DeckUpdate::DeckUpdate(const DeckClient& decks, UpdateOptions options, MusicReport& report)
    : decks_(decks), options_(std::move(options)), report_(report) {}

absl::Status DeckUpdate::Add(Track track) {
  if (!track.read_tags) {
    return report_.not_audio.Add(track.name, "Its name does not end like an audio file's.");
  }
  unread_.push_back(std::move(track));
  if (unread_.size() + waiting_.size() < BatchSize()) return absl::OkStatus();
  RETURN_IF_ERROR(ReadTagsOfUnread());
  return waiting_.size() < BatchSize() ? absl::OkStatus() : SaveBatch();
}

absl::Status DeckUpdate::ReadTagsOfUnread() {
  std::vector<Track> tracks = std::exchange(unread_, {});
  std::vector<absl::StatusOr<TaggedFile>> tags(tracks.size());
  InParallel(tracks.size(), [&](size_t index) { tags[index] = tracks[index].read_tags(); });
  for (size_t index = 0; index < tracks.size(); ++index) {
    if (!tags[index].ok()) {
      RETURN_IF_ERROR(report_.skipped.Add(tracks[index].name, tags[index].status().message()));
      continue;
    }
    tags[index]->audio.mutable_fingerprint()->set_cut(options_.cut.Fingerprint());
    waiting_.push_back({std::move(tracks[index]), *std::move(tags[index])});
  }
  return absl::OkStatus();
}

absl::Status DeckUpdate::SaveBatch() {
  ASSIGN_OR_RETURN(const v1::CheckAudioFilesResponse response, CheckWaiting());
  std::vector<Change> changes;
  // The keys of the songs that `changes` touch. What the server said of another file with one of
  // them is out of date, so that file waits for the next batch.
  absl::flat_hash_set<uint64_t> touched;
  for (const v1::CheckedAudioFile& checked : response.files()) {
    WaitingFile waiting = std::move(waiting_.front());
    waiting_.pop_front();
    std::vector keys = {KeyOf(checked.song()), KeyOf(checked.same_content()),
                        KeyOf(checked.same_path())};
    std::erase(keys, 0);
    const bool waits =
        std::ranges::any_of(keys, [&](uint64_t key) { return touched.contains(key); });
    const size_t before = changes.size();
    if (waits) {
      waiting_.push_back(std::move(waiting));
    } else {
      RETURN_IF_ERROR(Decide(std::move(waiting), checked, changes));
    }
    if (waits || changes.size() > before) touched.insert(keys.begin(), keys.end());
  }
  return Save(std::move(changes));
}

absl::StatusOr<v1::CheckAudioFilesResponse> DeckUpdate::CheckWaiting() {
  v1::CheckAudioFilesRequest request;
  if (options_.deck_exists) request.set_deck(options_.deck);
  for (const WaitingFile& waiting : waiting_) *request.add_files() = waiting.tagged.audio;
  ASSIGN_OR_RETURN(v1::CheckAudioFilesResponse response, decks_.Call(request));
  if (response.files_size() != request.files_size()) {
    return absl::InternalError("The server did not check every file.");
  }
  bool check_again = false;
  for (int index = 0; options_.look_up && index < response.files_size(); ++index) {
    WaitingFile& waiting = waiting_[index];
    if (waiting.tagged.audio.song().year() != 0 || response.files(index).has_same_content() ||
        response.files(index).names_no_song() || std::exchange(waiting.looked_up, true)) {
      continue;
    }
    RETURN_IF_ERROR(LookUpYear(waiting));
    check_again = true;
  }
  return check_again ? CheckWaiting() : std::move(response);
}

absl::Status DeckUpdate::LookUpYear(WaitingFile& waiting) {
  v1::AudioFile& audio = waiting.tagged.audio;
  v1::LookUpSongsRequest request;
  *request.add_songs() = audio.song();
  const absl::StatusOr<v1::LookUpSongsResponse> response = decks_.Call(request);
  if (absl::IsInvalidArgument(response.status())) {
    waiting.no_year = MessageOf(response.status());
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(response.status());
  for (const v1::SongFinding& finding : response->findings()) {
    audio.mutable_song()->set_year(finding.year());
    waiting.no_year = absl::StrCat("Its tags have no year. ", finding.problem().empty()
                                                                  ? "The music services know none."
                                                                  : finding.problem());
  }
  // A year that is found is the song's own.
  audio.clear_album();
  audio.clear_album_artist();
  audio.clear_album_type();
  return absl::OkStatus();
}

absl::Status DeckUpdate::Decide(WaitingFile waiting, const v1::CheckedAudioFile& checked,
                                std::vector<Change>& changes) {
  const std::string name = waiting.track.name;
  const auto change = [&](v1::SongEdit edit, const v1::Song& result, bool needs_clip = true) {
    changes.push_back({std::move(waiting), checked, std::move(edit), KeyOf(result), needs_clip});
    return absl::OkStatus();
  };
  if (checked.names_no_song() && checked.same_content().corrected_fields().empty())
    return report_.skipped.Add(name, checked.problem());
  if (checked.has_same_content()) {
    const v1::Song& stored = checked.same_content();
    if (owned_.contains(KeyOf(stored))) return report_.duplicates.Add(name, Repeats(stored));
    if (IsReadAnew(checked))
      return change(Replacement(stored, checked.song()), checked.song(), !checked.same_cut());
    if (!checked.same_cut()) return change(NewClipFor(stored), stored);
    owned_.insert(KeyOf(stored));
    ++report_.unchanged;
    return absl::OkStatus();
  }
  if (waiting.tagged.audio.song().year() == 0) return report_.skipped.Add(name, waiting.no_year);
  if (!checked.has_song()) return report_.skipped.Add(name, checked.problem());

  const v1::Song& song = checked.song();
  const bool was_edited = checked.has_same_path() && !owned_.contains(KeyOf(checked.same_path()));
  if (checked.has_same_song()) {
    const v1::Song& stored = checked.same_song();
    if (stored.clip_id() == 0) return change(NewClipFor(stored), stored);
    // As in a playlist, the oldest makes the card, and of equals the one without a version.
    const bool is_plainer = song.year() == stored.year() && stored.corrected_fields().empty() &&
                            song.title().size() < stored.title().size();
    if (((song.year() < stored.year() || is_plainer) &&
         ClaimOf(stored).weight != YearClaim::kCorrected) ||
        (was_edited && checked.same_path().song_id() == stored.song_id())) {
      return change(Replacement(stored, song), song);
    }
    repeated_.insert(KeyOf(stored));
    return report_.duplicates.Add(name, Repeats(stored));
  }
  // In a dry run, the deck does not have the songs of earlier batches.
  if (owned_.contains(KeyOf(song))) return report_.duplicates.Add(name, Repeats(song));
  if (was_edited) {
    const v1::Song& stored = checked.same_path();
    // A song that someone has renamed in the deck keeps that name.
    return change(Replacement(stored, song), stored.imported_key().empty() ? song : stored);
  }
  v1::SongEdit addition;
  *addition.mutable_add() = song;
  return change(std::move(addition), song);
}

std::vector<absl::StatusOr<std::string>> DeckUpdate::ClipsFor(
    const std::vector<Change>& changes) const {
  std::vector<absl::StatusOr<std::string>> clips(changes.size(), std::string());
  if (options_.dry_run) return clips;
  const size_t groups = std::min(changes.size(), Cores());
  InParallel(groups, [&](size_t group) {
    std::vector<Recording> recordings;
    std::vector<size_t> indexes;
    for (size_t index = group; index < changes.size(); index += groups) {
      if (!changes[index].needs_clip) continue;
      absl::StatusOr<File> file = changes[index].source.track.open();
      if (file.ok()) {
        recordings.push_back({*std::move(file), changes[index].source.tagged.length});
        indexes.push_back(index);
        continue;
      }
      clips[index] = file.status();
      if (!absl::IsUnavailable(file.status())) continue;
      // Each of the others would wait as long.
      while ((index += groups) < changes.size()) clips[index] = file.status();
    }
    for (size_t next = 0; auto& clip : CutClips(recordings, options_.cut))
      clips[indexes[next++]] = std::move(clip);
  });
  return clips;
}

absl::Status DeckUpdate::Save(std::vector<Change> changes) {
  std::vector<absl::StatusOr<std::string>> clips = ClipsFor(changes);
  absl::Status outage;
  v1::EditSongsRequest request;
  for (size_t index = 0; index < changes.size(); ++index) {
    auto& [source, checked, edit, key, needs_clip] = changes[index];
    const std::string& name = source.track.name;
    if (absl::IsUnavailable(clips[index].status())) outage = clips[index].status();
    if (!clips[index].ok()) {
      RETURN_IF_ERROR(report_.skipped.Add(name, clips[index].status().message()));
      continue;
    }
    const v1::Song& song = checked.song();
    if (!owned_.insert(key).second) {
      RETURN_IF_ERROR(
          report_.duplicates.Add(name, Repeats(song) + " This one is the original, and is used."));
    } else {
      ++(edit.has_add() ? report_.imported : report_.updated);
    }
    if (!checked.doubt().empty() && (edit.has_add() || edit.update().has_update_mask())) {
      RETURN_IF_ERROR(
          report_.doubtful_years.Add(name, absl::StrCat(SongName(song.title(), song.artist()), ", ",
                                                        song.year(), ": ", checked.doubt())));
    }
    // A dry run leaves the song under its old name.
    if (options_.dry_run && edit.has_update()) repeated_.insert(KeyOf(checked.same_path()));
    if (source.tagged.audio.encoding_is_assumed() &&
        !std::ranges::all_of(song.title() + song.artist(), absl::ascii_isascii)) {
      report_.assumed_name = SongName(song.title(), song.artist());
    }
    if (needs_clip) {
      edit.mutable_clip()->set_audio(*std::move(clips[index]));
      *edit.mutable_clip()->mutable_source() = source.tagged.audio.fingerprint();
    }
    *request.add_edits() = std::move(edit);
    if (request.ByteSizeLong() > kFullRequestBytes)
      RETURN_IF_ERROR(Send(std::exchange(request, {})));
  }
  RETURN_IF_ERROR(Send(std::move(request)));
  return outage;
}

absl::Status DeckUpdate::Send(v1::EditSongsRequest request) {
  if (options_.dry_run || request.edits().empty()) return absl::OkStatus();
  if (!std::exchange(options_.deck_exists, true)) {
    v1::CreateDeckRequest creation;
    creation.set_deck(options_.deck);
    RETURN_IF_ERROR(decks_.Call(creation).status());
  }
  request.set_deck(options_.deck);
  return decks_.Call(request).status();
}

absl::Status DeckUpdate::Finish(bool remove_others) {
  RETURN_IF_ERROR(ReadTagsOfUnread());
  while (!waiting_.empty()) RETURN_IF_ERROR(SaveBatch());
  // An empty folder is more often a drive that is not mounted than a wish for an empty deck.
  if (!options_.deck_exists || report_.usable() == 0) return absl::OkStatus();
  v1::ListSongsRequest list;
  list.set_deck(options_.deck);
  return decks_.ForEachPage(list, [&](const v1::ListSongsResponse& page) {
    v1::EditSongsRequest removals;
    for (const v1::Song& song : page.songs()) {
      if (owned_.contains(KeyOf(song)) || repeated_.contains(KeyOf(song))) continue;
      if (remove_others) {
        removals.add_edits()->set_delete_song_id(song.song_id());
      } else if (song.clip_id() != 0) {
        ++report_.songs_without_file;
      }
    }
    report_.songs_removed += removals.edits_size();
    return Send(std::move(removals));
  });
}

}  // namespace yearworm::client
