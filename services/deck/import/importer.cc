#include "services/deck/import/importer.h"

#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "services/deck/import/deck_builder.h"
#include "services/deck/import/delimited.h"
#include "services/deck/import/encoding.h"
#include "services/deck/import/headings.h"
#include "services/deck/import/layout.h"
#include "services/deck/import/records.h"
#include "services/deck/import/refusals.h"
#include "services/deck/import/row_reader.h"
#include "services/deck/import/workbook.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

// Refuses the files that people mistake for a list of songs, and says what to bring instead.
absl::Status CheckKindOfFile(absl::string_view file) {
  if (absl::StartsWith(file, "\xD0\xCF\x11\xE0")) {
    return UnreadableFile(
        "The file is an old Excel workbook (xls), or has a password. Save it as xlsx or CSV.");
  }
  if (absl::StartsWith(file, "%PDF-")) {
    return UnreadableFile("The file is a PDF. Save the list as CSV, xlsx or JSON.");
  }
  if (absl::StartsWith(file, "\x1F\x8B")) {
    return UnreadableFile("The file is compressed with gzip. Unpack it first.");
  }
  return absl::OkStatus();
}

// `start` is the beginning of a text, in lower case.
absl::Status CheckKindOfText(absl::string_view start) {
  const bool web_page =
      absl::StartsWith(start, "<") && ContainsAny(start, {"<html", "<!doctype html"});
  const bool only_links = (absl::StartsWith(start, "http") || absl::StartsWith(start, "spotify:") ||
                           absl::StartsWith(start, "open.spotify.com")) &&
                          !ContainsAny(start, {",", ";", "\t", "|"});
  if ((only_links && absl::StrContains(start, "spotify")) ||
      (web_page && ContainsAny(start, {"open.spotify.com", "spotifycdn.com"}))) {
    return Refusal(REASON_PLAYLIST_LINK,
                   "A Spotify link does not give the songs' names or years. Export the playlist as "
                   "CSV, for example at https://exportify.app, and import that file.");
  }
  if (web_page) {
    return UnreadableFile(
        "The file is a web page. Download the list itself, as CSV, xlsx or JSON, and import that.");
  }
  if (absl::StartsWith(start, "#extm3u")) {
    return UnreadableFile(
        "The file is an M3U playlist, which names music files. Give it the ending .m3u8, and run "
        "`yearworm deck import` on the computer that has those files.");
  }
  if (absl::StartsWith(start, "<") && absl::StrContains(start, "xspf.org")) {
    return UnreadableFile(
        "The file is an XSPF playlist, which cannot be read. Save it as M3U, which can.");
  }
  if (absl::StartsWith(start, "<?xml") && !absl::StrContains(start, "<plist")) {
    return UnreadableFile(
        "XML other than that of iTunes and Apple Music cannot be read. Export the playlist as M3U, "
        "CSV or text.");
  }
  return absl::OkStatus();
}

// Whether `start` has both "title: ..." and "artist: ...", in any language.
bool LooksLikeYaml(absl::string_view start) {
  bool title = false;
  bool artist = false;
  for (const absl::string_view entry : absl::StrSplit(start, absl::ByAnyChar("\r\n,{"))) {
    if (!absl::StrContains(entry, ':')) continue;
    const Role role = ReadHeading(entry.substr(0, entry.find(':'))).role;
    title = title || role == Role::kTitle;
    artist = artist || role == Role::kArtist;
  }
  return title && artist;
}

// Text that was copied from a chat or a wiki can be between two lines of ```. Line numbers stay.
void RemoveCodeFence(std::string& text) {
  if (!absl::StartsWith(text, "```")) return;
  text.erase(0, text.find('\n'));
  const absl::string_view trimmed = absl::StripTrailingAsciiWhitespace(text);
  if (absl::EndsWith(trimmed, "```")) text.resize(trimmed.size() - 3);
}

// The first word beyond ASCII, by which a person can tell whether the encoding is right.
absl::string_view FirstAccentedWord(absl::string_view text) {
  for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(" ,;\"\t\r\n"))) {
    if (!IsAscii(word)) return word;
  }
  return "";
}

