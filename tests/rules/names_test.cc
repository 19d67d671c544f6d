// Rules N1 to N4 and N6 to N9: which guesses name a song.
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
  ExpectArtist("Dr. Dre ft. Snoop Dogg", kWrong, {"snoop dogg", "Madonna ft. dr dre", "dre"});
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

TEST(Names, N4_ABracketInsideAWordCannotBeLeftOut) {
  ExpectArtist("g(x)", kWrong, {"g", "x"});
  ExpectArtist("g(x)", kRight, {"gx", "g(x)"});
  ExpectArtist("The Tin Owls (TTO)", kRight, {"tin owls"});
  ExpectTitle("(Un)Lucky", kWrong, {"lucky"});
  ExpectTitle("Lanterns(Reprise)", kRight, {"lanterns"});
}

TEST(Names, N7_ANumberIsRightInWordsOrDigits) {
  ExpectTitle("4 Lanterns", kRight, {"four lanterns", "fourlanterns"});
  ExpectTitle("Seven Ferries", kRight, {"7 ferries"});
  ExpectTitle("1999", kRight,
              {"nineteen ninety-nine", "one thousand nine hundred and ninety nine"});
  ExpectTitle("A Thousand Lamps", kRight, {"1000 lamps", "1,000 lamps", "a 1000 lamps"});
  ExpectTitle("99 Laternen", kRight, {"neunundneunzig laternen", "ninety nine laternen"});
  ExpectTitle("5 Eulen", kRight, {"fünf eulen", "fuenf eulen"});
  ExpectTitle("1000 und 1 Fähre", kRight, {"tausend und eine faehre"});
  ExpectTitle("19 Días", kRight, {"diecinueve dias"});
  ExpectTitle("505", kRight, {"five oh five"});
  ExpectTitle("Lantern II", kRight, {"lantern 2", "lantern two"});
  ExpectArtist("10,000 Lamps", kRight, {"ten thousand lamps", "10000 lamps"});
  ExpectArtist("The 5th Ferry", kRight, {"fifth ferry"});
  ExpectArtist("Twenty One Owls", kRight, {"21 owls"});
  ExpectArtist("wink-182", kRight, {"wink one eighty two"});
  ExpectArtist("Q2", kRight, {"q two"});
}

TEST(Names, N7_AnotherNumberOrPartIsWrongAndNoNearMiss) {
  ExpectTitle("4 Lanterns", kWrong, {"five lanterns", "5 lanterns", "44 lanterns", "lanterns"});
  ExpectTitle("Nine Paper Lanterns", kWrong, {"five paper lanterns", "5 paper lanterns"});
  ExpectTitle("Nine Paper Lanterns", kNear, {"nien paper lanterns"});
  ExpectTitle("Night Ferry, Pt. 2", kWrong,
              {"night ferry part 1", "night ferry pt iii", "night ferry 3", "part 2"});
  ExpectTitle("The Last Night Ferry, Part One", kWrong, {"the last night ferry part two"});
  ExpectTitle("Night Ferry", kWrong, {"night ferry part 2", "night ferry 2", "night ferry ii"});
  ExpectTitle("Night Ferry II", kWrong, {"night ferry", "night ferry iii"});
  ExpectTitle("Once", kWrong, {"11"});
  ExpectTitle("Fire", kWrong, {"4"});
}

TEST(Names, N7_AnAbbreviationMayBeWrittenOut) {
  ExpectTitle("Mr. Ferry No. 5", kRight,
              {"mister ferry number 5", "mr ferry no five", "mister ferry #5"});
  ExpectTitle("Mister Ferry Number Five", kRight, {"mr. ferry no. 5"});
  ExpectTitle("St. Otto's Dr.", kRight, {"saint ottos doctor"});
  ExpectTitle("Mr. Jo", kWrong, {"missus jo"});
  ExpectTitle("No Ferry", kWrong, {"number ferry"});
  ExpectTitle("No One", kWrong, {"number one", "number 1"});
}

