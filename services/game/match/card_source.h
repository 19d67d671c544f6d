// Where a match gets its songs.
#ifndef YEARWORM_SERVICES_GAME_MATCH_CARD_SOURCE_H_
#define YEARWORM_SERVICES_GAME_MATCH_CARD_SOURCE_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// Audio of a song.
struct Preview {
  std::string url;
  // Whether the deck itself holds the audio. If not, `credit` names its source.
  bool is_clip = false;
  std::string credit;
  // The deck service's page for the song, if it has one.
  std::string page_url;
  // Whether the search for the audio failed, as opposed to finding none.
  bool unavailable = false;
};

// Each callback runs once, later, on the scheduler. What the host got wrong comes back as the deck
// service's refusal, and any other failure as DECK_UNAVAILABLE. `payer` is the account in whose
// turn the work is done. The real one is cards/deck_client.h, and the simulator has another.
class CardSource {
 public:
  virtual ~CardSource() = default;

  // `app` is the match's, whose decks it may use. `heard` is null unless the match has a group.
  virtual void Deal(const std::string& payer, const std::string& app, const v1::Settings& settings,
                    const rules::DealWanted& wanted, const stored::HeardSongs* heard,
                    std::function<void(absl::StatusOr<rules::Supply>)> done) = 0;

  // Refuses decks that are known not to exist. Gives OK if there is no answer, since the start
  // checks them again.
  virtual void CheckDecks(const std::string& payer, const std::string& app,
                          const v1::Settings& settings, std::function<void(absl::Status)> done) = 0;

  // Says that a match still needs the songs of `shuffle`, so that they are not collected.
  virtual void KeepSongs(const std::string& app, const stored::Shuffle& shuffle) = 0;

  // Says that a host has corrected the year of `song`, which is from a shared deck in `settings`.
  virtual void NoteCorrection(const v1::Settings& settings, const stored::Song& song, int year) = 0;

  // Gives an empty URL if there is no preview, or if finding it takes too long.
  virtual void FindPreview(const std::string& payer, const stored::Song& song,
                           std::function<void(Preview)> done) = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_CARD_SOURCE_H_
