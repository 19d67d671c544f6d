// The same songs come out of every way to save them, and a file past a limit is refused.
#include <unicode/unistr.h>

#include "absl/strings/str_replace.h"
#include "tests/import/importing.h"
#include "tests/import/workbooks.h"

namespace yearworm::deck {
namespace {

constexpr absl::string_view kClean =
    "title,artist,year\nDésenchantée,Mylène Farmer,1991\n\"Hey, Soul Sister\",Train,2009\n";

auto IsTheCleanDeck() {
  return ElementsAre("Désenchantée/Mylène Farmer/1991", "Hey, Soul Sister/Train/2009");
}

std::string Encoded(absl::string_view text, const char* encoding) {
  std::string bytes(4 * text.size(), '\0');
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(text);
  bytes.resize(characters.extract(0, characters.length(), bytes.data(), bytes.size(), encoding));
  return bytes;
}

TEST(Csv, EveryUsualEncodingGivesTheSameDeck) {
  const std::string marked = absl::StrCat("\uFEFF", kClean);
  for (const char* encoding : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
    EXPECT_THAT(Cards(Encoded(kClean, encoding)), IsTheCleanDeck()) << encoding;
    EXPECT_THAT(Cards(Encoded(marked, encoding)), IsTheCleanDeck()) << encoding;
  }
  EXPECT_THAT(Cards(Encoded(kClean, "windows-1252")), IsTheCleanDeck());
  for (const char* encoding : {"macintosh", "cp850"}) {
    EXPECT_THAT(Cards(Encoded(kClean, encoding), absl::StrCat("encoding: '", encoding, "'")),
                IsTheCleanDeck());
  }
  EXPECT_THAT(Cards(Encoded(marked, "UTF-32LE")), IsTheCleanDeck());
}

TEST(Csv, OtherCodePagesAreDetectedAndTheGuessIsShown) {
  EXPECT_THAT(Cards(Encoded("Tytuł;Wykonawca;Rok\nMałgośka;Maryla Rodowicz;1973\n", "cp1250")),
              ElementsAre("Małgośka/Maryla Rodowicz/1973"));
  const std::string russian = Encoded(
      "Название;Исполнитель;Год\nЗвезда по имени Солнце;Кино;1989\nТрава у дома;Земляне;1983\n",
      "cp1251");
  EXPECT_THAT(Cards(russian), Contains("Трава у дома/Земляне/1983"));
  EXPECT_THAT(Import(russian).report.read_as(), StartsWith("CSV, windows-1251 (guessed)"));
  EXPECT_THAT(Cards(Encoded("曲名,アーティスト,年\n紙の灯籠,ミラ,1984\n夜の船,オットー,1997\n",
                            "shift_jis")),
              ElementsAre("紙の灯籠/ミラ/1984", "夜の船/オットー/1997"));
  const std::string turkish = Encoded("title,artist,year\nŞımarık,Tarkan,1997\n", "cp1254");
  EXPECT_THAT(Warnings(Import(turkish)), ElementsAre(HasSubstr("--encoding")));
  EXPECT_THAT(Cards(turkish, "encoding: 'windows-1254'"), ElementsAre("Şımarık/Tarkan/1997"));
  EXPECT_THAT(RefusalOf(turkish, "encoding: 'klingon'"), StartsWith("BAD_IMPORT_OPTION"));
}

TEST(Csv, ARefusalOfHeadingsInTheWrongEncodingNamesTheOption) {
  const std::string file = Encoded("Τίτλος;Καλλιτέχνης;Έτος\nWaterloo;ABBA;1974\n", "cp737");
  for (const char* options : {"", "encoding: 'windows-1252'"}) {
    EXPECT_THAT(RefusalOf(file, options),
                AllOf(StartsWith("COLUMN_NOT_FOUND"), HasSubstr("--encoding")));
  }
  EXPECT_THAT(Cards(file, "encoding: 'cp737'"), ElementsAre("Waterloo/ABBA/1974"));
}

TEST(Csv, TextThatIsDoubleEncodedOnlyByChanceStaysAsItIs) {
  EXPECT_THAT(Cards("title,artist,year\nSpaß…,CAFÉ’S,1982\nSÃO PAULO,Ana,1990\n"),
              ElementsAre("Spaß…/CAFÉ’S/1982", "SÃO PAULO/Ana/1990"));
}

TEST(Csv, AnyUsualSeparatorLineEndOrDressingGivesTheSameDeck) {
  for (const char* separator : {";", "\t", "|", " ; "}) {
    for (const char* line_end : {"\n", "\r\n", "\r", "\r\r\n"}) {
      EXPECT_THAT(
          Cards(absl::StrReplaceAll(
              "title_artist_year$Désenchantée_Mylène Farmer_1991$Hey, Soul Sister_Train_2009",
              {{"_", separator}, {"$", line_end}})),
          IsTheCleanDeck());
    }
  }
  for (const char* above : {"sep=,\n", "My party, 2024\n\n,,\n", "[Untitled]\n", "```csv\n"}) {
    EXPECT_THAT(Cards(absl::StrCat(above, kClean, "\n,,\n")), IsTheCleanDeck()) << above;
  }
  EXPECT_THAT(Cards("\"title,artist,year\"\n\"Désenchantée,Mylène Farmer,1991\"\n"
                    "\"\"\"Hey, Soul Sister\"\",Train,2009\"\n"),
              IsTheCleanDeck());
}

TEST(Csv, AStrayQuoteSpoilsNoOtherRow) {
  EXPECT_THAT(Cards("Name\tArtist\tYear\n\"Heroes\" (Live)\tBowie\t1977\n\"Help\tBeatles\t1965\n"
                    "Relax 12\" Mix\tFrankie\t1983\n\"Two\nlines\"\tAnn\t1990\n"),
              ElementsAre("\"Heroes\" (Live)/Bowie/1977", "\"Help/Beatles/1965",
                          "Relax 12\" Mix/Frankie/1983", "Two lines/Ann/1990"));
}

TEST(Csv, AQuoteInsideQuotesMayBeDoubledEscapedOrBare) {
  EXPECT_THAT(Cards(R"(title,artist,year
"A, 12"" Mix",Ann,1980
"B, 12\" Mix",Ann,1981
"C, the "Real" One" ,"Ann\",1982
)"),
              ElementsAre("A, 12\" Mix/Ann/1980", "B, 12\" Mix/Ann/1981",
                          "C, the \"Real\" One/Ann\\/1982"));
}

TEST(Csv, ARowThatAnUnquotedSeparatorShiftedIsSkippedNotMisread) {
  const ImportedPlaylist playlist =
      Import("year,artist,title\n1974,ABBA,Waterloo\n2009,Train,Hey, Soul Sister\n");
  EXPECT_THAT(Reasons(playlist.report.skipped()), ElementsAre(StartsWith("3: The row has more")));
}

TEST(Csv, LinesWithDashesNeedTheirColumnsNamed) {
  constexpr absl::string_view kList = "ABBA - Waterloo (1974)\nQueen – Innuendo – 1991\n";
  EXPECT_THAT(RefusalOf(kList), HasSubstr("column 1 (\"ABBA\"), column 2 (\"Waterloo\")"));
  EXPECT_THAT(Cards(kList, "title_column: '2'"),
              ElementsAre("Waterloo/ABBA/1974", "Innuendo/Queen/1991"));
}

TEST(Json, EveryUsualShapeGivesTheSameDeck) {
  for (const char* shape :
       {"[A, B]", "{\"name\": \"Party\", \"songs\": [A, B]}", "A\nB\n", "{\"a\": A, \"b\": B}",
        "{\"items\": [{\"track\": A}, {\"item\": B}]}", "[{\"items\": [A]}, {\"items\": [B]}]",
        "{\"name\": \"X\", \"artist\": \"Y\", \"tracks\": {\"data\": [A, B]}}",
        "[{\"name\": \"X\", \"author\": \"Y\", \"entries\": [A, B]}]",
        "// mine\n[A, /* too */ B,]"}) {
    const std::string file = absl::StrReplaceAll(
        shape,
        {{"A", R"({"Title": "D\u00e9senchantée", "artist": "Mylène Farmer", "year": 1991.0})"},
         {"B", R"({"Title": "Hey, Soul Sister", "artist": {"name": "Train"}, "year": "2009"})"}});
    EXPECT_THAT(Cards(file), IsTheCleanDeck()) << shape;
  }
  EXPECT_THAT(
      Cards(R"({"title": ["A", "B"], "artist": ["Ann", "Bo"], "year": {"0": 1970, "1": 1980}})"),
      ElementsAre("A/Ann/1970", "B/Bo/1980"));
  EXPECT_THAT(Cards(R"([["song", "band", "year"], ["Waterloo", "ABBA", 1974]])"),
              ElementsAre("Waterloo/ABBA/1974"));
}

TEST(Json, ASpotifyReplyAccountsForRemovedTracksLocalFilesAndPodcasts) {
  const ImportedPlaylist playlist = Import(R"({"tracks": {"total": 4, "items": [
    {"added_at": "2020-01-02T03:04:05Z", "added_by": {"uri": "spotify:user:ann"}, "item": {
      "name": "Under Pressure", "type": "track", "track": true, "id": "0123456789abcdefghijkl",
      "artists": [{"name": "Queen"}, {"name": "David Bowie"}], "preview_url": "https://p.example/1",
      "album": {"name": "Hot Space", "release_date": "1982-05", "uri": "spotify:album:x"}}},
    {"added_at": null, "item": null},
    {"item": {"name": "Demo", "artists": [{"name": "Me"}], "uri": "spotify:local:Me::Demo:1",
              "album": {"release_date": null}}},
    {"item": {"name": "Episode 9", "type": "episode", "artists": [{"name": "A Show"}],
              "album": {"release_date": "2021"}}}]}})");
  ASSERT_EQ(playlist.songs.size(), 1);
  EXPECT_EQ(playlist.songs[0].artist(), "Queen, David Bowie");
  EXPECT_EQ(playlist.songs[0].main_artist(), "Queen");
  EXPECT_EQ(playlist.songs[0].year(), 1982);
  EXPECT_THAT(playlist.songs[0].links(),
              ElementsAre("https://open.spotify.com/track/0123456789abcdefghijkl"));
  EXPECT_THAT(Reasons(playlist.report.skipped()),
              ElementsAre(StartsWith("2: The entry is empty"), "3: The song has no year.",
                          StartsWith("4: It is a podcast")));
}

