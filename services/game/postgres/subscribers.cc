#include "services/game/postgres/subscribers.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace yearworm::game {

std::optional<Word> Subscribers::SetInterest(const std::string& match_id, Interest interest) {
  if (interest == Interest::kNone) {
    held_.erase(match_id);
    return std::nullopt;
  }
  const auto [entry, is_new] = held_.try_emplace(match_id);
  entry->second.watched = interest == Interest::kWatched;
  if (entry->second.watched) return Word{"", match_id, Word::kIWatch};
  return is_new ? std::optional(Word{"", match_id, Word::kWhoWatches}) : std::nullopt;
}

std::optional<Word> Subscribers::Hear(const Word& word) {
  const auto answer = [&](std::string news) {
    return Word{word.replica, word.match_id, std::move(news)};
  };
  const auto found = held_.find(word.match_id);
  const bool watched = found != held_.end() && found->second.watched;
  if (!watched && absl::StrContains(word.news, Word::kRowMark)) return answer(Word::kIDoNotWatch);
  if (watched && word.news == Word::kWhoWatches) return answer(Word::kIWatch);
  if (found == held_.end()) return std::nullopt;

  Held& held = found->second;
  if (word.news == Word::kIDoNotWatch) std::erase(held.subscribers, word.replica);
  if (word.news != Word::kIWatch || std::ranges::count(held.subscribers, word.replica) > 0) {
    return std::nullopt;
  }
  held.subscribers.push_back(word.replica);
  if (held.version == 0) return std::nullopt;
  // It may have missed a row while its word was on the way.
  return answer(absl::StrCat(held.version) + Word::kRowMark);
}

int Subscribers::CountOthers(absl::Duration now) {
  absl::erase_if(last_heard_,
                 [&](const auto& entry) { return now - entry.second > kLongestSilence; });
  return static_cast<int>(last_heard_.size());
}

std::vector<std::string> Subscribers::NoteCommit(const std::string& match_id, int version) {
  const auto found = held_.find(match_id);
  if (found == held_.end()) return {};
  Held& held = found->second;
  held.version = version;
  std::erase_if(held.subscribers,
                [&](const auto& replica) { return !last_heard_.contains(replica); });
  return held.subscribers;
}

}  // namespace yearworm::game
