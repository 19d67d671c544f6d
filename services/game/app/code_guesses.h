// Keeps an address from guessing join codes, without locking out the others who share it.
#ifndef YEARWORM_SERVICES_GAME_APP_CODE_GUESSES_H_
#define YEARWORM_SERVICES_GAME_APP_CODE_GUESSES_H_

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "services/game/app/rate_limiter.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {

// Not thread-safe. `now` is as for RateLimiter.
class CodeGuesses {
 public:
  explicit CodeGuesses(int wrong_per_minute) : wrong_(wrong_per_minute) {}

  // How long `network` has to wait before it may try `code`. A code from a link is no guess, and
  // neither is one that this address has used rightly.
  absl::Duration Wait(const std::string& network, const TypedCode& typed,
                      absl::Duration now) const {
    const uint64_t use = ShortHash(network, typed.code);
    if (typed.from_link || right_.contains(use) || earlier_right_.contains(use))
      return absl::ZeroDuration();
    return wrong_.Wait(network, now);
  }

  void NoteWrong(const std::string& network, absl::Duration now) {
    // Codes that are let past the limit must not run up a debt that outlasts the minute.
    if (wrong_.Wait(network, now) == absl::ZeroDuration()) wrong_.Use(network, now);
  }

  void NoteRight(const std::string& network, const std::string& code) {
    if (right_.size() >= kMaxRemembered) earlier_right_ = std::exchange(right_, {});
    right_.insert(ShortHash(network, code));
  }

 private:
  static constexpr size_t kMaxRemembered = 200'000;

  RateLimiter wrong_;
  // Hashes of an address and a code. The older half is forgotten as a whole.
  absl::flat_hash_set<uint64_t> right_;
  absl::flat_hash_set<uint64_t> earlier_right_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_CODE_GUESSES_H_
