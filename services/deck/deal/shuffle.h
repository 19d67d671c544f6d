// A shuffle that can be entered anywhere, at a cost that does not grow with the deck.
#ifndef YEARWORM_SERVICES_DECK_DEAL_SHUFFLE_H_
#define YEARWORM_SERVICES_DECK_DEAL_SHUFFLE_H_

#include <array>
#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::deck {

// Running matches depend on the order that a version gives, so a new method needs a new number,
// and the old one has to stay.
inline constexpr int kPlainShuffleVersion = 3;
// The same shuffle, with a history: see unheard_first.h.
inline constexpr int kUnheardFirstVersion = 4;
// Versions 1 and 2 are these two over other songs: see selection.h.
inline constexpr bool DealsUnheardFirst(int version) {
  return version == 2 || version == kUnheardFirstVersion;
}

// A permutation of 0 to size - 1 that nobody without the key can predict. Thread-safe.
class Shuffle {
 public:
  Shuffle(absl::string_view key, int size);

  // Up to `count` entries from `offset` on. Neither may be negative.
  std::vector<int> Stretch(int offset, int count) const;

  // For each of `entries`, the offset at which it comes.
  std::vector<int> PlacesOf(std::vector<int> entries) const;

 private:
  uint64_t Draw(uint32_t round, uint32_t input) const;
  std::vector<int> FisherYates(int offset, int end) const;
  int Feistel(int index) const;
  int InverseFeistel(int entry) const;

  std::array<unsigned char, 16> key_{};
  int size_;
  // The side of the smallest square that holds `size_` entries.
  uint32_t side_ = 0;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DEAL_SHUFFLE_H_
