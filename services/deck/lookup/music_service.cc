#include "services/deck/lookup/music_service.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/common/text/song_names.h"
#include "services/deck/lookup/http.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

using Json = nlohmann::json;
using Kind = MusicService::Kind;

constexpr size_t kMaxResults = 100;
// With pauses that double, enough to sit out Deezer's five seconds.
constexpr int kMaxAttempts = 6;
constexpr int kMaxFailures = 2;
constexpr int kDeezerQuotaExceeded = 4;
constexpr int kDeezerBusy = 700;
constexpr int kDeezerNoData = 800;

// Any field may be missing or of another type, and then reads as empty.
const Json& Field(const Json& object, const char* key) {
  static const Json* const kMissing = new Json;
  const auto field = object.find(key);
  return field == object.end() ? *kMissing : *field;
}

std::string RawText(const Json& object, const char* key) {
  const Json& field = Field(object, key);
  return field.is_string() ? field.get<std::string>() : "";
}

std::string Text(const Json& object, const char* key) { return TidyText(RawText(object, key)); }

int64_t Integer(const Json& object, const char* key) {
  const Json& field = Field(object, key);
  return field.is_number_integer() ? field.get<int64_t>() : 0;
}

// 0 for "0000-00-00", and for the dates that catalogues put where they know none.
int YearOf(absl::string_view date) {
  int year = 0;
  if (!absl::SimpleAtoi(date.substr(0, 4), &year) || absl::StartsWith(date, "1970-01-01T00")) {
    return 0;
  }
  const auto latest = absl::ToCivilYear(absl::Now(), absl::UTCTimeZone()).year() + 1;
  return year > 1900 && year <= latest ? year : 0;
}

// Clients hand the URL to a media player, so nothing but a plain web address may pass.
std::string PreviewUrl(std::string url) {
  const bool plain = (absl::StartsWith(url, "https://") || absl::StartsWith(url, "http://")) &&
                     url.size() <= 2000 && std::all_of(url.begin(), url.end(), absl::ascii_isgraph);
  return plain ? std::move(url) : "";
}

std::string Source(absl::string_view service, int64_t id) {
  std::string source = absl::StrCat(service, ":", id);
  return id > 0 && IsPreviewSource(source) ? source : "";
}

Recording FromMusicBrainz(const Json& entry) {
  Recording recording = {.title = Text(entry, "title"), .remark = Text(entry, "disambiguation")};
  std::string credit;
  for (const Json& artist : Field(entry, "artist-credit")) {
    std::string name = Text(artist, "name");
    if (name.empty()) name = Text(Field(artist, "artist"), "name");
    if (credit.empty()) recording.first_artist = name;
    absl::StrAppend(&credit, name, RawText(artist, "joinphrase"));
  }
  recording.credit = TidyText(credit);
  // The recording's own `first-release-date` counts promos and bootlegs, so it can be years early.
  for (const Json& release : Field(entry, "releases")) {
    if (Text(release, "status") != "Official") continue;
    const int year = YearOf(Text(release, "date"));
    if (year != 0 && (recording.year == 0 || year < recording.year)) recording.year = year;
  }
  return recording;
}

// `explicit_lyrics` is false for a track that nobody has rated, too. The number beside it tells: 0
// is clean, 1 explicit, and 3 the edited version of a song that is explicit.
std::optional<bool> DeezerMark(const Json& entry) {
  const Json& mark = Field(entry, "explicit_lyrics");
  const int64_t rating = Integer(entry, "explicit_content_lyrics");
  if (mark == true || rating == 1 || rating == 3) return true;
  return mark == false && rating == 0 ? std::optional(false) : std::nullopt;
}

