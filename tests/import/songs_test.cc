// What a row's song is: its names without clutter or damage, its marks, and which rows it shares.
#include <set>

#include "absl/strings/str_replace.h"
#include "services/deck/import/export_csv.h"
#include "services/deck/song/song.h"
#include "tests/import/importing.h"
#include "tests/one_line.h"

namespace yearworm::deck {
namespace {

constexpr absl::string_view kNamesakes = R"csv(title,artist,year,album,isrc
Main Title,Mira Holt,1979,Dark Ship,AA0007900001
Main Title,Mira Holt,1968,Ape Island,AA0006800001
"Theme (From ""Dark Ship"")",Otto Brand,1979,Dark Ship,AA0007900002
"Theme (From ""Ape Island"")",Otto Brand,1968,Ape Island,AA0006800002
Intro,Lena Marsh,2011,First Light,AA0001100001
Intro,Lena Marsh,2018,Last Light,AA0001800001
)csv";

int CardsOfRows(absl::string_view rows) {
  return Import(absl::StrCat("title,year,album,isrc,artist\n",
                             absl::StrReplaceAll(rows, {{"\n", ",Ann\n"}})))
      .report.imported();
}

TEST(Namesakes, DifferentSongsWithOneTitleGetACardAndAKeyEach) {
  const ImportedPlaylist playlist = Import(kNamesakes);
  std::set<std::string> keys;
  for (const v1::Song& song : playlist.songs) keys.insert(DuplicateKey(song));
  ASSERT_EQ(keys.size(), 6);
  EXPECT_EQ(playlist.songs[5].title(), "Intro");
  EXPECT_EQ(playlist.songs[5].disambiguation(), "Last Light");
  EXPECT_THAT(Warnings(playlist), Contains(AllOf(StartsWith("7: "), HasSubstr("row 6"))));
}

TEST(Namesakes, AreToldByAStockTitleAFilmOrANewRecording) {
  EXPECT_EQ(CardsOfRows("Interlude,2011,First Light,\nInterlude,2011,Last Light,\n"), 2);
  EXPECT_EQ(CardsOfRows("Love Theme - From Jaws,1975,,\nLove Theme - From Alien,1979,,\n"), 2);
  EXPECT_EQ(CardsOfRows("Home,1999,First Light,AA0009900001\nHome,2012,Last Light,AA0001200001\n"),
            2);
  EXPECT_EQ(Cards(R"([{"title": "Main Title", "artist": "Ann", "year": 1963, "movie": "Escape"},
                      {"title": "Main Title", "artist": "Ann", "year": 1962, "movie": "Bird"}])")
                .size(),
            2);
}

TEST(Namesakes, AReissueOfASongIsStillThatSong) {
  for (const char* reissue :
       {"Home - 2012 Remaster,2012,Last Light,AA0001200001\n",
        "Home,2012,First Light (Deluxe Edition),AA0001200001\n",
        "Home,2012,Greatest Hits,AA0001200001\n", "Home,2012,Live in Oslo,AA0001200001\n",
        "Home,2012,Home,AA0001200001\n", "Home,2012,Summer Party,AA0009900001\n",
        "Home,2012,Summer Party,AA0009900002\n", "Home,2012,Summer Party,\n"}) {
    EXPECT_EQ(CardsOfRows(absl::StrCat("Home,1999,First Light,AA0009900001\n", reissue)), 1)
        << reissue;
  }
}

TEST(Namesakes, ARemasterJoinsTheSongOfItsOwnAlbum) {
  const ImportedPlaylist playlist = Import(absl::StrCat(
      kNamesakes, "Intro - 2023 Remaster,Lena Marsh,2023,Last Light (Remastered),AA0002300001\n"));
  ASSERT_EQ(playlist.report.duplicates(), 1);
  EXPECT_EQ(playlist.report.duplicate_rows(0).first_row(), 7);
}

