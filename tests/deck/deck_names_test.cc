// Which of a deck's names could pass for those of one song.
#include "services/deck/deal/deck_names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

v1::Song SongNamed(const std::string& title, const std::string& artist) {
  v1::Song song;
  song.set_title(title);
  song.set_artist(artist);
  song.set_year(1990);
  return *NormalizeSong(song);
}

TEST(Lookalikes, AreTyposSubtitlesAndPartsThatNameAnotherSongOrArtist) {
  DeckNames deck;
  int position = 0;
  for (const auto& [title, artist] : {std::pair{"Night Ferry", "Mira Holt"},
                                      {"Night Fairy - Live", "Mira Bolt"},
                                      {"Night Ferry (To Holland)", "Otto Brand"},
                                      {"Night Ferry (Take Me Home)", "Mira Holt & Otto Brand"},
                                      {"Ночной паром", "Мира Хольт"},
                                      {"Night Ferries Forever", "Mira"}}) {
    deck.Add(position++, SongNamed(title, artist));
  }
  deck.titles.Seal();
  deck.artists.Seal();

  v1::Lookalikes found =
      LookalikesOf(SongNamed("Night Ferry", "Mira Holt"), {&deck}, /*with_typos=*/true);
  EXPECT_THAT(found.titles(), UnorderedElementsAre("nightfairy", "nightferrytoholland"));
  EXPECT_THAT(found.artists(), UnorderedElementsAre("mirabolt", "miraholtandottobrand"));
  found = LookalikesOf(SongNamed("Dawn (Night Fairy)", "Otto Brand & Lena Fisk"), {&deck},
                       /*with_typos=*/true);
  EXPECT_THAT(found.titles(), UnorderedElementsAre("nightfairy"));
  EXPECT_THAT(found.artists(), UnorderedElementsAre("ottobrand"));
  found = LookalikesOf(SongNamed("Ночной пором", "Lena Fisk"), {&deck}, /*with_typos=*/true);
  EXPECT_EQ(found.titles_size(), 1);
  EXPECT_THAT(found.artists(), IsEmpty());
}

}  // namespace
}  // namespace yearworm::deck
