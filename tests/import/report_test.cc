// What becomes of each row, and what the report says of it.
#include <random>
#include <set>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "services/deck/import/export_csv.h"
#include "services/deck/song/song.h"
#include "tests/import/importing.h"
#include "tests/one_line.h"

namespace yearworm::deck {
namespace {

constexpr absl::string_view kId = "0123456789abcdefghijkl";
constexpr absl::string_view kTrack = "https://open.spotify.com/track/0123456789abcdefghijkl";

ImportedPlaylist WithLink(absl::string_view link) {
  return Import(absl::StrCat("title,artist,year,link\nWaterloo,ABBA,1974,", link));
}

v1::Song NewSong(const std::string& title, const std::string& artist = "Ann", int year = 1980) {
  v1::Song song;
  song.set_title(title);
  song.set_artist(artist);
  song.set_year(year);
  return song;
}

TEST(Links, EveryFormOfASpotifyTrackGivesOnePayload) {
  for (const char* start : {"https://open.spotify.com/intl-fr/track/", "open.spotify.com/track/",
                            "http://open.spotify.com/embed/track/", "spotify:track:"}) {
    EXPECT_EQ(WithLink(absl::StrCat(start, kId, "?si=abc")).songs.at(0).qr_payload(), kTrack);
  }
  EXPECT_EQ(WithLink(kId).songs.at(0).qr_payload(), kTrack);
}

TEST(Links, OneTrackWithOneTitleIsOneCardAndWithTwoTitlesBothAreHeldBack) {
  const auto rows = [](absl::string_view first, absl::string_view link) {
    return Import(absl::StrCat("title,artist,year,link\n", first, ",1984,", link,
                               "\nNight Ferry,Mira Holt,1984,", link));
  };
  for (const char* first : {"Night Ferry (Take Me Home),Mira Holt", "Night Ferry,M!ra"}) {
    const ImportedPlaylist playlist = rows(first, kTrack);
    EXPECT_EQ(playlist.songs.size(), 1);
    EXPECT_THAT(playlist.report.doubtful_years(), IsEmpty());
  }
  EXPECT_THAT(Reasons(rows("Night Ferry Two,Otto Brand", kTrack).report.doubtful_years()),
              ElementsAre(HasSubstr("same link as \"Night Ferry\" by \"Mira Holt\","),
                          HasSubstr("same link as \"Night Ferry Two\" by \"Otto Brand\",")));
  const ImportedPlaylist of_a_page = rows("Slow River,Otto Brand", "https://example.com/list");
  EXPECT_THAT(of_a_page.report.doubtful_years(), IsEmpty());
  EXPECT_THAT(Warnings(of_a_page), ElementsAre(HasSubstr("same link")));
}

TEST(Links, TheKeysOfAJsonObjectAreLinksIfTheyAreIds) {
  for (const std::string& key :
       {std::string(kId), absl::StrCat("spotify:track:", kId), std::string("first")}) {
    const std::string file =
        absl::StrCat("{\"", key, R"(": {"title": "A", "artist": "B", "year": 1984}})");
    EXPECT_EQ(Import(file).songs.at(0).qr_payload() == kTrack, key != "first") << key;
  }
}

TEST(Rows, OneThatIsAllInItsFirstCellIsSplit) {
  EXPECT_THAT(Cards("artist,title,year\nMira Holt,Night Ferry,1984\n\"Otto Brand,\"\"Slow, Slow "
                    "River\"\",2003\",,\n"
                    "\"Owls, Larks, Wrens\",Dawn,1999\n"),
              ElementsAre("Night Ferry/Mira Holt/1984", "Slow, Slow River/Otto Brand/2003",
                          "Dawn/Owls, Larks, Wrens/1999"));
}

TEST(Rows, ArtistsLoseTheirQuotesAndAListOfPeopleHasAMainArtist) {
  std::vector<std::string> artists;
  for (const v1::Song& song :
       Import("title\tartist\tyear\nA\t'Mira Holt'\t1984\nB\t'Otto Brand', 'Lena Fisk'\t1985\n"
              "C\t'Til Dawn\t1986\nD\tMira Holt, Otto Brand & Lena Fisk\t1987\n"
              "E\tOwl, Lark & Wren\t1988\n")
           .songs) {
    artists.push_back(song.main_artist() + "/" + song.artist());
  }
  EXPECT_THAT(artists,
              ElementsAre("Mira Holt/Mira Holt", "Otto Brand/Otto Brand, Lena Fisk",
                          "'Til Dawn/'Til Dawn", "Mira Holt/Mira Holt, Otto Brand & Lena Fisk",
                          "Owl, Lark & Wren/Owl, Lark & Wren"));
}

TEST(Rows, OneCreditInTwoSpellingsIsOneSong) {
  EXPECT_THAT(Cards("title\tartist\tyear\nA\tTin Owls: Mira Holt, Otto Brand & Lena\t1984\n"
                    "A\tTin Owls, Mira Holt, Otto Brand & Lena\t1985\n"),
              ElementsAre(HasSubstr("1984")));
}

TEST(Rows, AnXspfPlaylistIsNamedAndM3uIsOffered) {
  EXPECT_THAT(RefusalOf(R"(<?xml version="1.0"?><playlist xmlns="http://xspf.org/ns/0/"/>)"),
              AllOf(HasSubstr("XSPF"), HasSubstr("Save it as M3U")));
}

TEST(Links, ASongIsKeptWithoutABadOneAndTheReportNamesTheRowAndTheForm) {
  for (const std::string& link :
       {std::string{kId.substr(1)}, absl::StrCat("spotify:track:", kId.substr(1)),
        absl::StrCat("https://open.spotify.com/album/", kId),
        absl::StrCat("spotify:playlist:", kId), std::string("https://spotify.link/abc"),
        std::string("https://open.spotify.com/s/abc"), std::string("javascript:alert(1)"),
        std::string("file:///etc/passwd")}) {
    const ImportedPlaylist playlist = WithLink(link);
    EXPECT_THAT(playlist.songs.at(0).links(), IsEmpty()) << link;
    EXPECT_THAT(Warnings(playlist),
                ElementsAre(AllOf(StartsWith("2: "), HasSubstr("open.spotify.com/track/ID"))));
  }
}

TEST(Links, SpotifyGoesBeforeAnotherLinkAndThatBeforeASearch) {
  EXPECT_EQ(WithLink(absl::StrCat("https://youtu.be/x|", kId)).songs.at(0).qr_payload(), kTrack);
  EXPECT_FALSE(WithLink("https://youtu.be/x").songs.at(0).qr_payload_is_search());
  const v1::Song song = *NormalizeSong(NewSong("A/B? - 2011 Remaster", "Zoë feat. Bo"));
  EXPECT_EQ(song.qr_payload(), "https://open.spotify.com/search/A%2FB%3F%20Zo%C3%AB");
  EXPECT_TRUE(song.qr_payload_is_search());
}

TEST(Links, AnAppleMusicLinkDoesNotSpellTheTitleOut) {
  EXPECT_EQ(WithLink("https://music.apple.com/us/album/waterloo/12?i=34").songs.at(0).qr_payload(),
            "https://music.apple.com/us/album/12?i=34");
}

TEST(Cards, TenSongsWithoutLinksAreTen) {
  std::string file = "title,artist,year,link\n";
  for (int i = 0; i < 10; ++i) absl::StrAppend(&file, "Song ", i, ",Ann,1980,\n");
  const ImportedPlaylist playlist = Import(file);
  EXPECT_EQ(playlist.songs.size(), 10);
  EXPECT_THAT(Warnings(playlist), IsEmpty());
}

TEST(Cards, AnOriginalItsRemasterAndACompilationTrackAreOneWithTheOldestYear) {
  const ImportedPlaylist playlist = Import(absl::StrCat(
      "title,artist,album,year,link\nHeroes - 2017 Remaster,David Bowie,Heroes,2017,", kId,
      "\nHeroes,David Bowie,Heroes,1977,\nHEROES,david bowie,Best of "
      "Bowie,2002,\nHeroes,Alesso,,2014,"));
  ASSERT_EQ(playlist.songs.size(), 2);
  EXPECT_EQ(playlist.songs[0].title(), "Heroes");
  EXPECT_EQ(playlist.songs[0].year(), 1977);
  EXPECT_EQ(playlist.songs[0].qr_payload(), kTrack);
  ASSERT_EQ(playlist.report.duplicates(), 2);
  EXPECT_EQ(playlist.report.duplicate_rows(1).row(), 4);
  EXPECT_EQ(playlist.report.duplicate_rows(1).first_row(), 2);
  EXPECT_THAT(playlist.report.doubtful_years(), IsEmpty());
}

TEST(Report, AYearFromACompilationOrARemasterIsDoubtful) {
  const ImportedPlaylist playlist = Import(
      "title,artist,album,year\nA,Ann,Greatest Hits,2018\nB - 2011 Remaster,Bo,B,2011\n"
      "C - 2011 Remaster,Cy,C,1991\nD,Di,D (Remastered),2009\nE (Live),Ed,,1999\nF,Flo,,2999\n"
      "Greatest Love,Gil,Greatest Love,1985\nH (The Way I Live),Hal,Whitsun,1967\n");
  EXPECT_THAT(Reasons(playlist.report.doubtful_years()),
              ElementsAre(StartsWith("2: It is from a compilation"),
                          StartsWith("3: It is a remaster"), StartsWith("5: It is from a reissue"),
                          StartsWith("6: It is a live"), "7: The year is in the future."));
}

TEST(Report, APlaylistThatHoldsOnlySomeOfItsStatedTracksIsWarnedOf) {
  std::vector<std::string> items;
  items.reserve(100);
  for (int i = 0; i < 100; ++i) {
    items.push_back(absl::StrCat(R"({"track": {"name": "Song )", i,
                                 R"(", "artists": [{"name": "Ann"}], "year": )", 1900 + i, "}}"));
  }
  EXPECT_THAT(Warnings(Import(R"({"total": 318, "items": [)" + absl::StrJoin(items, ",") + "]}")),
              ElementsAre(HasSubstr("only 100 of the playlist's 318 tracks")));
  EXPECT_THAT(Warnings(Import("Road trip (318 tracks)\ntitle,artist,year\nA,Ann,1980\n")),
              ElementsAre(HasSubstr("only 1 of the playlist's 318 tracks")));
}

