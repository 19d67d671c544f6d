#include "services/deck/lru_cache.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

namespace yearworm::deck {
namespace {

size_t OwnWeight(const int& value) { return value; }

TEST(LruCache, DropsWhatWasUsedLeastRecently) {
  LruCache<int, int> cache(25'000, OwnWeight);
  cache.Insert(1, 10'000);
  const auto held = cache.Insert(2, 10'001);
  cache.Find(1);
  cache.Insert(3, 10'002);
  EXPECT_NE(cache.Find(1), nullptr);
  EXPECT_EQ(cache.Find(2), nullptr);
  EXPECT_NE(cache.Find(3), nullptr);
  EXPECT_EQ(*held, 10'001);
}

TEST(LruCache, DoesNotRememberAFailedLoad) {
  LruCache<int, int> cache(25'000, OwnWeight);
  EXPECT_FALSE(
      cache.FindOrLoad(1, [] { return absl::StatusOr<int>(absl::AbortedError("")); }).ok());
  EXPECT_EQ(**cache.FindOrLoad(1, [] { return absl::StatusOr<int>(7); }), 7);
}

TEST(LruCache, LoadsOnceHoweverManyAsk) {
  LruCache<int, int> cache(1 << 20, OwnWeight);
  std::atomic<int> loads = 0;
  const auto load = [&] {
    std::this_thread::yield();
    return absl::StatusOr<int>(++loads);
  };
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int key = 0; key < 200; ++key) EXPECT_TRUE(cache.FindOrLoad(key, load).ok());
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(loads, 200);
}

}  // namespace
}  // namespace yearworm::deck
