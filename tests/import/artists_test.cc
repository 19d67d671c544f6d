// Which artist of a credit is the main one.
#include "services/common/text/artist_lists.h"
#include "tests/import/importing.h"

namespace yearworm::deck {
namespace {

std::vector<std::string> MainArtists(absl::string_view file) {
  std::vector<std::string> names;
  for (const v1::Song& song : Import(file).songs) names.push_back(song.main_artist());
  return names;
}

TEST(ArtistLists, GiveTheirFirstName) {
  for (const auto& [first, rest] : std::vector<std::pair<std::string, std::string>>{
           {"Queen", ", David Bowie"},
           {"Maroon 5", ",50 Cent"},
           {"Lena Marsh", ",\u00A0The Tin Owls"},
           {"Zerb", ", The Knocks"},
           {"Mira Holt", ", Otto & Lena"},
           {"Mira", ", Otto Brand & Lena Marsh"},
           {"Mira & Otto", ", Lena & Jo"},
           {"Mira", ", Otto, Lena"},
           {"Tyler, The Creator", ", Kali Uchis"},
           {"Earth, Wind & Fire", ", The Emotions"},
           {"Grover Washington, Jr.", ", Bill Withers"},
           {"Owls (Mira, Otto)", ", Lena Marsh"}}) {
    EXPECT_EQ(FirstListedArtist(first + rest), first);
  }
}

TEST(ArtistLists, LeaveWholeWhatIsShapedLikeOneName) {
  for (const char* name :
       {"Earth, Wind & Fire", "Crosby, Stills, Nash & Young", "Peter, Paul and Mary",
        "Peter, Paul, and Mary", "Dave Dee, Dozy, Beaky, Mick & Tich",
        "Hamilton, Joe Frank & Reynolds", "The Good, the Bad & the Queen",
        "Fear, and Loathing in Las Vegas", "Tyler, The Creator", "Lipps, Inc.",
        "Harry Connick, Jr.", "10,000 Maniacs", "Beatles, The",
        "Earth, Wind & Fire with The Emotions", ", Ann", ",", ""}) {
    EXPECT_EQ(FirstListedArtist(name), name);
  }
}

TEST(Artists, BareCommasPartAnExportsListsButNotItsBands) {
  EXPECT_THAT(MainArtists(
                  R"(Track ID,Track Name,Album Name,Artist Name(s),Release Date,Danceability
aaaaaaaaaaaaaaaaaaaaaa,Paper Lanterns,Lanterns,"Mira Holt,Otto Brand",1992-01-01,0.6
bbbbbbbbbbbbbbbbbbbbbb,Night Ferry,Lanterns,"Mira Holt,Lena Marsh,The Tin Owls",1999-01-01,0.6
cccccccccccccccccccccc,Slow River,Lanterns,"10,000 Lamps",2004,0.6
dddddddddddddddddddddd,Glass Garden,Lanterns,"Salt, Smoke & Rain",2008,0.6
eeeeeeeeeeeeeeeeeeeeee,Low Tide,Lanterns,"Old Town, New Road,Mira Holt",2009,0.6
)"),
              ElementsAre("Mira Holt", "Mira Holt", "10,000 Lamps", "Salt, Smoke & Rain",
                          "Old Town, New Road"));
}

TEST(Artists, WhereAnExportPartsBySemicolonsEveryCommaIsInAName) {
  EXPECT_THAT(MainArtists("Title,Artist Name(s),Year\nA,\"Old Town, New Road;Mira Holt\",2017\n"
                          "B,\"Old Town, New Road\",2018\nC,\"here,there\",2019\n"),
              ElementsAre("Old Town, New Road", "Old Town, New Road", "here,there"));
}

TEST(Artists, EscapedCommasAndTheNumberOfUrisSettleWhatAShapeCannot) {
  EXPECT_THAT(
      MainArtists(R"(Title,Artist URI(s),Artist Name(s),Year
A,spotify:artist:a,"Old Town, New Road",1978
B,"spotify:artist:a, spotify:artist:b","Old Town\, New Road, Mira Holt",1979
C,"spotify:artist:a, spotify:artist:b","Mira, Otto & Lena",1980
D,"spotify:artist:a, spotify:artist:b","Salt, Smoke & Rain, Mira Holt",1981
)"),
      ElementsAre("Old Town, New Road", "Old Town, New Road", "Mira", "Salt, Smoke & Rain"));
}

TEST(Artists, JsonAndFilesWithLinksAreAProgramsLists) {
  EXPECT_THAT(MainArtists(R"({"songs": [
    {"title": "Paper Lanterns", "artist": "Mira Holt, Otto Brand", "year": 1999},
    {"title": "Night Ferry", "artist": "Lena Marsh,\u00a0The Tin Owls", "year": 2003},
    {"title": "Slow River", "artist": "Otto Brand;Mira Holt", "year": 2004},
    {"title": "September", "artist": "Earth, Wind & Fire", "year": 1978}]})"),
              ElementsAre("Mira Holt", "Lena Marsh", "Otto Brand", "Earth, Wind & Fire"));
  EXPECT_THAT(
      MainArtists("title,artist,year,url\nA,\"Queen, David Bowie\",1981,https://youtu.be/x"),
      ElementsAre("Queen"));
  EXPECT_THAT(MainArtists("name,artists,year\nA,\"['Queen', 'David Bowie']\",1981"),
              ElementsAre("Queen"));
}

TEST(Artists, InAListMadeByHandOnlyGuestsAreLeftOut) {
  EXPECT_THAT(MainArtists("Title,Artist,Year\nA,Dr. Dre ft. Snoop Dogg,1999\n"
                          "B,\"Old Town, New Road\",2017\n"),
              ElementsAre("Dr. Dre", "Old Town, New Road"));
}

TEST(Artists, NumberedColumnsAreOneList) {
  constexpr absl::string_view kFile =
      "Video ID,Song Title,Album Title,Artist Name 1,Artist Name 2\n"
      "abcdefghijk,Paper Lanterns,Lanterns,Mira Holt,\n"
      "bbcdefghijk,Night Ferry,Ferry,Otto Brand,Lena Marsh\n";
  EXPECT_THAT(RefusalOf(kFile), AllOf(StartsWith("NO_YEARS"), HasSubstr("--look-up")));
  const v1::Song song = Import(kFile, "found_years {row: 3 year: 1997}").songs.at(0);
  EXPECT_EQ(song.artist(), "Otto Brand, Lena Marsh");
  EXPECT_EQ(song.main_artist(), "Otto Brand");
}

TEST(Artists, AChannelsNameAndASortingNameBecomeThePlainName) {
  EXPECT_THAT(Cards("title,artist,year\nPaper Lanterns,Mira Holt - Topic,1990\n"
                    "Paper Lanterns,Mira Holt,1989\nNight Ferry,\"Tin Owls, The\",1979\n"
                    "Nachtfähre,\"Blecheulen, Die\",1980\n"),
              ElementsAre("Paper Lanterns/Mira Holt/1989", "Night Ferry/The Tin Owls/1979",
                          "Nachtfähre/Die Blecheulen/1980"));
}

TEST(Artists, AListTooLongForACardLosesItsEndButNotItsSong) {
  const ImportedPlaylist playlist =
      Import("Title,Artist Name(s),Year\nA," + Repeated("Some Singer;", 30) + ",1985");
  EXPECT_THAT(Warnings(playlist),
              ElementsAre(StartsWith("2: Only the first 15 of the 30 artists")));
}

}  // namespace
}  // namespace yearworm::deck