TEST(Report, EachSkippedRowHasItsNumberAndReasonAndTheRestCountByDecade) {
  const v1::ImportReport report =
      Import("title,artist,year\nA,Ann,1979\n\n,Bo,1980\nC\nD,Di,\nE,Ed,soon\ntitle,artist,year\n" +
             Repeated("é", 201) + ",Flo,1980\nG,Gil,1970\nH,Hal,2001\n")
          .report;
  EXPECT_THAT(Reasons(report.skipped()),
              ElementsAre("4: The song has no title.", "5: The song has no artist.",
                          "6: The song has no year.", "7: \"soon\" is not a year.",
                          "8: The row repeats the header.", HasSubstr("longer than 200")));
  ASSERT_EQ(report.decades_size(), 2);
  EXPECT_EQ(OneLine(report.decades(0)), "decade: 1970 songs: 2");
  EXPECT_EQ(OneLine(report.decades(1)), "decade: 2000 songs: 1");
}

TEST(Report, UndatedSongsAreHandedBackAndComeInWithTheYearsFound) {
  constexpr absl::string_view kFile = "title,artist\nWaterloo,ABBA\nUnheard,Nobody\n";
  const v1::ImportReport report = Import(kFile, "list_undated: true").report;
  ASSERT_EQ(report.undated_size(), 2);
  EXPECT_EQ(report.undated(0).row(), 2);
  EXPECT_EQ(report.undated(0).song().main_artist(), "ABBA");

  const ImportedPlaylist playlist = Import(
      kFile, "found_years {row: 2 year: 1974 preview_source: 'deezer:7'} found_years {row: 3}");
  EXPECT_EQ(playlist.songs.at(0).year(), 1974);
  EXPECT_EQ(playlist.songs.at(0).preview_source(), "deezer:7");
  EXPECT_THAT(Reasons(playlist.report.skipped()), ElementsAre(HasSubstr("look-up found none")));
}

