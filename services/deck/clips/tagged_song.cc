#include "services/deck/clips/tagged_song.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/common/text/is_one_of.h"
#include "services/common/text/song_names.h"
#include "services/deck/import/clutter.h"
#include "services/deck/import/credits.h"
#include "services/deck/import/doubts.h"
#include "services/deck/revision.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxCheckedBytes = 1000;

// ID3v2.3 has no lists, so taggers join artists with a slash. In "AC/DC" and "HUNTR/X" it is part
// of a name, which the short words beside it show.
std::string WithSemicolonsForSlashes(std::string credit) {
  for (size_t at = credit.find('/'); at != std::string::npos; at = credit.find('/', at + 1)) {
    const size_t before = at - (credit.find_last_of(" ;", at) + 1);
    const size_t after = std::min(credit.find_first_of(" /", at + 1), credit.size()) - at - 1;
    const bool spaced = before == 0 && after == 0;
    if (spaced ||
        (std::min(before, after) > 1 && std::max(before, after) > 3 && credit[at - 2] != '/'))
      credit[at] = ';';
  }
  return credit;
}

std::vector<std::string> ArtistsIn(const std::string& tag, ArtistSeparator separator) {
  std::vector<std::string> names =
      SplitCredit(WithSemicolonsForSlashes(TidyText(tag)), separator, "");
  for (std::string& name : names) name = PlainArtist(TidyText(name));
  std::erase(names, "");
  return names;
}

// A video is called "Artist - Title (Official Video)", and its artist is the channel.
void ReadVideoNames(v1::Song& song) {
  const std::string whole = song.title();
  std::string title = whole;
  const std::vector<absl::string_view> brackets = BracketedParts(whole);
  for (auto part = brackets.rbegin(); part != brackets.rend(); ++part) {
    if (ContainsAny(SpacedWords(*part),
                    {" official ", " video", " audio ", " lyric", " hd ", " hq ", " 4k "})) {
      title.erase(part->data() - whole.data(), part->size());
    }
  }
  std::string artist(absl::StripSuffix(song.artist(), "VEVO"));
  const std::string base = WithoutVersionSuffix(title);
  for (const absl::string_view dash : {" - ", " – ", " — "}) {
    const size_t at = base.find(dash.data(), 0, dash.size());
    if (at == std::string::npos || absl::EndsWith(artist, " - Topic")) continue;
    const std::string channel = FoldName(artist);
    artist = title.substr(0, at);
    title.erase(0, at + dash.size());
    if (FoldName(title) == channel) title.swap(artist);
    break;
  }
  song.set_title(title);
  song.set_artist(artist);
}

// Why these are no song's names, or nothing.
std::string WhyNoSong(const v1::Song& song) {
  if (std::ranges::any_of(song.tags(), [](const std::string& genre) {
        return genre.size() <= kMaxTagCharacters &&
               IsOneOf(FoldName(genre), {"audiobook", "audiobooks", "horbuch", "horspiel",
                                         "podcast", "podcasts", "speech"});
      })) {
    return "It is a podcast or an audiobook, not a song.";
  }
  const std::string title = FoldName(song.title());
  const absl::string_view unnumbered =
      absl::string_view(title).substr(0, title.find_last_not_of("0123456789") + 1);
  if (IsOneOf(title, {"notitle", "unknowntitle", "unbekanntertitel"}) ||
      (unnumbered != title &&
       IsOneOf(unnumbered, {"audiotrack", "faixa", "nummer", "pista", "piste", "spur", "titel",
                            "traccia", "track"}))) {
    return absl::StrCat("Its title, ", Quoted(song.title()),
                        ", names no song. A tag editor can add the real one.");
  }
  if (IsOneOf(FoldName(song.artist()),
              {"artistadesconocido", "artistasconosciuto", "artisteinconnu", "artistesdivers",
               "artistivari", "diverse", "noartist", "onbekendeartiest", "unbekannterinterpret",
               "unbekannterkunstler", "unknown", "unknownartist", "va", "variosartistas", "various",
               "variousartists", "verschiedeneinterpreten"})) {
    return absl::StrCat("Its artist, ", Quoted(song.artist()),
                        ", names nobody. A tag editor can add the real one.");
  }
  return "";
}

}  // namespace

v1::CheckedAudioFile SongOfFile(const v1::AudioFile& file, int this_year) {
  v1::Song tagged = file.song();
  tagged.set_title(TidyText(tagged.title()));
  tagged.set_artist(TidyText(tagged.artist()));
  const bool video = file.album_type() == "video" || absl::EndsWith(tagged.artist(), "VEVO") ||
                     absl::EndsWith(tagged.artist(), " - Topic");
  if (video) ReadVideoNames(tagged);
  const std::vector<std::string> artists = ArtistsIn(tagged.artist(), ArtistSeparator::kComma);
  std::vector<std::string> main = ArtistsIn(tagged.main_artist(), ArtistSeparator::kSemicolon);
  if (main.empty()) main = artists;
  tagged.set_artist(absl::StrJoin(artists, ", "));
  tagged.set_main_artist(main.empty() ? "" : WithoutGuests(main.front()));

  v1::CheckedAudioFile checked;
  checked.set_problem(WhyNoSong(tagged));
  for (const std::string& name : {file.song().title().substr(0, kMaxCheckedBytes),
                                  file.song().artist().substr(0, kMaxCheckedBytes)}) {
    if (!file.encoding_is_assumed() || !IsDamaged(name)) continue;
    checked.set_problem(
        absl::StrCat("Its tags are in an old encoding, and ", Quoted(name),
                     " looks wrong. Name that with --encoding, such as windows-1251."));
  }
  checked.set_names_no_song(!checked.problem().empty());
  if (checked.names_no_song()) return checked;
  absl::StatusOr<v1::Song> song = NormalizeSong(std::move(tagged));
  if (!song.ok()) {
    checked.set_problem(MessageOf(song.status()));
    return checked;
  }
  song->clear_song_id();
  song->clear_clip_id();
  song->set_song_key(SongKey(SongHash(*song)));
  song->set_year_doubt(DoubtAbout({.title = song->title(),
                                   .album = TidyText(file.album()),
                                   .album_artist = TidyText(file.album_artist()),
                                   .album_type = video ? "video" : TidyText(file.album_type()),
                                   .year = song->year(),
                                   .year_is_original = file.year_is_original()},
                                  this_year));
  *checked.mutable_song() = *std::move(song);
  return checked;
}

}  // namespace yearworm::deck