TEST(Names, N7_ADroppedGAndAnUmlautMayBeWrittenOut) {
  ExpectTitle("Rollin' River", kRight, {"rolling river"});
  ExpectTitle("Rollin’ and Fallin’", kRight, {"rolling and fallin", "rollin & falling"});
  ExpectTitle("Rolling River", kRight, {"rollin' river", "rollin river"});
  ExpectTitle("Robin", kNear, {"robing"});
  ExpectTitle("Wild Thing", kNear, {"wild thin"});
  ExpectArtist("Jörg Möller", kRight, {"joerg moeller", "jorg moeller"});
  ExpectArtist("Joerg Moeller", kRight, {"Jörg Möller"});
  ExpectArtist("Joel", kWrong, {"jol"});
}

TEST(Names, N7_AndIsTheSameInTheMainEuropeanLanguages) {
  ExpectArtist("Mira y Otto", kRight, {"mira & otto", "mira and otto"});
  ExpectArtist("Mira & Otto", kRight,
               {"mira und otto", "mira et otto", "mira e otto", "mira en otto"});
  ExpectArtist("Salt N' Smoke", kRight, {"salt and smoke"});
  ExpectTitle("Rock and Row", kRight, {"rock'n'row", "rock n row"});
  ExpectTitle("T.N.T.", kWrong, {"t and t", "t.e.t."});
}

TEST(Names, N7_ALeadingArticleDoesNotMatterUnlessItIsNoArticle) {
  ExpectArtist("Die Blecheulen", kRight, {"blecheulen", "the blecheulen"});
  ExpectArtist("Faroles", kRight, {"los faroles"});
  ExpectTitle("L'Été", kRight, {"ete"});
  ExpectTitle("A Paper Lantern", kRight, {"paper lantern"});
  ExpectTitle("A Man", kWrong, {"the man"});
  ExpectTitle("Die Young", kWrong, {"young"});
  ExpectTitle("Young", kWrong, {"die young"});
  ExpectTitle("La La La", kWrong, {"la la"});
  ExpectArtist("a-ha", kWrong, {"ha"});
  ExpectArtist("Dieter", kWrong, {"ter"});
}

TEST(Names, N7_ATitleIsRightWithoutItsPartNumber) {
  for (const char* title : {"Night Ferry, Pt. 2", "Night Ferry (Part II)", "Night Ferry - Part Two",
                            "Night Ferry Pt.II - 2011 Remaster"}) {
    ExpectTitle(title, kRight, {"night ferry", "night ferry part 2", "night ferry pt two"});
  }
  ExpectTitle("Night Ferry, Pts. 1 & 2", kRight, {"night ferry", "night ferry parts one and two"});
  ExpectTitle("Biggest Part of Me", kWrong, {"biggest"});
  ExpectTitle("Spare Parts", kWrong, {"spare"});
}

TEST(Names, N7_ATitleIsRightWithoutWhatFollowsADash) {
  for (const std::string remark :
       {"Otto Brand Rework", "Love Theme from \"Dark Ship\"", "7\" Single", "Sea Shanty"}) {
    ExpectTitle("Paper Lanterns - " + remark, kRight, {"paper lanterns"});
    ExpectTitle("Paper Lanterns - " + remark, kWrong, {remark, "paper"});
  }
  ExpectTitle("Main Title - Dark Ship", kWrong, {"main title"});
  ExpectTitle("ABBA - Paper Lanterns", kWrong, {"abba"});
  ExpectTitle("ABBA - Paper Lanterns", kRight, {"paper lanterns"});
  ExpectTitle("Slow (River - Glass)", kWrong, {"slow river"});
}

TEST(Names, N7_EitherHalfOfADoubleTitleIsRight) {
  for (const char* title : {"Slow River / Glass Garden", "Slow River/Glass Garden - Live / 1970",
                            "Medley: Slow River / Glass Garden"}) {
    ExpectTitle(title, kRight, {"slow river", "glass garden", "slow river glass garden"});
    ExpectTitle(title, kWrong, {"1970", "live", "medley", "river glass"});
  }
  ExpectTitle("紙の灯籠 - Paper Lanterns", kRight, {"paper lanterns", "紙の灯籠"});
  ExpectTitle("紙の灯籠 - TV Size", kWrong, {"tv size"});
  ExpectTitle("Lanterns 24/7", kWrong, {"7", "lanterns 24"});
  ExpectTitle("Love/Hate", kWrong, {"love", "hate"});
}