Recording FromDeezer(const Json& entry) {
  // Not `title_short`, which leaves out "(Karaoke Version)".
  return {.title = Text(entry, "title"),
          .credit = Text(Field(entry, "artist"), "name"),
          .album = Text(Field(entry, "album"), "title"),
          .remark = absl::StrContains(Text(entry, "title"), Text(entry, "title_version"))
                        ? ""
                        : Text(entry, "title_version"),
          .year = YearOf(Text(entry, "release_date")),
          .source = Source("deezer", Integer(entry, "id")),
          .preview_url = PreviewUrl(RawText(entry, "preview")),
          .explicit_lyrics = DeezerMark(entry)};
}

Recording FromItunes(const Json& entry) {
  if (const std::string kind = Text(entry, "kind"); !kind.empty() && kind != "song") return {};
  return {.title = Text(entry, "trackName"),
          .credit = Text(entry, "artistName"),
          .album = Text(entry, "collectionName"),
          .remark = Text(entry, "primaryGenreName") == "Karaoke" ? "karaoke" : "",
          .year = YearOf(Text(entry, "releaseDate")),
          .source = Source("itunes", Integer(entry, "trackId")),
          .preview_url = PreviewUrl(RawText(entry, "previewUrl"))};
}

struct Dialect {
  const char* name;
  const char* display_name;
  const char* list_key;
  Recording (*read)(const Json&);
  MusicServiceOptions LookupOptions::*options;
};

const Dialect& DialectOf(Kind kind) {
  static constexpr Dialect kDialects[] = {
      {"musicbrainz", "MusicBrainz", "recordings", FromMusicBrainz, &LookupOptions::musicbrainz},
      {"deezer", "Deezer", "data", FromDeezer, &LookupOptions::deezer},
      {"itunes", "iTunes", "results", FromItunes, &LookupOptions::itunes},
  };
  return kDialects[static_cast<int>(kind)];
}

// RESOURCE_EXHAUSTED if the service asks for a slower pace, which each says in its own way.
absl::StatusOr<SearchResults> ReadReply(Kind kind, const HttpReply& reply) {
  if (reply.status == 429 || reply.status == 503 ||
      (reply.status == 403 && kind == Kind::kItunes)) {
    return absl::ResourceExhaustedError("too many calls");
  }
  if (reply.status != 200) return absl::UnavailableError(absl::StrCat("HTTP ", reply.status));
  const Json body = Json::parse(reply.body, nullptr, /*allow_exceptions=*/false);
  if (kind == Kind::kDeezer) {
    const int64_t error = Integer(Field(body, "error"), "code");
    if (error == kDeezerQuotaExceeded || error == kDeezerBusy) {
      return absl::ResourceExhaustedError("too many calls");
    }
    if (error == kDeezerNoData) return SearchResults{};
    if (error != 0) return absl::UnavailableError(absl::StrCat("error ", error));
    if (body.contains("id")) return SearchResults{{FromDeezer(body)}};
  }
  const Json& list = Field(body, DialectOf(kind).list_key);
  if (!list.is_array()) return absl::UnavailableError("a reply that is not what it documents");
  SearchResults results;
  for (size_t i = 0; i < std::min(list.size(), kMaxResults); ++i) {
    results.recordings.push_back(DialectOf(kind).read(list[i]));
  }
  results.total = Integer(body, "count");
  return results;
}

// A name in quotes, in which no character means anything to a search's query language.
std::string Phrase(absl::string_view name) {
  return absl::StrCat("\"", absl::StrReplaceAll(name, {{"\"", " "}, {"\\", " "}}), "\"");
}

std::string RecordingSearch(absl::string_view query, int offset) {
  return absl::StrCat("/ws/2/recording?query=", PercentEncoded(query),
                      "&fmt=json&limit=", kMaxResults, "&offset=", offset);
}

}  // namespace

MusicService::MusicService(Kind kind, const LookupOptions& options)
    : kind_(kind),
      options_(options),
      own_options_(options.*DialectOf(kind).options),
      pacer_(name(), own_options_.interval) {}

absl::string_view MusicService::name() const { return DialectOf(kind_).name; }

