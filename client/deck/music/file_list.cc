#include "client/deck/music/file_list.h"

#include <fcntl.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/cli/output.h"
#include "client/deck/files.h"
#include "client/deck/music/path_finder.h"
#include "client/deck/music/tags.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

bool HasExtension(const fs::path& path, std::initializer_list<absl::string_view> extensions) {
  const std::string name = path.filename();
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](absl::string_view each) { return absl::EndsWithIgnoreCase(name, each); });
}

bool IsPlaylist(const fs::path& path) { return HasExtension(path, {".m3u", ".m3u8"}); }

bool IsAudioFile(const fs::path& path) {
  return HasExtension(path, {".mp3", ".flac", ".m4a", ".mp4", ".ogg", ".oga", ".opus", ".aac",
                             ".aif", ".aiff", ".ape", ".wav", ".wma", ".wv"});
}

// What systems keep beside a user's files: waste bins, snapshots, and a Mac's companion files. Not
// every name with a dot is one of them: "...Baby One More Time".
bool BelongsToSystem(const std::string& name) {
  return std::ranges::any_of(
             std::array{"._", ".Trash", ".AppleDouble", ".stversions", "__MACOSX", "$RECYCLE.BIN",
                        "#recycle", "#snapshot", "@eaDir", "@Recycle", "System Volume Information"},
             [&](const char* start) { return absl::StartsWithIgnoreCase(name, start); }) ||
         name == "RECYCLER";
}

std::string Unreadable(const std::error_code& error) {
  return absl::StrCat("It cannot be read: ", error.message(), ".");
}

Track Unusable(std::string name, const std::string& why) {
  return {std::move(name), [why] { return absl::FailedPreconditionError(why); }};
}

Track TrackAt(const fs::path& path, std::string name) {
  std::error_code error;
  // Opening a pipe or a device could wait for ever.
  if (!fs::is_regular_file(path, error)) {
    return Unusable(std::move(name), error ? Unreadable(error) : "It is not an ordinary file.");
  }
  if (!IsAudioFile(path)) return {std::move(name)};
  return {std::move(name), [path] { return ReadTags(path); },
          [path] { return File::Open(path, O_RDONLY); }};
}

// The names, without their extensions, of the sheets in `folder` that give one file several tracks,
// and of those files. A sheet often still names the WAV file that was then compressed.
std::set<std::string> CueAlbumsIn(const fs::path& folder) {
  constexpr uintmax_t kMaxSheetBytes = 1 << 20;
  std::set<std::string> stems;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (!HasExtension(*entry, {".cue"}) || entry->file_size(error) > kMaxSheetBytes) continue;
    std::vector<std::string> files;
    int tracks = 0;
    const std::string sheet = ReadFile(*entry);
    for (absl::string_view line : absl::StrSplit(sheet, absl::ByAnyChar("\r\n"))) {
      line = absl::StripAsciiWhitespace(line);
      tracks += absl::StartsWith(line, "TRACK ") ? 1 : 0;
      if (!absl::ConsumePrefix(&line, "FILE ")) continue;
      files.emplace_back(
          absl::StripPrefix(absl::StripSuffix(line.substr(0, line.rfind(' ')), "\""), "\""));
    }
    if (tracks < 2 * std::ssize(files) || files.empty()) continue;
    stems.insert(entry->path().stem());
    for (const std::string& file : files) stems.insert(fs::path(Utf8OrElse(file, "")).stem());
  }
  return stems;
}

// `above` has the folders that are being read, by which a link that leads in a circle is known.
absl::Status VisitFolder(const fs::path& folder, const fs::path& name, std::vector<fs::path>& above,
                         const VisitTrack& visit) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (std::find(above.begin(), above.end(), real) != above.end()) return absl::OkStatus();
  above.push_back(real);
  const std::set<std::string> albums = CueAlbumsIn(folder);
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path& path = entry->path();
    if (BelongsToSystem(path.filename())) continue;
    const fs::path inner = name / path.filename();
    if (std::error_code not_a_folder; entry->is_directory(not_a_folder)) {
      RETURN_IF_ERROR(VisitFolder(path, inner, above, visit));
    } else if (albums.contains(path.stem()) &&
               (IsAudioFile(path) || HasExtension(path, {".cue"}))) {
      RETURN_IF_ERROR(visit(Unusable(inner, kCueAlbum)));
    } else {
      RETURN_IF_ERROR(visit(TrackAt(path, inner)));
    }
  }
  above.pop_back();
  return error ? visit(Unusable(name.empty() ? folder : name, Unreadable(error)))
               : absl::OkStatus();
}

std::string Utf8From(absl::string_view bytes, const char* encoding) {
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), encoding)
      .toUTF8String(text);
}

absl::Status VisitPlaylist(const fs::path& playlist, const std::string& encoding,
                           const VisitTrack& visit) {
  ASSIGN_OR_RETURN(std::string text, ReadPlaylist(playlist));
  UErrorCode error = U_ZERO_ERROR;
  const char* marked =
      ucnv_detectUnicodeSignature(text.data(), static_cast<int32_t>(text.size()), nullptr, &error);
  if (marked != nullptr || absl::StartsWithIgnoreCase(encoding, "utf")) {
    text = Utf8From(text, marked != nullptr ? marked : encoding.c_str());
  }
  const fs::path folder = playlist.parent_path();
  PathFinder finder(folder);
  for (absl::string_view bytes :
       absl::StrSplit(absl::StripPrefix(text, "\uFEFF"), absl::ByAnyChar("\r\n"))) {
    bytes = absl::StripAsciiWhitespace(bytes);
    if (bytes.empty() || bytes.front() == '#') continue;
    const std::string line = Utf8OrElse(bytes, encoding);
    if (absl::StrContains(line, "://") && !absl::StartsWith(line, "file://")) {
      RETURN_IF_ERROR(visit(
          Unusable(line, "It is a web address. Only files on this computer can be imported.")));
      continue;
    }
    fs::path path = folder / std::string(bytes);
    if (std::error_code missing; !fs::exists(path, missing))
      path = finder.Find(line).value_or(path);
    RETURN_IF_ERROR(visit(TrackAt(path, line)));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsMusicSource(const std::string& source) {
  std::error_code error;
  return source != "-" &&
         (fs::is_directory(source, error) ||
          (fs::exists(source, error) && (IsPlaylist(source) || IsAudioFile(source))));
}

absl::Status CheckEncoding(const std::string& encoding) {
  UErrorCode error = U_ZERO_ERROR;
  if (!encoding.empty()) ucnv_close(ucnv_open(encoding.c_str(), &error));
  return U_FAILURE(error) ? UsageError("--encoding takes a name such as windows-1251.")
                          : absl::OkStatus();
}

std::string Utf8OrElse(absl::string_view bytes, const std::string& encoding) {
  return IsUtf8(bytes) ? std::string(bytes)
                       : Utf8From(bytes, encoding.empty() ? "windows-1252" : encoding.c_str());
}

absl::Status ForEachFile(const fs::path& source, const std::string& encoding,
                         const VisitTrack& visit) {
  const fs::path whole = fs::absolute(source);
  std::vector<fs::path> above;
  if (std::error_code error; fs::is_directory(whole, error))
    return VisitFolder(whole, {}, above, visit);
  return IsPlaylist(whole) ? VisitPlaylist(whole, encoding, visit)
                           : visit(TrackAt(whole, whole.filename()));
}

}  // namespace yearworm::client
