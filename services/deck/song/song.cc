#include "services/deck/song/song.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/common/text/song_names.h"
#include "services/deck/song/links.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

using Strings = google::protobuf::RepeatedPtrField<std::string>;

// Keeps the QR code of a search scannable, even where a character takes nine bytes.
constexpr size_t kMaxSearchBytes = 120;

constexpr size_t kMaxDoubtCharacters = 300;
// A shorter name turns up in a link by chance.
constexpr size_t kShortestTellingName = 4;

absl::Status BadSong(absl::string_view message) { return Refusal(REASON_BAD_SONG, message); }

absl::StatusOr<std::string> WithinLimit(absl::string_view what, std::string text, size_t limit) {
  if (CountCharacters(text) <= limit) return text;
  return Refusal(REASON_BAD_SONG,
                 absl::StrCat("The {field} ", Quoted(text), " is longer than {limit} characters."),
                 {{"field", what}, {"limit", limit}});
}

absl::Status TidyName(absl::string_view what, std::string& name) {
  ASSIGN_OR_RETURN(name, WithinLimit(what, TidyText(name), kMaxNameCharacters));
  if (name.empty()) return Refusal(REASON_BAD_SONG, "The song has no {field}.", {{"field", what}});
  return absl::OkStatus();
}

absl::StatusOr<std::string> PlainSpelling(absl::string_view name) {
  return WithinLimit("spelling", TidyText(name), kMaxNameCharacters);
}

absl::StatusOr<std::string> PlainTag(absl::string_view tag) {
  return WithinLimit("tag", NormalizeTag(tag), kMaxTagCharacters);
}

absl::Status TidyList(absl::string_view what,
                      absl::StatusOr<std::string> (*plain_form)(absl::string_view), Strings& list) {
  if (list.size() > kMaxListEntries) {
    return BadSong(absl::StrCat("A song can have at most ", kMaxListEntries, " ", what, "."));
  }
  Strings kept;
  for (const std::string& entry : list) {
    if (TidyText(entry).empty()) continue;
    ASSIGN_OR_RETURN(std::string plain, plain_form(entry));
    if (std::find(kept.begin(), kept.end(), plain) == kept.end()) kept.Add(std::move(plain));
  }
  list.Swap(&kept);
  return absl::OkStatus();
}

// The start of `text`, without a broken character at its end.
absl::string_view Beginning(absl::string_view text, size_t bytes) {
  text = text.substr(0, bytes);
  while (!IsUtf8(text)) text.remove_suffix(1);
  return text;
}

// Whether whoever reads the link learns the song, as from a search or "/song/dancing-queen/123".
bool SpellsOut(absl::string_view link, const v1::Song& song) {
  if (absl::StartsWith(link, kSpotifySearchPrefix)) return true;
  const auto letters = [](absl::string_view text) {
    return FoldName(absl::StrReplaceAll(text, {{"%20", " "}}));
  };
  const std::string words = letters(link);
  for (const std::string& name :
       {std::string(WithoutVersionSuffix(song.title())), song.main_artist()}) {
    if (letters(name).size() < kShortestTellingName) continue;
    for (const std::string& form : {name, PercentEncoded(name), PercentEncoded(LowerCase(name))}) {
      if (absl::StrContains(words, letters(form))) return true;
    }
  }
  return false;
}

std::string KeyWith(const v1::Song& song, absl::string_view artist) {
  return absl::StrCat(FoldName(WithoutVersionSuffix(song.title())), "\t", FoldName(artist),
                      song.disambiguation().empty() ? "" : "\n" + FoldName(song.disambiguation()));
}

}  // namespace