absl::StatusOr<SearchResults> MusicService::Search(const v1::Song& song, const Patience& patience,
                                                   SearchPage page) {
  const std::string title = WithoutVersionSuffix(song.title());
  const std::string artist =
      song.main_artist().empty() ? WithoutGuests(song.artist()) : song.main_artist();
  if (kind_ == Kind::kMusicBrainz) {
    std::string query = absl::StrCat("recording:", Phrase(title), " AND artist:", Phrase(artist),
                                     " AND status:official");
    if (page.before_year != 0) {
      absl::StrAppend(&query, " AND firstreleasedate:[* TO ", page.before_year - 1, "]");
    }
    return Call(RecordingSearch(query, page.offset), patience);
  }
  const std::string words = PercentEncoded(absl::StrCat(artist, " ", title));
  if (kind_ == Kind::kItunes) {
    return Call(absl::StrCat("/search?term=", words, "&country=", PercentEncoded(options_.country),
                             "&media=music&entity=song&limit=50"),
                patience);
  }
  ASSIGN_OR_RETURN(SearchResults exact, SearchByIsrc(song, patience));
  if (BestPreview(song, exact.recordings) != nullptr) return exact;
  // A search by fields is the more exact, but misses other spellings.
  const std::string fields = absl::StrCat("artist:", Phrase(artist), " track:", Phrase(title));
  ASSIGN_OR_RETURN(SearchResults results,
                   Call(absl::StrCat("/search?q=", PercentEncoded(fields), "&limit=50"), patience));
  if (BestPreview(song, results.recordings) != nullptr) return results;
  return Call(absl::StrCat("/search?q=", words, "&limit=50"), patience);
}

absl::StatusOr<SearchResults> MusicService::SearchByIsrc(const v1::Song& song,
                                                         const Patience& patience) {
  if (song.isrc().empty() || kind_ == Kind::kItunes) return SearchResults{};
  ASSIGN_OR_RETURN(SearchResults results,
                   Call(kind_ == Kind::kDeezer ? "/track/isrc:" + PercentEncoded(song.isrc())
                                               : RecordingSearch("isrc:" + song.isrc(), 0),
                        patience));
  for (Recording& recording : results.recordings) recording.by_isrc = true;
  return results;
}

absl::StatusOr<SearchResults> MusicService::Fetch(absl::string_view id, const Patience& patience) {
  return Call(kind_ == Kind::kDeezer ? absl::StrCat("/track/", PercentEncoded(id))
                                     : absl::StrCat("/lookup?id=", PercentEncoded(id),
                                                    "&country=", PercentEncoded(options_.country)),
              patience);
}

absl::StatusOr<SearchResults> MusicService::Call(const std::string& target,
                                                 const Patience& patience) {
  if (own_options_.base_url.empty()) return SearchResults{};
  const std::string url = absl::StrCat(absl::StripSuffix(own_options_.base_url, "/"), target);
  std::string cause = "no turn in time, at the pace that it allows";
  int failures = 0;
  for (int attempt = 0; attempt < kMaxAttempts && failures < kMaxFailures; ++attempt) {
    if (!pacer_.AwaitTurn(patience)) break;
    const absl::StatusOr<HttpReply> reply = HttpGet(
        url, options_.contact, std::min(options_.call_timeout, patience.deadline - absl::Now()),
        [this] { return pacer_.stopped(); });
    absl::StatusOr<SearchResults> results = reply.ok() ? ReadReply(kind_, *reply) : reply.status();
    const bool throttled = absl::IsResourceExhausted(results.status());
    if (options_.on_call) {
      options_.on_call(name(), results.ok() ? "ok" : throttled ? "throttled" : "failed");
    }
    if (results.ok()) {
      pacer_.OnAnswered();
      return results;
    }
    cause = MessageOf(results.status());
    if (throttled) {
      pacer_.OnThrottled(reply->retry_after, patience.turns);
    } else {
      ++failures;
    }
  }
  return absl::UnavailableError(
      absl::StrCat(DialectOf(kind_).display_name, " did not answer (", cause, ")."));
}

}  // namespace yearworm::deck