TEST(Json, AMistakeIsFoundByItsLine) {
  EXPECT_THAT(RefusalOf("[\n{\"title\": \"A\"\n\"artist\": \"B\"}]"), HasSubstr("wrong in line 3"));
  EXPECT_THAT(RefusalOf("[{\"title\": \"A\""), HasSubstr("ends early"));
  EXPECT_THAT(RefusalOf("{\"songs\": []}"), StartsWith("NO_SONGS"));
}

TEST(ItunesXml, GivesTheTracksButNotThePlaylistsOrPodcasts) {
  EXPECT_THAT(Cards(R"(<?xml version="1.0"?><!DOCTYPE plist><plist><dict><key>Tracks</key><dict>
    <key>1</key><dict><key>Name</key><string>Cecilia</string><key>Year</key><integer>1970</integer>
      <key>Artist</key><string>Simon &#38; Garfunkel</string></dict>
    <key>2</key><dict><key>Name</key><string>News</string><key>Year</key><integer>2020</integer>
      <key>Artist</key><string>Radio</string><key>Podcast</key><true/></dict></dict>
    <key>Playlists</key><array><dict><key>Name</key><string>Party</string></dict></array>
    </dict></plist>)"),
              ElementsAre("Cecilia/Simon & Garfunkel/1970"));
}

