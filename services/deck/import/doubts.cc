#include "services/deck/import/doubts.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "services/common/text/song_names.h"
#include "services/deck/import/years.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

// Hardly anything was remastered before the compact disc.
constexpr int kFirstRemasterYear = 1985;

// The part from the first bracket or dash on, where a version is named.
absl::string_view Remarks(absl::string_view name) {
  return name.substr(std::min({name.find(" ("), name.find(" ["), name.find(" - "), name.size()}));
}

// A "2011 Remaster" that is dated 1977 has the original's year.
bool IsDatedAsReissue(absl::string_view name, int year, int this_year) {
  if (name.empty() || year < kFirstRemasterYear ||
      !ContainsAny(SpacedWords(name), {" remaster", " re master", " reissue ", " anniversary ",
                                       " rerecord", " re record", " taylor s version "})) {
    return false;
  }
  const YearReading named = ReadYear(Remarks(name), this_year);
  return named.year == 0 || named.doubt != nullptr || year >= named.year - 1;
}

bool IsCompilation(const Release& release) {
  if (ContainsAny(SpacedWords(release.album_type), {" compilation "})) return true;
  if (ContainsAny(SpacedWords(release.album_artist),
                  {" various ", " verschiedene ", " varios artistas ", " vários ", " artisti vari ",
                   " multi interprètes ", " artistes divers ", " diverse artiesten "})) {
    return true;
  }
  // A single is named after its song.
  return !release.album.empty() && release.album != release.title &&
         ContainsAny(SpacedWords(release.album), {" greatest ",      " hits ",
                                                  " best of ",       " very best ",
                                                  " collection ",    " anthology ",
                                                  " essential",      " ultimate ",
                                                  " definitive ",    " compilation ",
                                                  " singles ",       " number ones ",
                                                  " retrospective ", " now that s what ",
                                                  " das beste ",     " erfolge ",
                                                  " éxitos ",        " exitos ",
                                                  " lo mejor ",      " le meilleur ",
                                                  " succès ",        " successi ",
                                                  " il meglio ",     " het beste "});
}

}  // namespace

std::string DoubtAbout(const Release& release, int this_year) {
  if (release.year > this_year + 1) return "The year is in the future.";
  if (release.year < kFirstCredibleYear) {
    return "Hardly any record is that old. Programs write 1899 or 1900 for a missing date, and a "
           "spreadsheet makes 1905 of a year that it takes for a date.";
  }
  const absl::string_view remarks = Remarks(release.title);
  if (release.album_type == "video")
    return "It is from a video site, and the year may be that of the upload.";
  if (!release.year_is_original && IsDatedAsReissue(remarks, release.year, this_year)) {
    return "It is a remaster or a new recording, and the year may be that one's.";
  }
  if (IsCompilation(release)) {
    return absl::StrCat("It is from a compilation",
                        release.album.empty() ? "" : absl::StrCat(", ", Quoted(release.album)),
                        ", and the year may be that one's.");
  }
  if (!release.year_is_original && IsDatedAsReissue(release.album, release.year, this_year)) {
    return absl::StrCat("It is from a reissue, ", Quoted(release.album),
                        ", and the year may be that one's.");
  }
  if (ContainsAny(SpacedWords(release.album_type), {" live "}) ||
      (!remarks.empty() && WithoutVersionSuffix(release.title) != release.title &&
       (absl::EndsWith(SpacedWords(remarks), " live ") ||
        ContainsAny(SpacedWords(remarks), {" live at ", " live in ", " live from "})))) {
    return "It is a live recording, and the year may be the concert's.";
  }
  return "";
}

}  // namespace yearworm::deck
