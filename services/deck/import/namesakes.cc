#include "services/deck/import/namesakes.h"

#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "services/common/text/song_names.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

// The words of titles that name a track's place on a record or in a film.
constexpr absl::string_view kStockWords =
    " intro introduction introducción introduzione outro interlude interludio intermezzo "
    "intermission skit prelude prélude preludio prologue prolog epilogue epilog overture ouverture "
    "ouvertüre obertura finale reprise coda untitled instrumental medley suite theme thème thema "
    "tema title titles titoli générique titelmusik credits opening closing ending end main love "
    "song track hidden bonus the and ";

bool IsStockTitle(absl::string_view title) {
  const std::string words = SpacedWords(title);
  // "Love Song" and "The End" are names like any other.
  bool names_a_place = false;
  for (const absl::string_view word : absl::StrSplit(words, ' ', absl::SkipEmpty())) {
    if (IsDigits(word)) continue;
    const std::string spaced = absl::StrCat(" ", word, " ");
    if (!absl::StrContains(kStockWords, spaced)) return false;
    names_a_place = names_a_place || !absl::StrContains(" end main love song the and ", spaced);
  }
  return names_a_place;
}

// "Jaws" in `Theme (From "Jaws")` and `Theme - From Jaws`.
std::string WorkInTitle(absl::string_view title) {
  const std::string plain = absl::StrReplaceAll(title, {{"“", "\""}, {"”", "\""}});
  for (const absl::string_view start : {"(From ", "(from ", "[From ", " - From ", " - from "}) {
    const size_t at = plain.find(start.data(), 0, start.size());
    if (at == std::string::npos) continue;
    std::string work = plain.substr(at + start.size());
    if (const size_t quote = work.find('"'); quote != std::string::npos) work.erase(0, quote + 1);
    return work.substr(0, work.find_first_of("\")]"));
  }
  return "";
}

bool Differ(const std::string& left, const std::string& right) {
  return !left.empty() && !right.empty() && left != right;
}

bool Agree(const std::string& left, const std::string& right) {
  return !left.empty() && left == right;
}

// The sixth and seventh characters of an ISRC are the year in which the recording got it.
bool WasRecordedIn(const std::string& isrc, int year) {
  const int coded = (isrc[5] - '0') * 10 + (isrc[6] - '0');
  return coded == year % 100 || coded == (year - 1) % 100;
}

}  // namespace

Namesake::Namesake(const v1::Song& song, const Source& source)
    : album_(FoldName(WithoutVersionSuffix(source.album))),
      isrc_(song.isrc()),
      link_(song.links().empty() ? "" : song.qr_payload()),
      year_(song.year()) {
  const std::string title = WithoutVersionSuffix(song.title());
  const std::string work_in_title = WorkInTitle(song.title());
  const std::string& work = source.work.empty() ? work_in_title : source.work;
  label_ = !work.empty() ? work : !source.album.empty() ? source.album : absl::StrCat(year_);
  work_ = FoldName(work);
  stock_title_ = IsStockTitle(title);
  single_ = album_ == FoldName(title);
  reissue_ = source.doubtful_year || (title != song.title() && work_in_title.empty()) ||
             ContainsAny(SpacedWords(source.album),
                         {" live ", " unplugged ", " acoustic ", " concert ", " sessions ",
                          " remix", " version", " gold ", " best ", " classics ", " rarities "});
}

Namesake::Relation Namesake::RelationTo(const Namesake& other) const {
  if (Agree(isrc_, other.isrc_) || Agree(link_, other.link_) || Agree(work_, other.work_)) {
    return Relation::kSameSong;
  }
  // One film may be named in several ways, and one song may be in several films.
  if (Differ(work_, other.work_) && year_ != other.year_ &&
      (stock_title_ || Differ(isrc_, other.isrc_)) && !reissue_ && !other.reissue_) {
    return Relation::kOtherSong;
  }
  if (Agree(album_, other.album_)) return Relation::kSameSong;
  if (reissue_ || other.reissue_) return Relation::kUnknown;

  bool apart = false;
  if (stock_title_) {
    apart = Differ(work_, other.work_) || Differ(album_, other.album_) ||
            (year_ != other.year_ && (Differ(isrc_, other.isrc_) || Differ(link_, other.link_)));
  } else {
    // A new recording, on another album, years later. A single and its album are one song.
    const Namesake& later = year_ > other.year_ ? *this : other;
    apart = Differ(album_, other.album_) && !single_ && !other.single_ &&
            Differ(isrc_, other.isrc_) && std::abs(year_ - other.year_) > 1 &&
            WasRecordedIn(later.isrc_, later.year_);
  }
  return apart ? Relation::kOtherSong : Relation::kUnknown;
}

}  // namespace yearworm::deck
