#include "tests/simulator/marked_deck.h"

#include "api/refusal.h"

namespace yearworm::game::simulator {
namespace {

// A mark is a letter from here on, between tildes, twice.
constexpr char kFirstMark = '@';

std::string Mark(int number) {
  const std::string half = {'~', static_cast<char>(kFirstMark + number), '~'};
  return half + half;
}

}  // namespace

stored::Song MarkedSong(const stored::Shuffle& shuffle, int index) {
  const int number = (shuffle.start() + index) % shuffle.size();
  stored::Song song;
  song.set_title(Mark(number));
  song.set_artist(Mark(number));
  song.set_year(1960 + (number * 7L + shuffle.revision_ids(0) + shuffle.key().size()) % 4);
  song.set_qr_payload_is_search(number % 3 == 0);
  song.set_qr_payload(song.qr_payload_is_search() ? Mark(number) : "link");
  song.set_key(number + 1);
  return song;
}

uint64_t MarksIn(absl::string_view bytes) {
  uint64_t marks = 0;
  for (size_t at = bytes.find('~'); at != absl::string_view::npos && at + 6 <= bytes.size();
       at = bytes.find('~', at + 1)) {
    const int number = bytes[at + 1] - kFirstMark;
    if (number >= 0 && number < 64 && bytes.substr(at, 6) == Mark(number)) marks |= 1ULL << number;
  }
  return marks;
}

void MarkedCards::Deal(const std::string& /*payer*/, const std::string& /*app*/,
                       const v1::Settings& settings, const rules::DealWanted& wanted,
                       const stored::HeardSongs* /*heard*/,
                       std::function<void(absl::StatusOr<rules::Supply>)> done) {
  absl::StatusOr<rules::Supply> supply =
      Refusal(REASON_DECK_UNAVAILABLE, "The deck service is down.");
  if (deck_.reachable) {
    supply = rules::Supply{.dealt_before = wanted.dealt_before};
    stored::Shuffle& shuffle = supply->shuffle;
    if (wanted.shuffle != nullptr) {
      shuffle = *wanted.shuffle;
    } else {
      shuffle.add_revision_ids(deck_.revision);
      shuffle.set_key(std::string(settings.seed(), 'k'));
      shuffle.set_size(deck_.size);
    }
    const int few = wanted.dealt_before == 0 ? wanted.count - rules::kTopUpCards : 0;
    const int count = std::min({wanted.count, (few > 0 ? few : 5) + world_.Between(0, 6),
                                shuffle.size() - wanted.dealt_before});
    for (int i = 0; i < count; ++i) {
      supply->songs.push_back(MarkedSong(shuffle, wanted.dealt_before + i));
    }
  }
  process_.After(
      world_.Latency() * 4,
      [supply = std::move(supply), done = std::move(done)]() mutable { done(std::move(supply)); });
}

void MarkedCards::CheckDecks(const std::string& /*payer*/, const std::string& /*app*/,
                             const v1::Settings& /*settings*/,
                             std::function<void(absl::Status)> done) {
  process_.After(world_.Latency(), [done = std::move(done)] { done(absl::OkStatus()); });
}

void MarkedCards::FindPreview(const std::string& /*payer*/, const stored::Song& /*song*/,
                              std::function<void(Preview)> done) {
  process_.After(world_.Latency(), [done = std::move(done)] { done({.url = "preview"}); });
}

}  // namespace yearworm::game::simulator