std::string Row(std::initializer_list<absl::string_view> cells) {
  std::string row = "<row>";
  for (const absl::string_view cell : cells) {
    row += cell[0] == '<' ? std::string{cell}
                          : absl::StrCat("<c t='inlineStr'><is><t>", cell, "</t></is></c>");
  }
  return row + "</row>";
}

std::string Header() { return Row({"Title", "Artist", "Released"}); }

TEST(Workbook, ReadsSharedAndInlineStringsNumbersFormulasAndDates) {
  ZipParts parts = WorkbookParts(
      {Header() + Row({"<c t='s'><v>0</v></c>", "Queen", "<c s='1'><v>27698</v></c>"}) +
       Row({"<c><v>1999</v></c>", "Prince", "<c><f>1980+2</f><v>1982</v></c>"}) +
       Row({"Waterloo", "ABBA", "<c s='1'><v>1974</v></c>"}) +
       "<row r='9'><c r='C9'><v>1</v></c></row>"});
  parts["xl/sharedStrings.xml"] =
      "<sst><si><r><t>Bohemian </t></r><r><t>Rhapsody</t></r><rPh><t>x</t></rPh></si></sst>";
  parts["xl/styles.xml"] = "<s><cellXfs><xf numFmtId='0'/><xf numFmtId='14'/></cellXfs></s>";
  EXPECT_THAT(Cards(Zip(parts)), ElementsAre("Bohemian Rhapsody/Queen/1975", "1999/Prince/1982",
                                             "Waterloo/ABBA/1974"));
  EXPECT_THAT(Reasons(Import(Zip(parts)).report.skipped()), ElementsAre(StartsWith("9: ")));

  absl::StrReplaceAll({{"<sheets>", "<workbookPr date1904='1'/><sheets>"}},
                      &parts["xl/workbook.xml"]);
  EXPECT_THAT(Cards(Zip(parts)), Contains("Bohemian Rhapsody/Queen/1979"));
}

