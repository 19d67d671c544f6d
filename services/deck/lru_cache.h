// A cache of bounded weight, which drops what was used least recently.
#ifndef YEARWORM_SERVICES_DECK_LRU_CACHE_H_
#define YEARWORM_SERVICES_DECK_LRU_CACHE_H_

#include <condition_variable>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "api/refusal.h"

namespace yearworm::deck {

// Thread-safe. A value lives on while anyone holds it. The newest is kept whatever it weighs.
template <typename Key, typename Value>
class LruCache {
 public:
  using Pointer = std::shared_ptr<const Value>;
  // Gives a value's size in memory, roughly.
  using Weigh = size_t (*)(const Value&);

  LruCache(size_t max_bytes, Weigh weigh) : max_bytes_(max_bytes), weigh_(weigh) {}

  // Null if it is not there.
  Pointer Find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  Pointer Insert(const Key& key, Value value) {
    size_t bytes = kEntryBytes + weigh_(value);
    // Both the list and the index have a copy of the key.
    if constexpr (std::is_same_v<Key, std::string>) bytes += 2 * key.size();
    Pointer stored = std::make_shared<const Value>(std::move(value));
    const std::lock_guard lock(mutex_);
    if (const auto old = index_.find(key); old != index_.end()) Drop(old->second);
    while (!entries_.empty() && bytes_ + bytes > max_bytes_) Drop(std::prev(entries_.end()));
    entries_.push_front({key, stored, bytes});
    index_[key] = entries_.begin();
    bytes_ += bytes;
    return stored;
  }

  void Erase(const Key& key) {
    const std::lock_guard lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) Drop(found->second);
  }

  // Calls `load`, which returns a StatusOr<Value>, if the key is missing. Others who want the same
  // key wait for that call. `load` must not use this cache.
  template <typename Load>
  absl::StatusOr<Pointer> FindOrLoad(const Key& key, const Load& load) {
    if (Pointer found = Find(key)) return found;
    {
      std::unique_lock lock(mutex_);
      loaded_.wait(lock, [&] { return loading_.insert(key).second; });
    }
    const absl::Cleanup end = [&] {
      const std::lock_guard lock(mutex_);
      loading_.erase(key);
      loaded_.notify_all();
    };
    if (Pointer found = Find(key)) return found;
    ASSIGN_OR_RETURN(Value value, load());
    return Insert(key, std::move(value));
  }

  // The same for many. `load` gets the keys that are missing, and returns a value for each. Nobody
  // waits for it.
  template <typename Load>
  absl::StatusOr<std::vector<Pointer>> FindOrLoadAll(const std::vector<Key>& keys,
                                                     const Load& load) {
    absl::flat_hash_map<Key, Pointer> found;
    std::vector<Key> missing;
    for (const Key& key : keys) {
      if (const auto [entry, is_new] = found.try_emplace(key, Find(key)); is_new && !entry->second)
        missing.push_back(key);
    }
    if (!missing.empty()) {
      ASSIGN_OR_RETURN(std::vector<Value> loaded, load(missing));
      for (size_t i = 0; i < missing.size(); ++i)
        found[missing[i]] = Insert(missing[i], std::move(loaded[i]));
    }
    std::vector<Pointer> values(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) values[i] = found[keys[i]];
    return values;
  }

 private:
  static constexpr size_t kEntryBytes = 256;

  struct Entry {
    Key key;
    Pointer value;
    size_t bytes;
  };
  using Place = typename std::list<Entry>::iterator;

  void Drop(Place entry) {
    bytes_ -= entry->bytes;
    index_.erase(entry->key);
    entries_.erase(entry);
  }

  const size_t max_bytes_;
  const Weigh weigh_;
  std::mutex mutex_;
  std::condition_variable loaded_;
  absl::flat_hash_set<Key> loading_;
  std::list<Entry> entries_;  // Most recently used first.
  absl::flat_hash_map<Key, Place> index_;
  size_t bytes_ = 0;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_LRU_CACHE_H_
