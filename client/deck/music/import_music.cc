#include "client/deck/music/import_music.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/deck/deck_text.h"
#include "client/deck/music/deck_update.h"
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

absl::Status ReadAll(const Arguments& arguments, DeckUpdate& update, const MusicReport& report) {
  const std::string source = arguments.Text("SOURCE");
  const std::string encoding = arguments.Text("--encoding");
  int total = 0;
  RETURN_IF_ERROR(ForEachFile(source, encoding, [&](const ListedFile& /*file*/) {
    ++total;
    return absl::OkStatus();
  }));
  Progress progress("Read", total, "file");
  RETURN_IF_ERROR(ForEachFile(source, encoding, [&](ListedFile file) {
    progress.Show(report.files(), report.imported + report.updated);
    return update.Add(std::move(file));
  }));
  RETURN_IF_ERROR(update.Finish(/*remove_others=*/arguments.Has("--replace")));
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
    output.Note("Songs are saved as they are read. If this is stopped, the same command goes on.");
  }
  MusicReport report(output.json());
  DeckUpdate update(decks, options, report);
  RETURN_IF_ERROR(ReadAll(arguments, update, report));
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
