#include "api/routing.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <numeric>

#include "absl/strings/ascii.h"

namespace yearworm {

bool IsRoutable(absl::string_view match_id) {
  return match_id.size() == 36 &&
         std::ranges::all_of(match_id.substr(0, 8), absl::ascii_isxdigit) &&
         std::ranges::all_of(match_id, [](char c) { return absl::ascii_isxdigit(c) || c == '-'; });
}

std::vector<size_t> RankReplicas(absl::string_view match_id, size_t count) {
  uint32_t seed = 0;
  std::from_chars(match_id.data(), match_id.data() + std::min<size_t>(match_id.size(), 8), seed,
                  16);
  const auto score = [seed](uint32_t position) {
    uint32_t mixed = seed + position * 0x9e3779b9;
    for (int round = 0; round < 2; ++round) mixed = (mixed ^ (mixed >> 16)) * 0x45d9f3b;
    return mixed;
  };
  std::vector<size_t> positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  std::ranges::sort(positions, std::greater(), score);
  return positions;
}

}  // namespace yearworm
