// What needs no server. The services' ways are tested in tests/system/test_lookup.py.
#include <gtest/gtest.h>

#include "absl/time/clock.h"
#include "services/deck/lookup/pacer.h"
#include "services/deck/lookup/recording.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

v1::Song SongOf(const std::string& title, const std::string& artist,
                const std::string& main_artist = "") {
  v1::Song song;
  song.set_title(title);
  song.set_artist(artist);
  song.set_main_artist(main_artist);
  song.set_year(2000);
  return *NormalizeSong(song);
}

TEST(Compare, ASongIsKnownInOtherSpellingsAndEditions) {
  const v1::Song song = SongOf("Under Pressure - Remastered 2011", "Queen, David Bowie", "Queen");
  for (const Recording& recording :
       std::vector<Recording>{{"Under Pressure", "Queen"},
                              {"UNDER PRESSURE (Radio Edit)", "Queen feat. David Bowie"},
                              {"Under Pressure", "Queen & David Bowie"},
                              {"Under Pressure", "Queen with friends", "Queen"}}) {
    EXPECT_EQ(Compare(song, recording), Likeness::kSame) << recording.credit;
  }
}

TEST(Compare, ACoverAKaraokeVersionOrAnotherArtistIsNeverTheSong) {
  const v1::Song song = SongOf("The Boxer", "Simon & Garfunkel");
  for (const Recording& recording : std::vector<Recording>{
           {"The Boxer", "Emmylou Harris"},
           {"The Boxer", "Simon"},
           {"The Boxer", "Simon & Garfunkel Revival Band"},
           {"The Boxer", "Somebody feat. Simon & Garfunkel", "Somebody"},
           {"The Boxer", ""},
           {"The Boxer Rebellion", "Simon & Garfunkel"},
           {"The Boxer (Karaoke Version)", "Simon & Garfunkel"},
           {"The Boxer - Instrumental Version", "Simon & Garfunkel"},
           {.title = "The Boxer", .credit = "Simon & Garfunkel", .album = "Karaoke Hits, Vol. 3"},
           {.title = "The Boxer", .credit = "Simon & Garfunkel", .remark = "cover"}}) {
    EXPECT_EQ(Compare(song, recording), Likeness::kNone) << recording.title << recording.credit;
  }
}

TEST(Compare, AWordOfTheSongsOwnTitleIsNoSignOfAnImitation) {
  EXPECT_EQ(Compare(SongOf("Cover Me", "Bruce"), {"Cover Me", "Bruce"}), Likeness::kSame);
  EXPECT_EQ(Compare(SongOf("Live Forever", "Oasis"), {"Live Forever", "Oasis"}), Likeness::kSame);
  EXPECT_EQ(Compare(SongOf("Live Forever", "Oasis"), {"Live Forever (Live)", "Oasis"}),
            Likeness::kOtherVersion);
}

TEST(Choosing, ADemoGivesNoYearAndAPreviewOnlyIfNothingElseDoes) {
  const v1::Song song = SongOf("SOS", "ABBA");
  std::vector<Recording> found = {{.title = "SOS (Demo)",
                                   .credit = "ABBA",
                                   .year = 1973,
                                   .source = "deezer:1",
                                   .preview_url = "a"},
                                  {.title = "SOS", .credit = "ABBA", .year = 1992},
                                  {.title = "S.O.S.", .credit = "ABBA", .year = 1975},
                                  {.title = "SOS", .credit = "ABBA"}};
  EXPECT_EQ(OldestYear(song, found), 1975);
  EXPECT_EQ(BestPreview(song, found), &found[0]);
  found.push_back({.title = "SOS", .credit = "ABBA", .source = "deezer:2", .preview_url = "b"});
  EXPECT_EQ(BestPreview(song, found), &found.back());
}

Patience InMinutes(int minutes) { return {absl::Now() + absl::Minutes(minutes)}; }

TEST(Pacer, ATurnThatWouldComeTooLateIsRefusedWithoutWaiting) {
  Pacer pacer("deezer", absl::Hours(2));
  EXPECT_TRUE(pacer.AwaitTurn(InMinutes(60)));
  EXPECT_FALSE(pacer.AwaitTurn(InMinutes(60)));
}

TEST(Pacer, GivesNoTurnWhileAServiceAsksForAPauseOrAfterAStop) {
  Pacer throttled("deezer", absl::ZeroDuration());
  throttled.OnThrottled(absl::Seconds(50), {});
  EXPECT_FALSE(throttled.AwaitTurn({absl::Now() + absl::Seconds(10)}));
  Pacer stopped("deezer", absl::ZeroDuration());
  stopped.Stop();
  EXPECT_FALSE(stopped.AwaitTurn(InMinutes(60)));
}

}  // namespace
}  // namespace yearworm::deck