absl::StatusOr<v1::Song> NormalizeSong(v1::Song song) {
  RETURN_IF_ERROR(TidyName("title", *song.mutable_title()));
  RETURN_IF_ERROR(TidyName("artist", *song.mutable_artist()));
  if (TidyText(song.main_artist()).empty()) song.set_main_artist(WithoutGuests(song.artist()));
  RETURN_IF_ERROR(TidyName("main artist", *song.mutable_main_artist()));
  if (song.year() < kMinYear || song.year() > kMaxYear) {
    return BadSong(absl::StrCat("The year must be from ", kMinYear, " to ", kMaxYear, ", not ",
                                song.year(), "."));
  }
  RETURN_IF_ERROR(TidyList("other titles", PlainSpelling, *song.mutable_other_titles()));
  RETURN_IF_ERROR(TidyList("other artists", PlainSpelling, *song.mutable_other_artists()));
  RETURN_IF_ERROR(TidyList("tags", PlainTag, *song.mutable_tags()));
  RETURN_IF_ERROR(TidyList("links", NormalizeLink, *song.mutable_links()));
  if (!song.preview_source().empty() && !IsPreviewSource(song.preview_source())) {
    return BadSong(absl::StrCat("The preview source ", Quoted(song.preview_source()),
                                " is neither deezer:ID nor itunes:ID."));
  }
  if (const std::string given = TidyText(song.isrc());
      !given.empty() && NormalizeIsrc(given).empty()) {
    return BadSong(absl::StrCat(Quoted(given), " is not an ISRC. One looks like GBAYE0601498."));
  }
  song.set_isrc(NormalizeIsrc(song.isrc()));
  if (song.explicit_lyrics()) song.set_clean_lyrics(false);
  song.set_year_doubt(Shortened(TidyText(song.year_doubt()), kMaxDoubtCharacters));
  ASSIGN_OR_RETURN(
      *song.mutable_disambiguation(),
      WithinLimit("disambiguation", TidyText(song.disambiguation()), kMaxNameCharacters));
  SetQrPayload(song);
  return song;
}

void SetQrPayload(v1::Song& song) {
  song.set_qr_payload_is_search(song.links().empty());
  if (song.links().empty()) {
    song.set_qr_payload(
        absl::StrCat(kSpotifySearchPrefix,
                     PercentEncoded(Beginning(WithoutVersionSuffix(song.title()), kMaxSearchBytes)),
                     "%20", PercentEncoded(Beginning(song.main_artist(), kMaxSearchBytes))));
    return;
  }
  auto best = std::ranges::find_if(
      song.links(), [](const auto& link) { return absl::StartsWith(link, kSpotifyTrackPrefix); });
  if (best == song.links().end()) {
    best = std::ranges::find_if(song.links(),
                                [&](const auto& link) { return !SpellsOut(link, song); });
  }
  song.set_qr_payload_is_search(best == song.links().end());
  song.set_qr_payload(song.qr_payload_is_search() ? song.links(0) : *best);
}

absl::string_view TrackOf(const v1::Song& song) {
  const std::string& link = song.qr_payload();
  const bool is_track =
      absl::StartsWith(link, kSpotifyTrackPrefix) || absl::StartsWith(link, kDeezerTrackPrefix);
  return is_track && song.clip_id() == 0 ? absl::string_view(link) : "";
}

std::string DuplicateKey(const v1::Song& song) {
  return KeyWith(song,
                 song.main_artist().empty() ? WithoutGuests(song.artist()) : song.main_artist());
}

std::string WholeCreditKey(const v1::Song& song) {
  if (song.artist() == song.main_artist()) return "";
  const std::string credit = WithoutGuests(song.artist());
  return credit == song.main_artist() ? "" : KeyWith(song, credit);
}

std::string NormalizeIsrc(absl::string_view text) {
  std::string code =
      absl::AsciiStrToUpper(absl::StrReplaceAll(TidyText(text), {{"-", ""}, {" ", ""}}));
  // A country, a registrant, and then a year and a number.
  const bool valid = code.size() == 12 && IsDigits(code.substr(5)) &&
                     std::all_of(code.begin(), code.end(), absl::ascii_isalnum);
  if (!valid) code.clear();
  return code;
}

std::string NormalizeTag(absl::string_view tag) { return TidyText(LowerCase(TidyText(tag))); }

bool IsPreviewSource(absl::string_view source) {
  return (absl::ConsumePrefix(&source, "deezer:") || absl::ConsumePrefix(&source, "itunes:")) &&
         IsDigits(source) && source.size() <= 18;
}

}  // namespace yearworm::deck
