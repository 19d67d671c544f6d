#include "services/deck/import/headings.h"

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "services/common/text/song_names.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxHeadingBytes = 200;
// Ranks a heading like "Lead singer" below every plain one.
constexpr int kQualifiedPenalty = 4;

struct Spellings {
  Role role;
  int rank;
  const char* list;
};

// Whole headings, parted by commas.
constexpr Spellings kHeadings[] = {
    {Role::kTitle, 0,
     "track name,track title,song title,song name,name of song,title of song,songtitel,liedtitel,"
     "titelname,tracktitel,nom du titre,nom de la piste,nom du morceau,titre de la chanson,"
     "titre du morceau,nombre de la canción,título de la canción,nombre de la pista,"
     "nome della traccia,nome del brano,nome traccia,titolo del brano,titolo brano,nome da faixa,"
     "nome da música,título da música,nummernaam,naam van nummer,tracknaam,låtnamn,låttitel,"
     "spårnamn,låtens namn,sangtitel,kappaleen nimi,tytuł utworu,nazwa utworu,název skladby,"
     "parça adı,şarkı adı,название трека,название песни,όνομα κομματιού,曲名,トラック名,"
     "master metadata track name,歌名,歌曲名,歌曲名称,歌曲名稱,歌曲标题,楽曲名,곡명,"
     "곡 제목,노래 제목,tên bài hát,judul lagu,ชื่อเพลง,שם השיר,اسم الأغنية"},
    {Role::kTitle, 1,
     "title,titel,titre,título,titolo,títol,tittel,titill,tytuł,název,názov,cím,titlu,naslov,"
     "başlık,τίτλος,название,назва,заглавие,pealkiri,pavadinimas,nosaukums,タイトル,제목,"
     "标题,標題,題名,judul,tiêu đề,כותרת,العنوان,शीर्षक"},
    {Role::kTitle, 2,
     "song,songs,track,tracks,lied,liedje,stück,chanson,morceau,piste,canción,pista,tema,canzone,"
     "brano,traccia,música,canção,faixa,låt,sång,sang,spår,kappale,utwór,piosenka,skladba,píseň,"
     "dal,melodie,pjesma,şarkı,parça,τραγούδι,песня,трек,пісня,歌曲,曲目,曲,곡,노래,lagu,"
     "bài hát,เพลง,שיר,الأغنية,गाना"},
    {Role::kTitle, 3,
     "name,nom,nombre,nome,naam,namn,navn,nimi,nazwa,nummer,single,hit,名前,"
     "名称,名稱,이름"},
    {Role::kArtist, 0,
     "artist,artists,artist name,artist names,artists names,track artist,track artists,song artist,"
     "artist credit,name of artist,interpret,interpreten,interpretin,künstler,kuenstler,"
     "künstlername,künstlerin,artiste,artistes,interprète,nom de l'artiste,nom des artistes,"
     "artista,artistas,artisti,intérprete,nombre del artista,nome dell'artista,nome artista,"
     "nome do artista,artiest,artiesten,artiestnaam,artiestennaam,naam van artiest,uitvoerende,"
     "artistnamn,artistens namn,artister,kunstner,esittäjä,wykonawca,artysta,umělec,előadó,izvođač,"
     "izvajalec,sanatçı,sanatçı adı,καλλιτέχνης,όνομα καλλιτέχνη,исполнитель,артист,виконавець,"
     "изпълнител,esitaja,atlikėjas,izpildītājs,アーティスト,アーティスト名,歌手,아티스트,가수,"
     "歌手名,艺人,藝人,艺术家,藝術家,演唱者,演出者,表演者,가수명,아티스트명,artis,penyanyi,"
     "nghệ sĩ,ca sĩ,ศิลปิน,אמן,الفنان,कलाकार"},
    {Role::kArtist, 1,
     "performer,performers,performed by,band,band name,singer,group,act,by,musician,sänger,gruppe,"
     "chanteur,groupe,cantante,cantor,grupo,gruppo,banda,zanger,groep,zespół,"
     "master metadata album artist name"},
    {Role::kArtist, 2, "author,creator,autor,auteur,autore"},
    {Role::kYear, 0,
     "year,years,yr,yyyy,jahr,jahrgang,année,an,año,anno,ano,any,jaar,jaartal,år,årtal,årstall,"
     "årstal,ár,vuosi,rok,év,anul,godina,leto,yıl,έτος,χρονιά,год,рік,година,aasta,metai,gads,年,"
     "年份,年度,년도,tahun,năm,ปี,שנה,السنة,वर्ष,발매일,발매년도,발매연도,"
     "연도,vö,vö-jahr,vö-datum,published"},
    {Role::kDate, 0,
     "date,datum,fecha,data,dato,päivämäärä,dátum,tarih,дата,ημερομηνία,日期,日付,날짜"},
    {Role::kLink, 0,
     "link,links,url,urls,uri,lien,enlace,collegamento,länk,linkki,ссылка,qr,qr payload,qr code"},
    {Role::kId, 0, "id,track id,song id"},
    {Role::kTags, 0, "tags,tag,schlagwörter,étiquettes,etiquetas"},
    {Role::kTags, 1,
     "genre,genres,top genre,artist genres,genre names,primary genre name,track genre,género,"
     "géneros,genere,generi,gatunek,sjanger,žánr,жанр,流派,曲风,ジャンル,장르"},
    {Role::kAlbum, 0,
     "album,album name,album title,collection name,albumtitel,albumnaam,albumnamn,nom de l'album,"
     "nombre del álbum,nome dell'album,nome do álbum,альбом,专辑,專輯,アルバム,앨범"},
    {Role::kAlbumArtist, 0,
     "album artist,album artists,album artist name,albuminterpret,album-künstlername,"
     "collection artist name,artiste de l'album,artista del álbum,albumartiest"},
    {Role::kAlbumType, 0, "album type,album.album_type"},
    {Role::kWork, 0, "movie,movie title,film,musical,anime,película"},
    {Role::kKind, 0, "type,media kind,media type"},
    {Role::kMainArtist, 0, "main artist,primary artist"},
    {Role::kOtherTitles, 0, "other titles"},
    {Role::kOtherArtists, 0, "other artists"},
    {Role::kPreviewSource, 0, "preview source"},
    {Role::kExplicit, 0,
     "explicit,explicit lyrics,explicit content,is explicit,track explicit,track explicitness,"
     "content rating,content advisory,parental advisory,explizit,explicite,explícito,esplicito,"
     "expliciet"},
    {Role::kClean, 0, "clean,clean lyrics"},
    {Role::kDisambiguation, 0, "disambiguation"},
    {Role::kYearDoubt, 0, "year doubt"},
    {Role::kCorrectedFields, 0, "corrected fields"},
};

