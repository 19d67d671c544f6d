#include "client/deck/music/path_finder.h"

#include <curl/curl.h>
#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxListings = 16;

std::string Caseless(const std::string& name) {
  UErrorCode error = U_ZERO_ERROR;
  std::string folded;
  return icu::Normalizer2::getNFKCCasefoldInstance(error)
      ->normalize(icu::UnicodeString::fromUTF8(name), error)
      .toUTF8String(folded);
}

std::string Unescaped(absl::string_view url) {
  if (absl::ConsumePrefix(&url, "file://")) absl::ConsumePrefix(&url, "localhost");
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(nullptr, std::string(url).c_str(), 0, nullptr), curl_free);
  return plain ? plain.get() : "";
}

}  // namespace

std::optional<fs::path> PathFinder::Find(const std::string& line) {
  std::vector<fs::path> spellings;
  for (const std::string& text : {line, Unescaped(line)}) {
    const fs::path path = absl::StrReplaceAll(text, {{"\\", "/"}});
    if (auto found = Follow(folder_, path)) return found;
    spellings.push_back(path);
  }
  for (const fs::path& path : spellings) {
    // A bare name may well be another album's "01.mp3", so it counts only if it has letters.
    const bool has_title = std::ranges::count_if(path.stem().string(), absl::ascii_isalpha) > 0;
    for (std::string end = path; end.find('/') != std::string::npos;) {
      end.erase(0, end.find('/') + 1);
      const bool bare = end.find('/') == std::string::npos;
      if (end.starts_with('/') || (bare && !has_title)) continue;
      if (auto found = Follow(folder_, end)) return found;
      if (auto found = bare ? std::nullopt : Follow(folder_ / "..", end)) return found;
    }
  }
  return std::nullopt;
}

std::optional<fs::path> PathFinder::Follow(fs::path from, const fs::path& relative) {
  std::error_code error;
  for (const fs::path& name : relative) {
    if (fs::exists(from / name, error)) {
      from /= name;
      continue;
    }
    if (listings_.size() == kMaxListings && !listings_.contains(from)) listings_.clear();
    const auto [listing, is_new] = listings_.try_emplace(from);
    if (is_new) {
      for (fs::directory_iterator entry(from, error), end; entry != end; entry.increment(error)) {
        listing->second.emplace(Caseless(entry->path().filename()), entry->path().filename());
      }
    }
    const auto found = listing->second.find(Caseless(name));
    if (found == listing->second.end()) return std::nullopt;
    from /= found->second;
  }
  return fs::is_directory(from, error) ? std::nullopt : std::optional(from);
}

}  // namespace yearworm::client
