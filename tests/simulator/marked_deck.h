// A deck service whose songs can be recognised in any bytes.
#ifndef YEARWORM_TESTS_SIMULATOR_MARKED_DECK_H_
#define YEARWORM_TESTS_SIMULATOR_MARKED_DECK_H_

#include <cstdint>

#include "services/game/match/card_source.h"
#include "tests/simulator/world.h"

namespace yearworm::game::simulator {

// What all replicas deal from.
struct MarkedDeck {
  // At most 60.
  int size = 0;
  // An edit makes a new revision, with other years.
  int revision = 1;
  bool reachable = true;
};

// The card that a match with this shuffle gets at `index`.
stored::Song MarkedSong(const stored::Shuffle& shuffle, int index);

// A guess that no song has as its title.
inline constexpr char kMarkedGuess[] = "~}~~}~";

// A bit for each song whose title or artist, or for kMarkedGuess, that stands in `bytes`.
uint64_t MarksIn(absl::string_view bytes);

// Deals fewer songs than are asked for, so that short matches need top-ups too. It ignores what a
// group has heard.
class MarkedCards final : public CardSource {
 public:
  MarkedCards(World& world, const MarkedDeck& deck, Process& process)
      : world_(world), deck_(deck), process_(process) {}

  void Deal(const std::string& payer, const std::string& app, const v1::Settings& settings,
            const rules::DealWanted& wanted, const stored::HeardSongs* heard,
            std::function<void(absl::StatusOr<rules::Supply>)> done) override;
  void CheckDecks(const std::string& payer, const std::string& app, const v1::Settings& settings,
                  std::function<void(absl::Status)> done) override;
  // This deck collects nothing, and keeps no correction.
  void KeepSongs(const std::string& /*app*/, const stored::Shuffle& /*shuffle*/) override {}
  void NoteCorrection(const v1::Settings& /*settings*/, const stored::Song& /*song*/,
                      int /*year*/) override {}
  void FindPreview(const std::string& payer, const stored::Song& song,
                   std::function<void(Preview)> done) override;

 private:
  World& world_;
  const MarkedDeck& deck_;
  Process& process_;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_MARKED_DECK_H_