TEST(Song, ItsTextIsTidiedAndWhatCannotBeIsRefused) {
  EXPECT_EQ(NormalizeSong(NewSong(" e\u0301\t\x1B\u200B \u00A0x\xFF"))->title(), "é x\uFFFD");
  EXPECT_THAT(Cards("title,artist,year\n\x1B[1mA\x1B[0m,Ann &amp; Bo,1980"),
              ElementsAre("A/Ann & Bo/1980"));
  v1::Song bad_source = NewSong("A");
  bad_source.set_preview_source("deezer:../x");
  for (const v1::Song& song : {NewSong(" "), NewSong("A", ""), NewSong("A", "Ann", 999),
                               NewSong(std::string(201, 'a')), bad_source}) {
    EXPECT_EQ(ReasonOf(NormalizeSong(song).status()), "BAD_SONG");
  }
}

TEST(Export, NoCellRunsAsAFormula) {
  v1::Song song = NewSong("=1+1", "@Ann");
  song.add_other_titles("+1");
  song.add_tags("-x");
  EXPECT_EQ(ExportCsvLine(*NormalizeSong(song)), "'=1+1,'@Ann,1980,'@Ann,'+1,,'-x,,,,,,,,\n");
}

TEST(Export, OneWithoutTheLastThreeColumnsIsStillReadAsItIs) {
  EXPECT_THAT(
      Cards("title,artist,year,main_artist,other_titles,other_artists,tags,links,preview_source\n"
            "A &amp; B,\"Owls, The\",1980,Owls,,,,,\n"),
      ElementsAre("A &amp; B/Owls, The/1980"));
}