const absl::flat_hash_map<std::string, Heading>& KnownHeadings() {
  static const auto* const kKnown = [] {
    auto* known = new absl::flat_hash_map<std::string, Heading>;
    for (const Spellings& spellings : kHeadings) {
      for (const absl::string_view spelling : absl::StrSplit(spellings.list, ',')) {
        known->try_emplace(FoldName(spelling), Heading{spellings.role, spellings.rank});
      }
    }
    return known;
  }();
  return *kKnown;
}

// For headings that are phrases, by the parts of words in their keys.
Role RoleOfPhrase(absl::string_view key) {
  if (absl::StartsWith(key, "isrc") || absl::EndsWith(key, "isrc")) return Role::kIsrc;
  if (ContainsAny(key, {"precision", "fixed", "country", "type", "decade", "jahrzehnt"}) ||
      absl::EndsWith(key, "month") || absl::EndsWith(key, "day")) {
    return Role::kUnknown;
  }
  const bool release = ContainsAny(
      key, {"release",    "veroffentlich", "veroeffentlich", "erschein",  "erschienen", "sortie",
            "parution",   "lanzamiento",   "publica",        "pubblica",  "uscita",     "rilascio",
            "lancamento", "uitgave",       "uitgebracht",    "verschijn", "utgiv",      "udgiv",
            "julkaisu",   "wydani",        "vydani",         "megjelen",  "lansar",     "cikis",
            "yayin",      "выпуск",        "релиз",          "κυκλοφορ",  "リリース",   "发行",
            "發行",       "発売"});
  const bool year = ContainsAny(key, {"year", "jahr", "annee", "jaar", "vuosi"});
  const bool date = ContainsAny(key, {"date", "datum", "fecha", "data", "time"});
  const bool other = ContainsAny(
      key,
      {"added",   "modif",   "played",  "skipped", "created",    "updated",  "saved",    "liked",
       "purchas", "chart",   "list",    "peak",    "week",       "edition",  "ranking",  "remaster",
       "reissue", "birth",   "born",    "death",   "hinzugef",   "geandert", "gespielt", "ajout",
       "anadid",  "agregad", "aggiunt", "adicion", "toegevoegd", "tillagd",  "dodan",    "lijst"});
  if (other && (release || year || date || absl::EndsWith(key, "at"))) return Role::kOtherDate;
  if (release || year) return Role::kYear;
  if (date && ContainsAny(key, {"album", "original"})) return Role::kYear;

  const bool link = ContainsAny(key, {"url", "link", "spotify", "youtube", "lien", "enlace"}) ||
                    absl::StartsWith(key, "uri") || absl::EndsWith(key, "uri");
  const bool of_something_else = ContainsAny(
      key, {"artist", "artiest", "kunstler", "album", "collection", "playlist", "image",
            "bild",   "cover",   "artwork",  "thumb", "picture",    "preview",  "vorschau",
            "apercu", "extrait", "lyrics",   "wiki",  "title",      "titel",    "added",
            "user",   "owner",   "analysis", "region"});
  return link && !of_something_else ? Role::kLink : Role::kUnknown;
}

