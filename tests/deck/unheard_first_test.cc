#include "services/deck/deal/unheard_first.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <vector>

namespace yearworm::deck {
namespace {

// The rule, with no thought for speed.
std::vector<int> WholeOrder(const std::vector<SongIdentity>& songs, const Shuffle& shuffle,
                            const v1::ListeningHistory& history) {
  std::map<uint64_t, int> by_key;
  std::map<int64_t, int> by_id;
  for (int place = 0; place < history.heard_keys_size(); ++place) {
    by_key[history.heard_keys(place)] = place + 1;
    by_id[history.heard_song_ids(place)] = place + 1;
  }
  const std::set<uint64_t> dealt(history.dealt_keys().begin(), history.dealt_keys().end());
  std::vector<int> order = shuffle.Stretch(0, static_cast<int>(songs.size()));
  std::erase_if(order, [&](int song) { return dealt.contains(songs[song].key); });
  const auto last = [&](int song) {
    return std::max(by_key[songs[song].key], by_id[songs[song].song_id]);
  };
  std::vector<int> times;
  for (const int song : order) {
    if (last(song) > 0) times.push_back(last(song));
  }
  std::sort(times.begin(), times.end());
  const size_t older = std::min(times.size(), std::max<size_t>((times.size() + 1) / 2, 8));
  const auto part = [&](int song) {
    return last(song) == 0 ? 0 : last(song) <= times[older - 1] ? 1 : 2;
  };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return part(a) < part(b); });
  return order;
}

TEST(DealUnheardFirst, FollowsTheRuleHoweverMuchOfTheDeckWasHeard) {
  std::mt19937_64 random(testing::UnitTest::GetInstance()->random_seed());
  for (const int total : {0, 1, 40, 1024, 1025, 5000}) {
    std::vector<SongIdentity> songs(total);
    for (int song = 0; song < total; ++song) songs[song] = {random(), song + 1};
    for (const int per_mille : {0, 10, 400, 600, 900, 990, 1000}) {
      std::vector<int> heard(total);
      std::iota(heard.begin(), heard.end(), 0);
      std::shuffle(heard.begin(), heard.end(), random);
      heard.resize(total * per_mille / 1000);
      for (size_t repeat = 0; repeat < heard.size() / 10; ++repeat) heard.push_back(heard[repeat]);
      v1::ListeningHistory history;
      for (const int song : heard) {
        // By key alone, by id alone, or by both.
        const uint64_t how = random() % 3;
        history.add_heard_keys(how == 0 ? random() : songs[song].key);
        history.add_heard_song_ids(how == 1 ? -1 : songs[song].song_id);
      }
      for (int card = 0; card < total / 40; ++card) {
        history.add_dealt_keys(songs[random() % total].key);
      }
      const Shuffle shuffle(std::to_string(random()), total);
      std::vector<int> order = WholeOrder(songs, shuffle, history);
      for (const int count : {100, 32, 1, 0}) {
        order.resize(std::min<size_t>(order.size(), count));
        EXPECT_EQ(DealUnheardFirst(songs, shuffle, history, count), order)
            << count << " of " << total << " with " << heard.size() << " heard";
      }
    }
  }
}

TEST(DealUnheardFirst, AnEntryCanNameOneSongByKeyAndAnotherById) {
  std::vector<SongIdentity> songs;
  v1::ListeningHistory history;
  for (int id = 1; id <= 100; ++id) {
    songs.push_back({.key = static_cast<uint64_t>(id), .song_id = id});
    if (id % 2 != 0 || id == 100) continue;
    history.add_heard_keys(id);
    history.add_heard_song_ids(id + 1);
  }
  const std::vector<int> hand = DealUnheardFirst(songs, Shuffle("key", 100), history, 4);
  ASSERT_EQ(hand.size(), 4U);
  EXPECT_EQ(std::set<int>(hand.begin(), hand.begin() + 2), (std::set<int>{0, 99}));
  EXPECT_LT(std::max(hand[2], hand[3]), 50);
}

TEST(DealUnheardFirst, AGroupThatHasHeardEverythingCannotForeseeTheNextSong) {
  std::vector<SongIdentity> songs;
  v1::ListeningHistory history;
  for (int id = 1; id <= 40; ++id) {
    songs.push_back({.key = static_cast<uint64_t>(id), .song_id = id});
    history.add_heard_keys(id);
  }
  std::set<int> firsts;
  for (int key = 0; key < 300; ++key) {
    firsts.insert(DealUnheardFirst(songs, Shuffle(std::to_string(key), 40), history, 1).front());
  }
  EXPECT_EQ(firsts.size(), 20U);
  EXPECT_EQ(*firsts.rbegin(), 19);
}

}  // namespace
}  // namespace yearworm::deck
