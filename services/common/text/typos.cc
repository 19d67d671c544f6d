#include "services/common/text/typos.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace yearworm {
namespace {

// Each character of a key, as its bytes.
using Letters = std::vector<absl::string_view>;

Letters LettersOf(absl::string_view key) {
  Letters characters;
  characters.reserve(key.size());
  for (size_t begin = 0, end = 0; begin < key.size(); begin = end) {
    for (++end; end < key.size() && (key[end] & 0xC0) == 0x80;) ++end;
    characters.push_back(key.substr(begin, end - begin));
  }
  return characters;
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
int TypoDistance(const Letters& a, const Letters& b) {
  std::vector<int> before_previous(b.size() + 1);
  std::vector<int> previous(b.size() + 1);
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before_previous.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const int change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_previous[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

bool IsTypoOf(absl::string_view name_key, absl::string_view guess_key) {
  const Letters name = LettersOf(name_key);
  const Letters guess = LettersOf(guess_key);
  const int length = name.size();
  const int allowed = SlipsAllowedIn(name.size());
  if (std::abs(length - static_cast<int>(guess.size())) > allowed) return false;
  if (length == 4 && !std::is_permutation(name.begin(), name.end(), guess.begin(), guess.end())) {
    return false;
  }
  return TypoDistance(name, guess) <= allowed;
}

}  // namespace yearworm
