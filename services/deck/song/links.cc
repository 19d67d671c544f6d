#include "services/deck/song/links.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

// A longer one makes a QR code too dense to scan from a card.
constexpr size_t kMaxLinkBytes = 500;

// How a link that opens an app starts, and how the same track's web address does.
constexpr std::pair<absl::string_view, absl::string_view> kAppLinks[] = {
    {"deezer://track/", kDeezerTrackPrefix},
    {"applemusic://track/", "https://music.apple.com/us/song/"},
    {"tidal://track/", "https://tidal.com/browse/track/"}};

absl::Status BadLink(absl::string_view link, absl::string_view fault) {
  return Refusal(REASON_BAD_LINK,
                 absl::StrCat("The link {link} ", fault, ". Paste one like ", kSpotifyTrackPrefix,
                              "ID, where ID has 22 letters and digits."),
                 {{"link", Quoted(link)}});
}

bool IsAlphanumeric(absl::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return absl::ascii_isalnum(c); });
}

absl::StatusOr<std::string> SpotifyTrack(absl::string_view link, absl::string_view id) {
  if (IsSpotifyId(id)) return absl::StrCat(kSpotifyTrackPrefix, id);
  return BadLink(link, IsAlphanumeric(id)
                           ? absl::StrCat("has a Spotify id of ", id.size(), " characters")
                           : "has no valid Spotify id");
}

// `path` is what follows "spotify:" or the host.
absl::StatusOr<std::string> SpotifyLink(absl::string_view link, absl::string_view path) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(path.substr(0, path.find_first_of("?#&")), absl::ByAnyChar("/:"));
  for (size_t i = 0; i + 1 < parts.size(); ++i) {
    const std::string kind = absl::AsciiStrToLower(parts[i]);
    if (kind == "track" || kind == "tracks") return SpotifyTrack(link, parts[i + 1]);
    if (kind == "s") return BadLink(link, "is a short link, which does not say what it opens");
    if (kind == "local") return BadLink(link, "names a file on someone's own computer");
    for (const char* other : {"album", "playlist", "artist", "episode", "show", "search"}) {
      if (kind == other) return BadLink(link, absl::StrCat("opens no song but the ", other));
    }
  }
  return BadLink(link, "opens no song");
}

// Apple's links spell the title out between the kind and the id, and work without it.
std::string WithoutAppleSlug(absl::string_view path) {
  const size_t query = std::min(path.find_first_of("?#"), path.size());
  std::vector<absl::string_view> parts = absl::StrSplit(path.substr(0, query), '/');
  if (parts.size() == 5 && (parts[2] == "album" || parts[2] == "song")) {
    parts.erase(parts.begin() + 3);
  }
  return absl::StrCat(absl::StrJoin(parts, "/"), path.substr(query));
}

bool IsHostName(absl::string_view host) {
  return !host.empty() && std::all_of(host.begin(), host.end(), [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == ':';
  });
}

// Only these count without "https://", or a file's name would pass for a host's.
bool IsWellKnownHost(absl::string_view host) {
  return absl::StartsWith(host, "www.") ||
         ContainsAny(host, {"spotify.", "spoti.fi", "youtube.com", "youtu.be", "deezer.com",
                            "apple.com", "tidal.com", "soundcloud.com", "bandcamp.com"});
}

absl::StatusOr<std::string> WebLink(absl::string_view link) {
  absl::string_view scheme;
  for (const absl::string_view known : {"https://", "http://"}) {
    if (absl::StartsWithIgnoreCase(link, known)) scheme = known;
  }
  const absl::string_view rest = link.substr(scheme.size());
  const std::string host = absl::AsciiStrToLower(rest.substr(0, rest.find_first_of("/?#")));
  const absl::string_view path = rest.substr(host.size());
  if (!IsHostName(host) || (scheme.empty() && !IsWellKnownHost(host))) {
    return BadLink(link, "is not a web address");
  }
  if (host == "spotify.link" || host == "spotify.app.link" || host == "spoti.fi") {
    return BadLink(link, "is a short link, which does not say what it opens");
  }
  if (host == "spotify.com" || absl::EndsWith(host, ".spotify.com")) return SpotifyLink(link, path);

  std::string plain = absl::StrCat(scheme.empty() ? "https://" : scheme, host);
  for (const char c : host == "music.apple.com" ? WithoutAppleSlug(path) : std::string{path}) {
    const bool safe = absl::ascii_isgraph(c) && !absl::StrContains("\"<>\\`|", c);
    plain += safe ? std::string(1, c) : PercentEncoded({&c, 1});
  }
  return plain;
}

}  // namespace

bool IsSpotifyId(absl::string_view text) { return text.size() == 22 && IsAlphanumeric(text); }

absl::StatusOr<std::string> NormalizeLink(absl::string_view link) {
  const std::string tidy = TidyText(link);
  if (absl::StartsWithIgnoreCase(tidy, "spotify:")) return SpotifyLink(tidy, tidy);
  // A bare id, or one with a character too few or too many.
  if (tidy.size() >= 18 && tidy.size() <= 26 && IsAlphanumeric(tidy)) {
    return SpotifyTrack(tidy, tidy);
  }
  absl::StatusOr<std::string> plain = WebLink(tidy);
  for (const auto& [app, web] : kAppLinks) {
    absl::string_view id = tidy;
    if (absl::ConsumePrefix(&id, app) && IsDigits(id)) plain = absl::StrCat(web, id);
  }
  if (plain.ok() && plain->size() > kMaxLinkBytes) {
    return BadLink(tidy, absl::StrCat("is longer than ", kMaxLinkBytes, " characters"));
  }
  return plain;
}

}  // namespace yearworm::deck
