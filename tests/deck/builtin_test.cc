#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>

#include "absl/strings/match.h"
#include "services/deck/postgres/builtin_deck.h"
#include "services/deck/revision.h"

namespace yearworm::deck {
namespace {

TEST(BuiltinDeck, HasThreeHundredSongsAndTwentyOfEachDecade) {
  const auto songs = BuiltinSongs();
  ASSERT_TRUE(songs.ok()) << songs.status();
  EXPECT_GE(songs->size(), 300U);
  std::map<int, int> decades;
  for (const v1::Song& song : *songs) ++decades[song.year() / 10 * 10];
  for (int decade = 1950; decade <= 2020; decade += 10) EXPECT_GE(decades[decade], 20) << decade;
}

TEST(BuiltinDeck, HasEachSongOnceWithASpotifyLinkOfItsOwn) {
  const auto songs = BuiltinSongs();
  ASSERT_TRUE(songs.ok()) << songs.status();
  std::set<int64_t> hashes;
  std::set<std::string> links;
  for (const v1::Song& song : *songs) {
    EXPECT_TRUE(hashes.insert(SongHash(song)).second) << song.title();
    EXPECT_TRUE(links.insert(song.qr_payload()).second) << song.title();
    EXPECT_TRUE(absl::StartsWith(song.qr_payload(), "https://open.spotify.com/track/"));
    EXPECT_TRUE(absl::StartsWith(song.artist(), song.main_artist())) << song.title();
  }
}

TEST(BuiltinDeck, EverySongHasAGenreAndALanguageAndNoExplicitOneIsFamilyFriendly) {
  const auto songs = BuiltinSongs();
  ASSERT_TRUE(songs.ok()) << songs.status();
  const std::set<std::string> languages = {"english", "instrumental", "italian", "korean",
                                           "spanish"};
  for (const v1::Song& song : *songs) {
    std::set<std::string> genres(song.tags().begin(), song.tags().end());
    const bool family_friendly = genres.erase("family-friendly") == 1;
    EXPECT_EQ(
        std::erase_if(genres, [&](const std::string& tag) { return languages.contains(tag); }), 1U)
        << song.title();
    EXPECT_FALSE(genres.empty()) << song.title();
    EXPECT_FALSE(family_friendly && song.explicit_lyrics()) << song.title();
  }
}

}  // namespace
}  // namespace yearworm::deck
