#include "client/deck/music/import_music.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/deck/deck_text.h"
#include "client/deck/music/deck_update.h"
#include "client/deck/music/file_list.h"
#include "client/deck/music/subsonic.h"
#include "client/deck/music/tags.h"
#include "client/deck/progress.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

enum class Existing { kNoDeck, kEmptyOrFromFiles, kWithoutClips };

absl::StatusOr<Existing> ExistingDeck(const DeckClient& decks, const std::string& name) {
  if (name.empty()) return Existing::kNoDeck;
  v1::ListSongsRequest request;
  request.set_deck(name);
  while (true) {
    const absl::StatusOr<v1::ListSongsResponse> page = decks.Call(request);
    // An app may not read a shared deck, but may have its own of the same name.
    if (absl::IsNotFound(page.status()) || HasReason(page.status(), REASON_ADMIN_ONLY)) {
      return Existing::kNoDeck;
    }
    RETURN_IF_ERROR(page.status());
    const auto& songs = page->songs();
    if (songs.empty() || std::any_of(songs.begin(), songs.end(),
                                     [](const v1::Song& song) { return song.clip_id() != 0; })) {
      return Existing::kEmptyOrFromFiles;
    }
    if (page->next_page_token().empty()) return Existing::kWithoutClips;
    request.set_page_token(page->next_page_token());
  }
}

UpdateOptions UpdateOptionsFrom(const Arguments& arguments) {
  UpdateOptions options{.deck = arguments.Text("--name"),
                        .dry_run = arguments.Has("--dry-run"),
                        .look_up = arguments.Has("--look-up")};
  if (const auto length = arguments.Number("--clip-seconds"))
    options.cut.length = absl::Seconds(*length);
  if (const auto start = arguments.Number("--clip-start"))
    options.cut.start = absl::Seconds(*start);
  return options;
}

// Where the tracks come from.
struct Library {
  int size = 0;
  std::function<absl::Status(const VisitTrack&)> for_each;
};

absl::StatusOr<Library> OpenLibrary(const Arguments& arguments) {
  const std::string source = arguments.Text("SOURCE");
  if (IsSubsonicSource(source)) {
    const std::string playlist = arguments.Text("--playlist");
    ASSIGN_OR_RETURN(const SubsonicServer opened, SubsonicServer::Open(source));
    ASSIGN_OR_RETURN(const int size, opened.CountSongs(playlist));
    return Library{size, [server = opened, playlist](const VisitTrack& visit) {
                     return server.ForEachSong(playlist, visit);
                   }};
  }
  if (arguments.Has("--playlist"))
    return UsageError("--playlist is for a music server. Name an M3U file as the source instead.");
  const std::string encoding = arguments.Text("--encoding");
  RETURN_IF_ERROR(CheckEncoding(encoding));
  SetEncodingOfOldTags(encoding);
  Library library{0, [source, encoding](const VisitTrack& visit) {
                    return ForEachFile(source, encoding, visit);
                  }};
  RETURN_IF_ERROR(library.for_each([&](const Track& /*track*/) {
    ++library.size;
    return absl::OkStatus();
  }));
  return library;
}

absl::Status ReadAll(const Library& library, bool is_new, bool replace, DeckUpdate& update,
                     const MusicReport& report) {
  // A new deck begins with songs from all over its library, since people may play it at once.
  constexpr int kFirstSongs = 300;
  const int stride = is_new ? library.size / kFirstSongs : 0;
  Progress progress("Read", library.size, "file");
  const auto add = [&](Track track) {
    progress.Show(report.files(), report.imported + report.updated);
    return update.Add(std::move(track));
  };
  absl::flat_hash_set<std::string> first;
  if (int count = 0; stride > 1) {
    RETURN_IF_ERROR(library.for_each([&](Track track) {
      return count++ % stride == 0 && first.insert(track.name).second ? add(std::move(track))
                                                                      : absl::OkStatus();
    }));
  }
  RETURN_IF_ERROR(library.for_each([&](Track track) {
    return first.erase(track.name) > 0 ? absl::OkStatus() : add(std::move(track));
  }));
  RETURN_IF_ERROR(update.Finish(/*remove_others=*/replace));
  progress.Show(report.files(), 0);
  return absl::OkStatus();
}

absl::Status NoSongs(const MusicReport& report) {
  return Refusal(
      absl::StatusCode::kInvalidArgument, "NO_SONGS",
      report.skipped.size() == 0
          ? "There is no MP3, FLAC, M4A, Ogg or Opus file there, so nothing was changed."
          : "None of the files gave a song, so nothing was changed. The report says why.");
}

}  // namespace

std::vector<Parameter> MusicParameters() {
  return {{.name = "--add",
           .help = "Music files: add them to a deck that was not made from such files",
           .type = Type::kSwitch},
          {.name = "--playlist",
           .help = "A music server: only this playlist, by name or id",
           .value_name = "NAME"},
          {.name = "--clip-seconds",
           .help = "Music files: the length of a clip, up to 120. Default: 30",
           .type = Type::kNumber,
           .value_name = "SECONDS",
           .min = 1,
           .max = 120},
          {.name = "--clip-start",
           .help = "Music files: where a clip starts. Default: past the intro",
           .type = Type::kNumber,
           .value_name = "SECONDS",
           .max = 3600}};
}

absl::Status ImportMusic(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(CheckTagLib());
  UpdateOptions options = UpdateOptionsFrom(arguments);
  if (options.deck.empty() && !options.dry_run) {
    return UsageError("Give the deck a name with --name, or try the files with --dry-run.");
  }
  ASSIGN_OR_RETURN(const Library library, OpenLibrary(arguments));
  if (!options.dry_run) RETURN_IF_ERROR(CheckFfmpeg());
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const Existing existing, ExistingDeck(decks, options.deck));
  if (existing == Existing::kWithoutClips && !options.dry_run && !arguments.Has("--add") &&
      !arguments.Has("--replace")) {
    return Refusal(absl::StatusCode::kAlreadyExists, "DECK_EXISTS",
                   absl::StrCat("There is a deck named \"", SafeText(options.deck),
                                "\" already, which was not made from music files. Choose another "
                                "name, or import with --add or --replace."));
  }
  options.deck_exists = existing != Existing::kNoDeck;

  const Output& output = environment.output();
  if (!options.dry_run) {
    output.Note(
        "Songs are saved as they are read, and can be played at once. If this is stopped, the same "
        "command goes on.");
  }
  MusicReport report(output.json());
  DeckUpdate update(decks, options, report);
  RETURN_IF_ERROR(ReadAll(library, !options.deck_exists && !options.dry_run,
                          arguments.Has("--replace"), update, report));
  report.Print(output, arguments.Has("--full"));
  if (report.usable() == 0) return NoSongs(report);
  if (output.json()) return absl::OkStatus();
  output.Line(options.dry_run
                  ? "This was a dry run: nothing was saved."
                  : absl::StrCat("Saved as the deck \"", SafeText(options.deck), "\".",
                                 report.doubtful_years.size() == 0
                                     ? ""
                                     : "\n" + HeldBackAdvice(report.doubtful_years.size())));
  return absl::OkStatus();
}

}  // namespace yearworm::client