TEST(Namesakes, StayApartThroughAnExport) {
  const std::vector<v1::Song> songs = Import(kNamesakes).songs;
  std::string file = ExportCsvHeader();
  for (const v1::Song& song : songs) file += ExportCsvLine(song);
  const std::vector<v1::Song> again = Import(file).songs;
  ASSERT_EQ(again.size(), songs.size());
  for (size_t i = 0; i < songs.size(); ++i) EXPECT_EQ(OneLine(again[i]), OneLine(songs[i]));
}

TEST(Names, LoseHtmlButNotWhatOnlyResemblesIt) {
  EXPECT_THAT(
      Cards("title,artist,year\nIt&#8217;s Late,Mira Holt,1992\n"
            "Caf&eacute; Blue,Ren&#233;e Holt,1993\n<b>Night Ferry</b>,Otto &#38; Lena,1994\n"
            "<a href=x>Stra&szlig;e</a>,J&amp;ouml;rg &#x160;,1995\n"
            "I <3 U <I Do>,R&B; Co,1996\n"),
      ElementsAre("It’s Late/Mira Holt/1992", "Café Blue/Renée Holt/1993",
                  "Night Ferry/Otto & Lena/1994", "Straße/Jörg Š/1995",
                  "I <3 U <I Do>/R&B; Co/1996"));
}

TEST(Names, LoseAnEncyclopediasQuotesAndFootnotes) {
  EXPECT_THAT(
      Cards("Single\tArtist(s)\tYear\n\"Slow River\" / \"Glass Garden\"\tLena Marsh\t1986\n"
            "\"Paper Lanterns\"[12]\tMira Holt[a]\t1984[3]\n"
            "\"Ebb\"[1] / \"Flow\"[note 2]\tAnn\t1985\nSuite [2]\tAnn\t1987\n"),
      ElementsAre("Slow River / Glass Garden/Lena Marsh/1986", "Paper Lanterns/Mira Holt/1984",
                  "Ebb / Flow/Ann/1985", "Suite [2]/Ann/1987"));
}

TEST(Names, ThatTheirSourceMisreadAreReportedByRowAndLeftAsTheyAre) {
  const ImportedPlaylist playlist = Import(
      "title,artist,year\nHalo,BeyoncÃ©,2008\nHymne,Ã‰dith Holt,1950\nCaf√© Blue,Ann,1990\n"
      "Wait,Nu\xC2\x9A"
      "a Holt,2003\nNight,Å½eljko Holt,2004\n");
  EXPECT_EQ(playlist.songs.at(0).artist(), "BeyoncÃ©");
  EXPECT_EQ(playlist.songs.at(2).title(), "Caf√© Blue");
  const auto damaged = [](const char* row) { return AllOf(StartsWith(row), HasSubstr("damaged")); };
  EXPECT_THAT(Warnings(playlist), ElementsAre(damaged("2: "), damaged("3: "), damaged("4: "),
                                              damaged("5: "), damaged("6: ")));
}

TEST(Names, ThatAreUtf8TwiceOverByChanceAreNeitherChangedNorReported) {
  const ImportedPlaylist playlist =
      Import("title,artist,year\nAMANHÃ…,Mira,1981\nJAG VILL GÅ…,Otto,1992\nUn café…»,Lena,2003\n");
  EXPECT_EQ(playlist.songs.at(0).title(), "AMANHÃ…");
  EXPECT_EQ(playlist.songs.at(1).title(), "JAG VILL GÅ…");
  EXPECT_EQ(playlist.songs.at(2).title(), "Un café…»");
  EXPECT_THAT(Warnings(playlist), ElementsAre());
}

TEST(Names, ThatLostLettersAtTheirSourceAreReportedByRow) {
  const auto damaged = [](const char* row) { return AllOf(StartsWith(row), HasSubstr("damaged")); };
  EXPECT_THAT(
      Warnings(Import("title,artist,year\nDonï¿½ï¿½ï¿½t Wait,Rï¿½ï¿½ne Holt,2017\n"
                      "Caf\uFFFD Blue,Otto Brand,2019\nWhy?? Who?,? and the Owls,2020\n"
                      "Ace,Mot?rhead,1980\n????,Ann,1981\nVoilÃ,Ann,1982\n")),
      ElementsAre(damaged("2: "), damaged("3: "), damaged("5: "), damaged("6: "), damaged("7: ")));
}