TEST(Workbook, TheFirstSheetWithSongsIsReadAndTheOthersAreNamed) {
  const std::string file = Zip(WorkbookParts(
      {Row({"Notes"}), Header() + Row({"A", "Ann", "1970"}), Header() + Row({"B", "Bo", "1980"})}));
  EXPECT_THAT(Cards(file), ElementsAre("A/Ann/1970"));
  EXPECT_THAT(Warnings(Import(file)),
              ElementsAre(AllOf(HasSubstr("Sheet3"), HasSubstr("--sheet"))));
  EXPECT_THAT(Cards(file, "sheet: 'sheet3'"), ElementsAre("B/Bo/1980"));
  EXPECT_THAT(Cards(file, "sheet: '3'"), ElementsAre("B/Bo/1980"));
  EXPECT_THAT(RefusalOf(file, "sheet: 'Hits'"), HasSubstr("\"Sheet1\", \"Sheet2\", \"Sheet3\""));
  EXPECT_THAT(RefusalOf(file.substr(0, file.size() / 2)), HasSubstr("damaged"));
}

TEST(OtherFiles, AreRefusedWithWhatToBringInstead) {
  EXPECT_THAT(RefusalOf(""), StartsWith("NO_SONGS"));
  EXPECT_THAT(RefusalOf("title,artist,year\n"), StartsWith("NO_SONGS"));
  EXPECT_THAT(RefusalOf("https://open.spotify.com/playlist/0123456789abcdefghijkl\n"),
              AllOf(StartsWith("PLAYLIST_LINK"), HasSubstr("exportify")));
  EXPECT_THAT(RefusalOf("<!DOCTYPE html><html></html>"), HasSubstr("web page"));
  EXPECT_THAT(RefusalOf("- title: Paper Lanterns\n  artist: Mira Holt\n  year: 1984\n"),
              AllOf(StartsWith("UNREADABLE_FILE"), HasSubstr("YAML")));
  EXPECT_THAT(RefusalOf("\xD0\xCF\x11\xE0"), HasSubstr("xls"));
  EXPECT_THAT(RefusalOf(Zip({{"a.csv", "title"}})), HasSubstr("Unpack it"));
  EXPECT_THAT(RefusalOf(Repeated("\x89PNG\x01\x02\x03", 50)), HasSubstr("not text"));
}

TEST(Limits, AFilePastOneIsRefused) {
  const auto too_large = [](const char* what) {
    return AllOf(StartsWith("FILE_TOO_LARGE"), HasSubstr(what));
  };
  EXPECT_THAT(RefusalOf(std::string(kMaxImportBytes + 1, 'a')), too_large("64 MiB"));
  EXPECT_THAT(RefusalOf(Repeated("a,b\n", kMaxImportRows + 2)), too_large("rows"));
  EXPECT_THAT(RefusalOf(Repeated("a,", kMaxImportColumns + 1)), too_large("columns"));
  EXPECT_THAT(RefusalOf(std::string(100'000, '[')), too_large("deeper"));
  EXPECT_THAT(RefusalOf("{}\r\"\r" + std::string(100'000, '[')), too_large("deeper"));
  EXPECT_THAT(RefusalOf("[" + Repeated("{},", kMaxJsonValues)), too_large("values"));
  EXPECT_THAT(RefusalOf("<plist>" + Repeated("<dict>", 100)), too_large("deeper"));
}

TEST(Limits, AZipBombIsRefusedWhetherOrNotItTellsItsSize) {
  const std::string bomb = Zip(WorkbookParts({std::string(kMaxUnpackedBytes, ' ')}));
  EXPECT_THAT(RefusalOf(bomb), HasSubstr("unpacks to more than 128 MiB"));

  const uint32_t size = kMaxUnpackedBytes + WorkbookParts({""})["xl/s1.xml"].size();
  const absl::string_view size_bytes(reinterpret_cast<const char*>(&size), 4);
  EXPECT_THAT(RefusalOf(absl::StrReplaceAll(bomb, {{size_bytes, {"\x10\0\0\0", 4}}})),
              HasSubstr("damaged"));
}

TEST(Limits, AWorkbookCannotGrowThroughEntitiesOrSharedStrings) {
  ZipParts parts = WorkbookParts({Repeated("<row><c t='s'><v>0</v></c></row>", 200)});
  parts["xl/sharedStrings.xml"] = "<!DOCTYPE s [<!ENTITY a 'aaaa'>]><sst><si><t>&a;</t></si></sst>";
  EXPECT_THAT(RefusalOf(Zip(parts)), HasSubstr("entities"));
  parts["xl/sharedStrings.xml"] = "<sst><si><t>" + std::string(1 << 20, 'a') + "</t></si></sst>";
  EXPECT_THAT(RefusalOf(Zip(parts)), StartsWith("FILE_TOO_LARGE"));
}

}  // namespace
}  // namespace yearworm::deck