// A key without a first word that changes nothing, as those of "All artists" and "Full title" do.
absl::string_view WithoutQualifier(absl::string_view key) {
  for (const absl::string_view word :
       {"all", "full", "lead", "main", "first", "primary", "credited", "display", "recording",
        "performing", "music", "song", "track"}) {
    if (absl::ConsumePrefix(&key, word)) break;
  }
  return key;
}

// "Artist Name(s)" and "Year (original)" without their brackets.
std::string WithoutBrackets(absl::string_view text) {
  std::string rest;
  bool inside = false;
  for (const char c : text) {
    inside = inside || c == '(' || c == '[';
    if (!inside) rest += c;
    inside = inside && c != ')' && c != ']';
  }
  return rest;
}

}  // namespace

Heading ReadHeading(absl::string_view text) {
  if (text.empty() || text.size() > kMaxHeadingBytes) return {};
  const std::string tidy = TidyText(text);
  Heading heading = {.key = FoldName(tidy)};
  // "Track #" is not the track.
  if (absl::StrContains(tidy, '#')) return heading;
  const auto look_up = [&](absl::string_view key, int penalty) {
    const auto known = KnownHeadings().find(key);
    if (known == KnownHeadings().end()) return false;
    heading.role = known->second.role;
    heading.rank = known->second.rank + penalty;
    return true;
  };
  if (look_up(heading.key, 0)) return heading;
  heading.role = RoleOfPhrase(heading.key);
  if (heading.role != Role::kUnknown || look_up(FoldName(WithoutBrackets(tidy)), 1)) return heading;
  // "Artist / Band".
  if (absl::StrContains(tidy, '/') && look_up(FoldName(tidy.substr(0, tidy.find('/'))), 1)) {
    return heading;
  }
  // "All artists" and "Artist Name 1".
  const absl::string_view key = heading.key;
  const absl::string_view stem = key.substr(0, key.find_last_not_of("0123456789") + 1);
  const absl::string_view number = key.substr(stem.size());
  if (number.size() > 2 || !look_up(WithoutQualifier(stem), kQualifiedPenalty)) return heading;
  if (heading.role != Role::kArtist && (heading.role != Role::kTitle || !number.empty())) {
    heading.role = Role::kUnknown;
  } else if (!number.empty() && number != "0" && number != "1" && number != "01") {
    heading.role = Role::kFurtherArtist;
  }
  return heading;
}

}  // namespace yearworm::deck
