// Rules N1 to N4 and N6: which guesses name a song.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/common/text/song_names.h"
#include "services/game/rules/name_match.h"

namespace yearworm::game::rules {
namespace {

using Guesses = std::vector<std::string>;

constexpr v1::Verdict kRight = v1::VERDICT_RIGHT;
constexpr v1::Verdict kNear = v1::VERDICT_NEAR_MISS;
constexpr v1::Verdict kWrong = v1::VERDICT_WRONG;

void ExpectTitle(const std::string& title, v1::Verdict verdict, const Guesses& guesses) {
  stored::Song song;
  song.set_title(title);
  song.set_artist("ABBA");
  for (const std::string& guess : guesses) {
    EXPECT_EQ(JudgeTitle(song, guess), verdict) << "'" << guess << "' for " << title;
  }
}

void ExpectArtist(const std::string& credit, v1::Verdict verdict, const Guesses& guesses,
                  const std::string& main_artist = "") {
  stored::Song song;
  song.set_artist(credit);
  song.set_main_artist(main_artist);
  for (const std::string& guess : guesses) {
    EXPECT_EQ(JudgeArtist(song, guess), verdict) << "'" << guess << "' for " << credit;
  }
}

TEST(Names, N1_CaseNeverMattersInAnyScript) {
  ExpectTitle("Désenchantée", kRight, {"DESENCHANTEE"});
  ExpectTitle("Ich will Spaß", kRight, {"ICH WILL SPASS", "ICH WILL SPAẞ"});
  ExpectTitle("Şımarık", kRight, {"simarik", "ŞIMARIK", "SİMARİK"});
  ExpectTitle("Группа крови", kRight, {"ГРУППА КРОВИ"});
  ExpectTitle("Ζορμπάς", kRight, {"ΖΟΡΜΠΑΣ"});
}

TEST(Names, N2_TheMainArtistOrTheFullCreditIsRightAndAGuestIsNot) {
  ExpectArtist(
      "Dr. Dre ft. Snoop Dogg", kRight,
      {"dr dre", "dr dre ft snoop dogg", "Dr. Dre feat. Snoop Dogg", "dr dre & snoop dogg"});
  ExpectArtist("Dr. Dre ft. Snoop Dogg", kWrong, {"snoop dogg", "dr dre ft. Madonna", "dre"});
  ExpectArtist("Gotye (feat. Kimbra)", kRight, {"gotye", "gotye featuring kimbra"});
  ExpectArtist("Lady Gaga;Bruno Mars", kRight, {"lady gaga", "lady gaga and bruno mars"});
  ExpectArtist("Queen, David Bowie", kRight, {"queen", "queen & david bowie"}, "Queen");
  ExpectArtist("Queen, David Bowie", kWrong, {"david bowie"}, "Queen");
}

TEST(Names, N2_ABandsNameIsNeverSplit) {
  ExpectArtist("Simon & Garfunkel", kWrong, {"simon", "garfunkel"});
  ExpectArtist("Earth, Wind & Fire", kWrong, {"earth", "earth wind"});
  ExpectArtist("Tyler, The Creator", kWrong, {"tyler"});
  ExpectArtist("Sleeping With Sirens", kWrong, {"sleeping"});
  ExpectArtist("Little Feat & Friends", kWrong, {"little"});
  ExpectArtist("(Hed) P.E.", kWrong, {"pe", "hed"});
}

TEST(Names, N3_AccentsPunctuationSpacingAndTheArticleDoNotMatter) {
  ExpectArtist("Simon & Garfunkel", kRight, {"simon and garfunkel", "simon+garfunkel"});
  ExpectArtist("Tones and I", kRight, {"tones & i"});
  ExpectArtist("The Beatles", kRight, {"beatles", "thebeatles", " The\u00A0Beatles "});
  ExpectArtist("Eagles", kRight, {"the eagles", "Ｅａｇｌｅｓ"});
  ExpectArtist("Them", kWrong, {"m"});
  ExpectArtist("BLØF", kRight, {"blof"});
  ExpectArtist("AC/DC", kRight, {"acdc", "ac dc"});
  ExpectArtist("MÃ¶tley CrÃ¼e", kRight, {"motley crue"});
  ExpectTitle("Don’t Stop Believin´", kRight, {"dont stop believin", "Donʼt stop believin'"});
  ExpectTitle("Małgośka Đêm Æther", kRight, {"malgoska dem aether"});
  ExpectTitle("봄날", kRight, {"봄날", "\u1107\u1169\u11B7\u1102\u1161\u11AF"});
}

TEST(Names, N3_ASymbolMayStandForALetter) {
  ExpectArtist("P!nk", kRight, {"pink", "p!nk", "pnk"});
  ExpectArtist("Ke$ha", kRight, {"kesha"});
  ExpectArtist("Wham!", kRight, {"wham"});
  ExpectTitle("Stop!Stop!Stop!", kRight, {"stop stop stop"});
  ExpectTitle("Hot as H**l", kRight, {"hot as hell", "hot as h**l"});
  ExpectTitle("D*mn", kRight, {"damn"});
  ExpectTitle("D*mn", kWrong, {"dxmn"});
}

TEST(Names, N3_ANameOfSymbolsOrStopWordsStillHasToBeTyped) {
  ExpectArtist("The The", kRight, {"the the"});
  ExpectArtist("!!!", kRight, {"!!!", "! ! !"});
  ExpectArtist("!!!", kWrong, {"???", "!", "the"});
  ExpectArtist("!!!", v1::VERDICT_UNSPECIFIED, {"", " "});
  ExpectTitle("봄날", kWrong, {"!!!", "아로하"});
  ExpectTitle("봄날", v1::VERDICT_UNSPECIFIED, {""});
}

TEST(Names, N3_AMarkThatMakesAnotherSyllableIsNoAccent) {
  ExpectTitle("かぎ", kWrong, {"かき"});
  ExpectTitle("दिल", kWrong, {"दाल"});
}

TEST(Names, N4_ATitleIsRightWithOrWithoutItsSuffix) {
  ExpectTitle("Heroes - 2017 Remaster", kRight,
              {"heroes", "heroes 2017 remaster", "Heroes (Live)"});
  ExpectTitle("Heroes - 2017 Remaster", kWrong, {"2017 remaster", "- 2017 Remaster"});
  ExpectTitle("Umbrella (feat. JAY-Z) [Radio Edit]", kRight, {"umbrella", "umbrella feat. jay-z"});
  ExpectTitle("Umbrella (feat. JAY-Z) [Radio Edit]", kWrong, {"jay-z", "radio edit"});
  ExpectTitle("River Deep - Mountain High", kWrong, {"river deep", "mountain high"});
}

TEST(Names, N4_ATitleIsRightWithOrWithoutAPartInBrackets) {
  ExpectTitle("(Don't Fear) The Reaper", kRight, {"dont fear the reaper", "the reaper"});
  ExpectTitle("(Don't Fear) The Reaper", kWrong, {"dont fear"});
  ExpectTitle("(Ooh) Baby (Come Back) - Mono", kRight, {"baby", "ooh baby", "baby come back mono"});
  ExpectTitle("(Nice Dream) - Remastered", kRight, {"nice dream"});
  ExpectTitle("(Nice Dream) - Remastered", kWrong, {"remastered", "-"});
  ExpectTitle("桜（さくら）", kRight, {"桜"});
}

TEST(Names, N4_ASongMayListOtherSpellings) {
  stored::Song song;
  song.set_title("봄날");
  song.add_other_titles("Spring Day (English title)");
  song.set_artist("BTS");
  song.add_other_artists("방탄소년단");
  EXPECT_EQ(JudgeTitle(song, "spring day"), kRight);
  EXPECT_EQ(JudgeArtist(song, "방탄소년단"), kRight);
}

TEST(Names, APartOfANameOrTheOtherFieldIsWrong) {
  ExpectTitle("Yesterday", kWrong, {"e", "yester", "yesterday once more"});
  ExpectTitle("Waterloo", kWrong, {"ABBA"});
}

TEST(Names, N6_ATypoIsANearMissButAnotherNumberOrShortWordIsNot) {
  ExpectTitle("Yesterday", kNear, {"yesterdya", "yesteday", "yesterrday"});
  ExpectTitle("Bohemian Rhapsody", kNear, {"bohemain rapsody"});
  ExpectTitle("Кукушка", kNear, {"кукушко"});
  ExpectTitle("1999", kWrong, {"1979", "9199"});
  ExpectTitle("Summer of '69", kWrong, {"summer of 68"});
  ExpectTitle("Help!", kWrong, {"hell"});
  ExpectTitle("Help!", kNear, {"hlep"});
  ExpectArtist("The Who", kWrong, {"the why"});
}

TEST(SongNames, OnlyASuffixThatTellsOfTheRecordingComesOff) {
  for (const std::string suffix :
       {" - Remastered 2011", " (Radio Edit)", " (feat. X) - Live at Leeds / 1970", " ft. X",
        " [Explicit]", " – Single Version", " (with X)", " - From \"A Film\"", " (From \"A Film\")",
        " (Live) - 2009", "\u00A0-\u00A0Mono", " (X Remix - Edit)", "（Live）"}) {
    EXPECT_EQ(WithoutVersionSuffix("Song (Part 2)" + suffix), "Song (Part 2)") << suffix;
  }
  for (const char* title :
       {"Live and Let Die", "(Remix)", "Home (From the Sea)", "Stuck (With You)",
        "Bond - Live and Let Die", "Open (bracket", "Summer (1969)", ""}) {
    EXPECT_EQ(WithoutVersionSuffix(title), title);
  }
}

TEST(SongNames, GuestsComeOffACreditAndBandsStayWhole) {
  for (const std::string guests : {" feat. B", " Ft B", " featuring B", " (feat. B)", ", feat. B",
                                   " [with B]", ";B", " feat.B & C"}) {
    EXPECT_EQ(WithoutGuests("Maroon 5" + guests), "Maroon 5") << guests;
  }
  EXPECT_EQ(WithoutGuests("Little Feat feat. B"), "Little Feat");
  for (const char* band : {"Little Feat", "50 Ft Wave", "Daft Punk", "Lil Nas X", "A, B & C", ""}) {
    EXPECT_EQ(WithoutGuests(band), band);
  }
}

}  // namespace
}  // namespace yearworm::game::rules