TEST(Export, ImportsAgainUnchangedWhateverTheText) {
  const std::vector<std::string> pieces =
      absl::StrSplit("=_'_\"_,_;_|_\\_ _-_Ã©_&amp;_é_봄_title_Podcast_['_']_ feat. _1999", '_');
  std::mt19937 random(5);
  const auto text = [&] {
    std::string made;
    for (int i = 0; i < 4; ++i) made += pieces[random() % pieces.size()];
    return made;
  };
  std::vector<v1::Song> songs;
  std::set<std::string> keys;
  std::string file = ExportCsvHeader();
  for (int i = 0; i < 500; ++i) {
    v1::Song song = NewSong(absl::StrCat(text(), " no ", i), text() + "x", 1000 + 4 * i);
    song.add_other_titles(text());
    song.add_other_artists(text());
    song.add_tags(text());
    song.add_tags(text());
    if (i % 2 == 0) song.add_links("https://example.org/" + text());
    if (i % 3 == 0) song.set_preview_source("itunes:1");
    if (i % 5 == 0) song.set_isrc("AA0008400001");
    if (i % 7 == 0) song.set_disambiguation(text());
    song.set_explicit_lyrics(i % 4 == 0);
    v1::Song normal = *NormalizeSong(song);
    if (!keys.insert(DuplicateKey(normal)).second) continue;
    file += ExportCsvLine(songs.emplace_back(std::move(normal)));
  }
  const ImportedPlaylist again = Import(file);
  ASSERT_EQ(again.songs.size(), songs.size());
  for (size_t i = 0; i < songs.size(); ++i) {
    ASSERT_EQ(again.songs[i].Utf8DebugString(), songs[i].Utf8DebugString());
  }
}

}  // namespace
}  // namespace yearworm::deck
