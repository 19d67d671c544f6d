#include "client/deck/files.h"

#include <curl/curl.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

// The limit of ImportDeckRequest.file.
constexpr size_t kMaxFileBytes = size_t{64} << 20;

absl::Status TooLarge() {
  return Refusal(absl::StatusCode::kInvalidArgument, "FILE_TOO_LARGE",
                 "The file is larger than 64 MiB, the most that an import takes. Split it up.");
}

absl::Status FileError(absl::string_view verb, const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  return Refusal(absl::StatusCode::kFailedPrecondition, "FILE_ERROR",
                 absl::StrCat("Cannot ", verb, " ", SafeText(path), ": ", cause, "."));
}

absl::Status DownloadFailed(absl::string_view cause) {
  return Refusal(absl::StatusCode::kFailedPrecondition, "DOWNLOAD_FAILED",
                 absl::StrCat("The URL gave no playlist file: ", cause, "."));
}

bool IsSpotifyLink(absl::string_view lowered) {
  if (!absl::ConsumePrefix(&lowered, "https://")) absl::ConsumePrefix(&lowered, "http://");
  for (const char* start :
       {"spotify:", "open.spotify.com/", "play.spotify.com/", "spotify.link/"}) {
    if (absl::StartsWith(lowered, start)) return true;
  }
  return false;
}

absl::StatusOr<std::string> ReadStream(std::FILE* stream, const std::string& name) {
  std::string contents;
  std::array<char, 1 << 16> block{};
  while (const size_t size = std::fread(block.data(), 1, block.size(), stream)) {
    if (contents.size() + size > kMaxFileBytes) return TooLarge();
    contents.append(block.data(), size);
  }
  if (std::ferror(stream) != 0) return FileError("read", name);
  return contents;
}

size_t Receive(char* data, size_t /*one*/, size_t size, void* target) {
  std::string& contents = *static_cast<std::string*>(target);
  if (contents.size() + size > kMaxFileBytes) return 0;
  contents.append(data, size);
  return size;
}

absl::StatusOr<std::string> Download(const std::string& url) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                   curl_easy_cleanup);
  CURL* curl = handle.get();
  if (curl == nullptr) return DownloadFailed("libcurl did not start");
  std::string contents;
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "Yearworm/" YEARWORM_VERSION);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 30L);
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(kMaxFileBytes));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &contents);
  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR || result == CURLE_FILESIZE_EXCEEDED) return TooLarge();
  if (result != CURLE_OK) return DownloadFailed(curl_easy_strerror(result));
  long code = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
  if (code != 200) return DownloadFailed(absl::StrCat("the server answered HTTP ", code));
  const absl::string_view start = absl::StripLeadingAsciiWhitespace(contents);
  if (absl::StartsWithIgnoreCase(start, "<!doctype html") ||
      absl::StartsWithIgnoreCase(start, "<html")) {
    return DownloadFailed("it is a web page. Use the page's \"raw\" or \"download as CSV\" link");
  }
  return contents;
}

}  // namespace

absl::StatusOr<std::string> ReadPlaylist(const std::string& source) {
  if (source == "-") return ReadStream(stdin, "standard input");
  const std::string lowered = absl::AsciiStrToLower(source);
  if (IsSpotifyLink(lowered)) {
    return Refusal(absl::StatusCode::kInvalidArgument, "PLAYLIST_LINK",
                   "Spotify does not let Yearworm read a playlist from its link. Export it as CSV "
                   "with Exportify (https://exportify.app), and import that file.");
  }
  if (absl::StartsWith(lowered, "http://") || absl::StartsWith(lowered, "https://")) {
    return Download(source);
  }
  std::error_code no_size;
  if (std::filesystem::file_size(source, no_size) > kMaxFileBytes && !no_size) return TooLarge();
  std::FILE* file = std::fopen(source.c_str(), "rb");
  if (file == nullptr) return FileError("read", source);
  absl::StatusOr<std::string> contents = ReadStream(file, source);
  std::fclose(file);
  return contents;
}

absl::Status WriteFile(const std::string& path, absl::string_view contents) {
  std::FILE* file = path == "-" ? stdout : std::fopen(path.c_str(), "wb");
  if (file == nullptr) return FileError("write", path);
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  const bool closed = (file == stdout ? std::fflush(file) : std::fclose(file)) == 0;
  if (written && closed) return absl::OkStatus();
  return FileError("write", path == "-" ? "to standard output" : path);
}

}  // namespace yearworm::client
