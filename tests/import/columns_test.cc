// Finding the columns, and reading the years in them.
#include "services/deck/import/years.h"
#include "tests/import/importing.h"

namespace yearworm::deck {
namespace {

auto IsWaterloo() { return ElementsAre("Waterloo/ABBA/1974"); }

TEST(Headings, AreKnownInAnyCaseAndManyLanguages) {
  for (const char* header : {"TITLE;ARTIST;YEAR",
                             "track_name;artistName;release-date",
                             "Song;Band;Year Released",
                             "Titel;Interpret;Erscheinungsjahr",
                             "Titre;Artiste;Année de sortie",
                             "Canción;Artista;Año",
                             "Titolo;Interprete;Anno",
                             "Título;Artista;Data de lançamento",
                             "Nummer;Artiest;Jaar",
                             "Låt;Artist;År",
                             "Tytuł;Wykonawca;Rok wydania",
                             "Kappale;Esittäjä;Vuosi",
                             "Название;Исполнитель;Год",
                             "Τίτλος;Καλλιτέχνης;Έτος",
                             "Şarkı;Sanatçı;Yıl",
                             "歌名;歌手;年份",
                             "곡명;가수;발매일",
                             "title;all_artists;release_date",
                             "Full title;Lead artist;Year",
                             "Title *;Artist / Band;Year (original)"}) {
    EXPECT_THAT(Cards(absl::StrCat(header, "\nWaterloo;ABBA;1974\n")), IsWaterloo()) << header;
  }
}

TEST(Headings, TheLayoutsOfPlayersAndConvertersAreKnown) {
  for (const char* file : {
           "Name\tArtist\tComposer\tAlbum\tTrack Number\tYear\tDate Modified\tDate Added\r"
           "Waterloo\tABBA\tBenny\tWaterloo\t1\t1974\t02/03/2019, 10:11\t02/03/2018, 10:12\r",
           "Track name,Artist name,Album,Playlist "
           "name,Type,Year\nWaterloo,ABBA,X,Mine,Playlist,1974",
           "title;artist;album;isrc;addedDate;releaseDate\nWaterloo;ABBA;X;SE1;1600000000;1974-03-"
           "04",
           "Track,Name,Album Artist,Artist,Year\n1,Waterloo,Various,ABBA,1974",
           "track_name,artist(s)_name,released_month,released_year\nWaterloo,ABBA,11,1974",
       }) {
    EXPECT_THAT(Cards(file), IsWaterloo()) << file;
  }
}

TEST(Headings, ExportifyIsKnownInAnyLanguageByItsColumns) {
  EXPECT_THAT(Cards("一,二,三,四,五,六,七,八,九,十\nspotify:track:0123456789abcdefghijkl,Waterloo,"
                    "spotify:artist:a,ABBA,spotify:album:b,Waterloo,spotify:artist:a,ABBA,"
                    "1974-00-00,2020-01-02T03:04:05Z\n"),
              IsWaterloo());
}

TEST(Headings, UnknownOnesAreListedAndCanBeChosen) {
  constexpr absl::string_view kFile = "What,Who,When\nWaterloo,ABBA,1974\n";
  EXPECT_THAT(RefusalOf(kFile), AllOf(StartsWith("COLUMN_NOT_FOUND"), HasSubstr("--title-column"),
                                      HasSubstr(R"("What", "Who", "When")")));
  EXPECT_THAT(Cards(kFile, "title_column: 'what' artist_column: 'WHO' year_column: '3'"),
              IsWaterloo());
  EXPECT_THAT(RefusalOf(kFile, "title_column: 'Name'"), HasSubstr("no column \"Name\""));
  EXPECT_THAT(RefusalOf("Title,Title,Artist,Year\nA,B,C,1974"), StartsWith("AMBIGUOUS_COLUMN"));
}

TEST(NoHeader, AsksWhichColumnIsWhichAndLosesNoRow) {
  constexpr absl::string_view kFile = "Golden Years,Bowie,1975\nName,The Band,1970\n";
  EXPECT_THAT(RefusalOf(kFile),
              AllOf(StartsWith("AMBIGUOUS_COLUMN"), HasSubstr("--artist-column")));
  EXPECT_THAT(Cards(kFile, "title_column: '1' artist_column: '2'"),
              ElementsAre("Golden Years/Bowie/1975", "Name/The Band/1970"));
}

TEST(NoHeader, TheColumnThatRepeatsIsTakenForTheArtistWithAWarning) {
  std::string file;
  for (int i = 0; i < 40; ++i)
    absl::StrAppend(&file, "Band ", i / 2, ",Song ", i, ",", 1960 + i, "\n");
  EXPECT_THAT(Cards(file), Contains("Song 0/Band 0/1960"));
  EXPECT_THAT(Warnings(Import(file)), ElementsAre(HasSubstr("no header")));
}

TEST(YearColumn, AnExportWithoutOneNamesTheLookUpOption) {
  for (const char* heading : {"Added At", "Date Added", "Hinzugefügt am", "Last Played", "Date"}) {
    EXPECT_THAT(RefusalOf(absl::StrCat("Title,Artist,", heading, "\nA,B,2020-08-03T15:31:28Z\n")),
                AllOf(StartsWith("NO_YEARS"), HasSubstr("--look-up")))
        << heading;
  }
}

TEST(YearColumn, TwoThatCouldEachBeItAreBothNamedWithTheOption) {
  constexpr absl::string_view kFile = "title,artist,release,year\nWaterloo,ABBA,1974,1999\n";
  EXPECT_THAT(RefusalOf(kFile), AllOf(StartsWith("AMBIGUOUS_COLUMN"), HasSubstr("--year-column"),
                                      HasSubstr(R"("release" and "year")")));
  EXPECT_THAT(Cards(kFile, "year_column: 'release'"), IsWaterloo());
}

TEST(YearColumn, ADateWithATimeOfDayDoesNotRivalIt) {
  EXPECT_THAT(Cards("datum;positie;Titel;Artiest;jaartal\n31-12-2025 00:00;1;Waterloo;ABBA;1974\n"),
              IsWaterloo());
}

TEST(YearColumn, TwoThatAgreeFillEachOthersGaps) {
  EXPECT_THAT(Cards("title,artist,year,release date\nA,Ann,1974,1974-03-04\nB,Bo,,1980-01-02\n"),
              ElementsAre("A/Ann/1974", "B/Bo/1980"));
}

TEST(YearColumn, AChartsYearIsNeverTakenSilently) {
  EXPECT_THAT(RefusalOf("title,artist,chart year\nWaterloo,ABBA,1999\n"),
              AllOf(StartsWith("NO_YEARS"), HasSubstr("\"chart year\"")));
  constexpr absl::string_view kBoth = "title,artist,chart year,year\nWaterloo,ABBA,1999,1974\n";
  EXPECT_THAT(Cards(kBoth), IsWaterloo());
  EXPECT_THAT(Warnings(Import(kBoth)), ElementsAre(HasSubstr("not from \"chart year\"")));

  std::string charts = "title,artist,year\n";
  for (int year = 1999; year < 2005; ++year) absl::StrAppend(&charts, "Waterloo,ABBA,", year, "\n");
  EXPECT_THAT(Warnings(Import(charts)), ElementsAre(HasSubstr("those of a chart")));
}

TEST(Years, AreFoundInAnyUsualSpellingOfADate) {
  for (const char* date :
       {"1975", "1975.0", "1,975", "1 975", "1975-10-31", "1975-00-00", "1975/10", "31.10.1975",
        "10/31/1975 11:21 PM", "Oct 31, 1975", "31 octobre 1975", "1975年10月31日", "19751031",
        "1975-10-31T20:15:00.1234+1000", "Fri Oct 31 00:00:00 +1100 1975", "c. 1975", "(1975)",
        "183945600000"}) {
    EXPECT_EQ(ReadYear(date, 2026).year, 1975) << date;
    EXPECT_EQ(ReadYear(date, 2026).doubt, nullptr) << date;
  }
  for (const char* date : {"10/31/75", "31-Oct-75", "75-10-31", "Oct-75", "'75", "2011 (1975)"}) {
    EXPECT_EQ(ReadYear(date, 2026).year, 1975) << date;
    EXPECT_NE(ReadYear(date, 2026).doubt, nullptr) << date;
  }
  for (const char* text : {"", "0", "0000", "0000-00-00", "1970s", "80s", "19755", "197", "-1975",
                           "31 Oct", "3:45", "9999", "unknown"}) {
    EXPECT_EQ(ReadYear(text, 2026).year, 0) << text;
  }
}

TEST(Years, CountsOfDaysAreDatesOnlyInAColumnOfThem) {
  EXPECT_THAT(Cards("title,artist,release date\nWaterloo,ABBA,27092\n"), IsWaterloo());
  EXPECT_THAT(
      Reasons(Import("title,artist,year\nA,B,1974\nC,D,1980\nE,F,19755\n").report.skipped()),
      ElementsAre("4: \"19755\" is not a year."));
}

}  // namespace
}  // namespace yearworm::deck