TEST(Names, N7_AllTheArtistsAreRightInAnyOrderWithAnyJoiningWord) {
  for (const std::string joint :
       {" & ", ", ", ";", " x ", " vs. ", " with ", " feat. ", " und ", " / "}) {
    const std::string credit = "Mira Holt" + joint + "Otto Brand";
    ExpectArtist(credit, kRight,
                 {"otto brand & mira holt", "mira holt and otto brand", "otto brand, mira holt",
                  "otto brand x mira holt", "mira holt ft. otto brand"});
    ExpectArtist(credit, kWrong,
                 {"otto brand", "mira brand & otto holt", "lena voss & otto brand & mira holt"});
  }
  ExpectArtist("The Tin Owls (feat. Jörg & 4 Lamps)", kRight, {"four lamps, joerg and tin owls"});
  ExpectArtist("Lil Owl X & Otto", kRight, {"otto & lil owl x"});
  ExpectArtist("Mira, Otto & Lena", kRight, {"lena, otto, and mira"}, "Mira");
  ExpectArtist("Mira feat. Otto & Lena", kRight, {"mira & lena"});
  ExpectArtist("Mira feat. Otto & Lena", kWrong, {"otto & lena"});
}

TEST(Names, N7_TheFirstOfAListIsTheMainArtistEvenInADeckThatDoesNotSaySo) {
  for (const std::string rest :
       {", Otto Brand", ",Otto Brand,Lena", " x Otto Brand", " X Otto Brand", " vs. Otto Brand",
        " with Otto Brand", " With The Tin Owls", " & Her Lanterns", " - Topic"}) {
    ExpectArtist("Mira Holt" + rest, kRight, {"mira holt"}, "Mira Holt" + rest);
  }
  ExpectArtist("Salt, Smoke & Rain, Mira Holt", kRight, {"salt smoke and rain"});
  ExpectArtist("Tin Owls, The", kRight, {"the tin owls"});
}

TEST(Names, N7_ANameThatOnlyLooksLikeAListStaysWhole) {
  ExpectArtist("Salt, Smoke & Rain, Mira Holt", kWrong, {"salt", "salt smoke"});
  ExpectArtist("Salt, Smoke & Rain", kWrong, {"rain, salt & smoke"});
  ExpectArtist("10,000 Lamps", kWrong, {"10"});
  ExpectArtist("Lil Owl X & Otto", kWrong, {"lil owl"});
  ExpectArtist("Sleeping with Owls", kWrong, {"sleeping"});
  ExpectArtist("Man with a Lantern", kWrong, {"man"});
  ExpectArtist("Black Ferry, New River, Otto", kWrong, {"black ferry"}, "Black Ferry, New River");

  stored::Song band;
  band.set_artist("Black Ferry, New River");
  band.add_other_artists(band.artist());
  EXPECT_EQ(JudgeArtist(band, "black ferry"), kWrong);
}

TEST(Names, N7_ANameWithCountlessReadingsIsStillJudged) {
  std::string ones;
  for (int i = 0; i < 49; ++i) ones += "1 & ";
  ExpectTitle(ones + "2", kRight, {ones + "2"});
  ExpectTitle(ones + "2", kWrong, {ones + "3"});
  ExpectArtist("1, 1, 1, 1, 1, 1, 1, 1, 1, 2", kWrong,
               {"one one one one one one one one one three"});
}