absl::StatusOr<Sheet> ReadSheet(absl::string_view file, const v1::ImportOptions& options) {
  if (file.size() > kMaxImportBytes) {
    return FileTooLarge("is larger than", kMaxImportBytes >> 20, "MiB");
  }
  RETURN_IF_ERROR(CheckKindOfFile(file));
  const auto has_header = [&](const Table& table) { return HasHeader(table, options); };
  if (absl::StartsWith(file, "PK\x03\x04")) {
    ASSIGN_OR_RETURN(Sheet sheet, ReadWorkbook(file, options.sheet(), has_header));
    return SplitSingleColumn(std::move(sheet), has_header);
  }

  ASSIGN_OR_RETURN(DecodedText decoded, DecodeText(file, options.encoding()));
  RemoveCodeFence(decoded.text);
  const absl::string_view text = absl::StripLeadingAsciiWhitespace(decoded.text);
  const std::string start = absl::AsciiStrToLower(text.substr(0, 4096));
  RETURN_IF_ERROR(CheckKindOfText(start));
  const bool doubtful = decoded.guessed || !options.encoding().empty();
  const std::string accented = doubtful && !IsAscii(text) ? Quoted(FirstAccentedWord(text)) : "";
  Sheet sheet;
  if (LooksLikeJson(text)) {
    ASSIGN_OR_RETURN(sheet, ReadJson(std::move(decoded.text)));
  } else if (absl::StartsWith(start, "<") && absl::StrContains(start, "<plist")) {
    // Without its declaration, which may name the encoding that it had before.
    ASSIGN_OR_RETURN(sheet, ReadItunesXml(text.substr(start.find("<plist"))));
  } else {
    ASSIGN_OR_RETURN(sheet, ReadDelimited(decoded.text, has_header));
    if (!has_header(sheet.table) && LooksLikeYaml(start)) {
      return UnreadableFile(
          "The file is YAML, which cannot be read. Save the list as JSON or CSV.");
    }
  }
  absl::StrAppend(&sheet.format, ", ", decoded.encoding, decoded.guessed ? " (guessed)" : "");
  if (!accented.empty()) {
    sheet.encoding_advice = absl::StrCat(
        "The file was read as ", decoded.encoding, decoded.guessed ? ", which is a guess" : "",
        ". If ", accented, " looks wrong, name another encoding with --encoding.");
    if (decoded.guessed) sheet.warnings.push_back(sheet.encoding_advice);
  }
  return SplitSingleColumn(std::move(sheet), has_header);
}

// Headings that were not understood may have been read in the wrong encoding.
absl::StatusOr<Layout> FindLayoutOrAdvise(const Sheet& sheet, const v1::ImportOptions& options,
                                          int this_year) {
  absl::StatusOr<Layout> layout = FindLayout(sheet, options, this_year);
  if (layout.ok() || sheet.encoding_advice.empty()) return layout;
  return Reworded(layout.status(),
                  absl::StrCat(MessageOf(layout.status()), " ", sheet.encoding_advice));
}

// The count in a line above the header, such as "Road trip, 318 songs". 0 if there is none.
int64_t TracksStatedAbove(const Table& table, size_t header) {
  int64_t stated = 0;
  for (size_t row = 0; row < header; ++row) {
    int64_t number = 0;
    table.ForEachCell(row, [&](size_t, absl::string_view cell) {
      const std::string line = absl::AsciiStrToLower(cell.substr(0, 200));
      // "Top 100 songs" is a name.
      if (ContainsAny(line, {"top ", "best "})) return;
      for (const auto word : absl::StrSplit(line, absl::ByAnyChar(" ()[],"), absl::SkipEmpty())) {
        if (number > 0 && (word == "tracks" || word == "songs" || word == "titel")) stated = number;
        if (!absl::SimpleAtoi(word, &number)) number = 0;
      }
    });
  }
  return stated;
}

absl::Status NothingImported(const v1::ImportReport& report, const v1::ImportOptions& options) {
  const v1::SkippedRow& first = report.skipped(0);
  return NoSongs(
      absl::StrCat("None of the file's rows is a song with a title, an artist and a year. Row ",
                   first.row(), ": ", first.reason(),
                   options.found_years().empty() ? " To find missing years, use --look-up." : ""));
}

}  // namespace

absl::StatusOr<ImportedPlaylist> ImportPlaylist(absl::string_view file,
                                                const v1::ImportOptions& options) {
  const int this_year =
      static_cast<int>(absl::ToCivilYear(absl::Now(), absl::UTCTimeZone()).year());
  ASSIGN_OR_RETURN(const Sheet sheet, ReadSheet(file, options));
  ASSIGN_OR_RETURN(const Layout layout, FindLayoutOrAdvise(sheet, options, this_year));
  const Table& table = sheet.table;
  const size_t rows = table.rows() - layout.first_row;

  const RowReader reader(sheet, layout, this_year);
  DeckBuilder builder(options, rows);
  for (size_t row = layout.first_row; row < table.rows(); ++row) {
    builder.Add(table.Number(row), reader.Read(row));
  }

  std::vector<std::string> warnings = sheet.warnings;
  warnings.insert(warnings.end(), layout.warnings.begin(), layout.warnings.end());
  const int64_t stated =
      layout.first_row > 1 ? TracksStatedAbove(table, layout.first_row - 1) : sheet.stated_tracks;
  if (stated > static_cast<int64_t>(rows)) {
    warnings.push_back(absl::StrCat("The file holds only ", rows, " of the playlist's ", stated,
                                    " tracks. Export it again, with all its pages."));
  }
  ImportedPlaylist playlist = std::move(builder).Finish(std::move(warnings));
  if (playlist.songs.empty() && playlist.report.undated().empty()) {
    return NothingImported(playlist.report, options);
  }
  playlist.report.set_read_as(sheet.format + layout.description);
  return playlist;
}

}  // namespace yearworm::deck
