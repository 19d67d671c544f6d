#include "client/deck/music/file_list.h"

#include <curl/curl.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/cli/output.h"
#include "client/deck/files.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;
using Visit = std::function<absl::Status(ListedFile)>;

bool HasExtension(const fs::path& path, std::initializer_list<absl::string_view> extensions) {
  const std::string name = path.filename();
  return std::any_of(extensions.begin(), extensions.end(),
                     [&](absl::string_view each) { return absl::EndsWithIgnoreCase(name, each); });
}

bool IsPlaylist(const fs::path& path) { return HasExtension(path, {".m3u", ".m3u8"}); }

std::string Unreadable(const std::error_code& error) {
  return absl::StrCat("It cannot be read: ", error.message(), ".");
}

ListedFile Listed(const fs::path& path, std::string name) {
  ListedFile file{path, std::move(name)};
  std::error_code error;
  // Opening a pipe or a device could wait for ever.
  if (!fs::is_regular_file(path, error)) {
    file.problem = error ? Unreadable(error) : "It is not an ordinary file.";
  }
  return file;
}

// `above` has the folders that are being read, by which a link that leads in a circle is known.
absl::Status VisitFolder(const fs::path& folder, const fs::path& name, std::vector<fs::path>& above,
                         const Visit& visit) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (std::find(above.begin(), above.end(), real) != above.end()) return absl::OkStatus();
  above.push_back(real);
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const fs::path inner = name / entry->path().filename();
    std::error_code not_a_folder;
    RETURN_IF_ERROR(entry->is_directory(not_a_folder)
                        ? VisitFolder(entry->path(), inner, above, visit)
                        : visit(Listed(entry->path(), inner)));
  }
  above.pop_back();
  return error ? visit({folder, name.empty() ? folder : name, Unreadable(error)})
               : absl::OkStatus();
}

std::string Utf8From(absl::string_view bytes, const char* encoding) {
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), encoding)
      .toUTF8String(text);
}

// The file that a line of a playlist names. Lists from Windows have backslashes and, in old ones,
// its Western encoding.
ListedFile FileOfLine(const fs::path& folder, absl::string_view line) {
  std::string path(line);
  if (absl::ConsumePrefix(&line, "file://")) {
    absl::ConsumePrefix(&line, "localhost");
    const std::unique_ptr<char, decltype(&curl_free)> plain(
        curl_easy_unescape(nullptr, std::string(line).c_str(), 0, nullptr), curl_free);
    if (plain) path = plain.get();
  } else if (absl::StrContains(line, "://")) {
    return {{}, path, "It is a web address. Only files on this computer can be imported."};
  }
  const std::string text = IsUtf8(path) ? path : Utf8From(path, "windows-1252");
  ListedFile file = Listed(folder / path, path);
  if (!file.problem.empty()) file = Listed(folder / absl::StrReplaceAll(text, {{"\\", "/"}}), text);
  return file;
}

absl::Status VisitPlaylist(const fs::path& playlist, const std::string& encoding,
                           const Visit& visit) {
  ASSIGN_OR_RETURN(std::string text, ReadPlaylist(playlist));
  UErrorCode error = U_ZERO_ERROR;
  const char* from = encoding.empty()
                         ? ucnv_detectUnicodeSignature(
                               text.data(), static_cast<int32_t>(text.size()), nullptr, &error)
                         : encoding.c_str();
  if (from != nullptr) {
    ucnv_close(ucnv_open(from, &error));
    if (U_FAILURE(error)) return UsageError("--encoding takes a name such as windows-1251.");
    text = Utf8From(text, from);
  }
  for (absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, "\uFEFF"), absl::ByAnyChar("\r\n"))) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line.front() == '#') continue;
    RETURN_IF_ERROR(visit(FileOfLine(playlist.parent_path(), line)));
  }
  return absl::OkStatus();
}

}  // namespace

bool IsAudioFile(const fs::path& path) {
  return HasExtension(path, {".mp3", ".flac", ".m4a", ".mp4", ".ogg", ".oga", ".opus", ".aac",
                             ".aif", ".aiff", ".ape", ".wav", ".wma", ".wv"});
}

bool IsMusicSource(const std::string& source) {
  std::error_code error;
  return source != "-" &&
         (fs::is_directory(source, error) ||
          (fs::exists(source, error) && (IsPlaylist(source) || IsAudioFile(source))));
}

absl::Status ForEachFile(const fs::path& source, const std::string& encoding, const Visit& visit) {
  const fs::path whole = fs::absolute(source);
  std::vector<fs::path> above;
  if (std::error_code error; fs::is_directory(whole, error))
    return VisitFolder(whole, {}, above, visit);
  return IsPlaylist(whole) ? VisitPlaylist(whole, encoding, visit)
                           : visit(Listed(whole, whole.filename()));
}

}  // namespace yearworm::client