TEST(Names, N8_AGuessMayAddGuestsToTheMainArtistButNotPutItFurtherOn) {
  ExpectArtist("Mira Holt", kRight,
               {"Mira Holt ft. Otto Brand", "mira holt featuring otto", "mira holt x otto brand",
                "Mira Holt, Otto Brand", "Mira Holt & The Lanterns"});
  ExpectArtist("Mira Holt", kNear, {"Mira Holt & Otto Brand"});
  ExpectArtist("Mira Holt", kWrong,
               {"Otto Brand ft. Mira Holt", "Otto Brand, Mira Holt", "Otto Brand & Mira Holt",
                "Lena Fisk; Otto Brand; Mira Holt", "Mira Holtermann", "mira"});
  ExpectArtist("Earth", kWrong, {"Earth, Wind & Fire"});
  for (const char* main_artist : {"", "Mira Holt"}) {
    ExpectArtist("Mira Holt, Otto Brand, Lena Fisk", kRight, {"mira holt and otto brand"},
                 main_artist);
    ExpectArtist("Mira Holt, Otto Brand & Lena Fisk", kRight, {"mira holt"}, main_artist);
    ExpectArtist("Mira Holt, Otto Brand, Lena Fisk", kWrong, {"otto brand and lena fisk"},
                 main_artist);
  }
  ExpectArtist("Holt /\\ Brand", kRight, {"holt and brand"});
}

TEST(Names, N8_ALeaderIsRightAndAnyOtherFirstFullNameIsANearMiss) {
  ExpectArtist("Mira Holt & The Lanterns", kRight, {"mira holt"});
  ExpectArtist("Mira Holt & The Lanterns", kWrong, {"the lanterns", "mira"});
  ExpectArtist("Mira Holt & Otto Brand", kNear, {"mira holt"});
  ExpectArtist("Mira Holt & Otto Brand", kWrong, {"otto brand"});
  ExpectArtist("The Owls & the Larks", kWrong, {"the owls"});
  ExpectArtist("Of Owls and Men", kWrong, {"of owls"});
}

TEST(Names, N8_ASubtitleMayBeAddedAndIsANearMissAlone) {
  ExpectTitle("Night Ferry", kRight,
              {"Night Ferry (Take Me Home)", "night ferry [take me home] - live"});
  ExpectTitle("Night Ferry", kWrong,
              {"Slow River (Night Ferry)", "Night Ferry (Part 2)", "Night Ferry Take Me Home"});
  ExpectTitle("Main Title", kWrong, {"Main Title (Lighthouse)"});
  ExpectTitle("Theme (Harbour)", kWrong, {"Theme (Lighthouse)"});
  ExpectTitle("I'm Coming Home (900 Bridges)", kNear, {"900 bridges"});
  ExpectTitle("Night Ferry (Reprise)", kWrong, {"reprise"});
  ExpectTitle("Night Ferry Mix '98", kRight, {"night ferry"});
  ExpectTitle("Night Ferry 2001 Remix", kRight, {"night ferry"});
  ExpectTitle("Lost in the Mix", kWrong, {"lost in the"});
  ExpectTitle("Summer of '98", kWrong, {"summer of"});
}

TEST(Names, N8_ALetterOrADigitEqualsTheWordThatItStandsFor) {
  ExpectTitle("Nothing Belongs 2 U", kRight, {"nothing belongs to you"});
  ExpectTitle("All for You", kRight, {"all 4 u"});
  ExpectTitle("I Want to Sail Away", kRight, {"i wanna sail away"});
  ExpectTitle("Never Gonna Sail", kRight, {"never going to sail"});
  ExpectTitle("You", kWrong, {"u"});
  ExpectTitle("You Too", kWrong, {"u2"});
}

TEST(Names, N9_AnotherNameOfTheDecksIsNoNearMiss) {
  stored::Song song;
  song.set_title("Night Ferry (Slow River)");
  song.set_artist("Johnny Bash");
  song.add_lookalike_titles("nightfairy");
  song.add_lookalike_titles("slowriver");
  song.add_lookalike_artists("johnnydash");
  EXPECT_EQ(JudgeArtist(song, "Johnny Dash"), kWrong);
  EXPECT_EQ(JudgeArtist(song, "Johny Bash"), kNear);
  EXPECT_EQ(JudgeTitle(song, "The Night Fairy - Live"), kWrong);
  EXPECT_EQ(JudgeTitle(song, "Slow River"), kWrong);
  EXPECT_EQ(JudgeTitle(song, "Night Fery"), kNear);
  song.set_title("Night Ferry");
  song.add_lookalike_titles("nightferrytoholland");
  EXPECT_EQ(JudgeTitle(song, "Night Ferry (To Holland)"), kWrong);
  EXPECT_EQ(JudgeTitle(song, "Night Ferry (Take Me Home)"), kRight);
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
