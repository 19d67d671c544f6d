// What a deal needs to know of the names in a deck: which songs other decks have under another
// spelling, and which names look like each other. Pure, and thread-safe once it is filled.
#ifndef YEARWORM_SERVICES_DECK_DEAL_DECK_NAMES_H_
#define YEARWORM_SERVICES_DECK_DEAL_DECK_NAMES_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Names that are folded, each once, and quick to search.
class NameIndex {
 public:
  void Add(std::string key);
  // Call it after the last Add().
  void Seal();
  size_t bytes() const;

  bool Has(const std::string& key) const;
  // Those that are a typo of `key`.
  std::vector<std::string> TyposOf(const std::string& key) const;

 private:
  // The shortest first.
  std::vector<std::string> keys_;
  // For each key, a bit for each byte that it has.
  std::vector<uint64_t> letters_;
};

struct DeckNames {
  // Reading more of a deck would keep its first deal waiting for seconds.
  static constexpr int kMaxPositions = 100'000;

  // Hashes. 0 matches nothing.
  struct Kinship {
    // The track that its QR code opens.
    int64_t track = 0;
    // See CoreTitleKey().
    int64_t title = 0;
    // That title and the first name of the credit.
    int64_t title_and_artist = 0;
  };

  void Add(int position, const v1::Song& song);
  Kinship KinshipAt(int position) const;
  size_t bytes() const;

  std::vector<Kinship> by_position;
  NameIndex titles;
  NameIndex artists;
  // The keys of the titles that have a subtitle, by Kinship::title, each with its title_and_artist.
  std::multimap<int64_t, std::pair<int64_t, std::string>> subtitled;
  // The keys of the credits that go on with "and", by that of their first name.
  std::multimap<std::string, std::string> joined;
};

v1::Lookalikes LookalikesOf(const v1::Song& song, const std::vector<const DeckNames*>& decks,
                            bool with_typos);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DEAL_DECK_NAMES_H_