TEST(Years, ThatAreAProgramsPlaceholdersAreDoubtfulAndYieldToARealOne) {
  const ImportedPlaylist playlist = Import(
      "title,artist,release date\nPaper Lanterns,Mira Holt,1900-01-01\n"
      "Night Ferry,Otto Brand,1899-12-30\nLow Tide,Ann,1905-06-06\n"
      "Slow River,Lena Marsh,1900-01-01\nSlow River,Lena Marsh,2004-05-06\nOld Rag,Bo,1917\n");
  EXPECT_THAT(
      Reasons(playlist.report.doubtful_years()),
      ElementsAre(StartsWith("2: Hardly"), StartsWith("3: Hardly"), StartsWith("4: Hardly")));
  EXPECT_EQ(playlist.songs.at(3).year(), 2004);
}

TEST(Marks, ExplicitIsKeptFromEveryKindOfExport) {
  for (const char* file : {
           "title,artist,year,Explicit\nA,Ann,1990,true\nB,Bo,1991,false\n",
           "Titel;Interpret;Jahr;Explizit\nA;Ann;1990;WAHR\nB;Bo;1991;FALSCH\n",
           R"([{"name": "A", "track": true, "artist": "Ann", "year": 1990, "explicit": true},
               {"name": "B", "track": true, "artist": "Bo", "year": 1991, "explicit": false}])",
           "trackName,artist,year,trackExplicitness\nA,Ann,1990,explicit\nB,Bo,1991,notExplicit",
           "title,artist,year,explicit\nA,Ann,1990,0\nB,Bo,1991,0\nA,Ann,1992,1\n",
       }) {
    const std::vector<v1::Song> songs = Import(file).songs;
    ASSERT_EQ(songs.size(), 2) << file;
    EXPECT_EQ(songs[0].title(), "A") << file;
    EXPECT_TRUE(songs[0].explicit_lyrics()) << file;
    EXPECT_FALSE(songs[1].explicit_lyrics()) << file;
  }
}

TEST(Marks, AnIsrcIsStoredPlainlyAndABadOneIsReported) {
  const ImportedPlaylist playlist =
      Import("title,artist,year,ISRC\nA,Ann,1990,aa-000-90-00001\nB,Bo,1991,12345\n");
  EXPECT_EQ(playlist.songs.at(0).isrc(), "AA0009000001");
  EXPECT_THAT(Warnings(playlist), ElementsAre(StartsWith("3: \"12345\" is not an ISRC")));
  v1::Song song = playlist.songs.at(1);
  song.set_isrc("12345");
  EXPECT_EQ(ReasonOf(NormalizeSong(song).status()), "BAD_SONG");
}

TEST(Packs, GiveTheirLinksIsrcsAndTagsButNotTheirWrongAnswers) {
  const v1::Song song =
      Import(R"({"name": "Owls", "author": "Bo", "tags": ["Pop", "1980s"], "songs": [
    {"title": "Night Ferry", "artist": "Mira Holt", "year": 1984, "isrc": "AA0008400001",
     "alt_artists": ["Otto Brand"], "uri": "spotify:track:0123456789abcdefghijkl",
     "uri_apple_music": "applemusic://track/1", "uri_apple_music_by_region": {"de": "applemusic://track/9"},
     "uri_deezer": "deezer://track/2", "uri_tidal": "tidal://track/3"}]})")
          .songs.at(0);
  EXPECT_THAT(song.links(),
              ElementsAre("https://open.spotify.com/track/0123456789abcdefghijkl",
                          "https://music.apple.com/us/song/1", "https://www.deezer.com/track/2",
                          "https://tidal.com/browse/track/3"));
  EXPECT_EQ(song.preview_source(), "deezer:2");
  EXPECT_EQ(song.isrc(), "AA0008400001");
  EXPECT_THAT(song.tags(), ElementsAre("pop", "1980s"));
  EXPECT_EQ(song.artist(), "Mira Holt");
  EXPECT_THAT(song.other_artists(), IsEmpty());
}

}  // namespace
}  // namespace yearworm::deck
