// Each app's events, in the order in which they are read. The rows of MatchLog add most of them.
//
// An event is stored without a position. Whoever reads a feed first gives its committed events the
// next positions, one reader at a time. So an event that commits late is put behind all that anyone
// has seen, and no cursor can skip it.
#ifndef YEARWORM_SERVICES_GAME_MATCH_EVENT_FEED_H_
#define YEARWORM_SERVICES_GAME_MATCH_EVENT_FEED_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "services/game/match/match_log.h"

namespace yearworm::game {

inline constexpr char kMatchStartedKind[] = "match.started";
inline constexpr char kMatchEndedKind[] = "match.ended";
inline constexpr char kSongReportedKind[] = "song.reported";

inline absl::Status BadCursor() {
  return Refusal(
      REASON_BAD_CURSOR,
      "That cursor is not one of this app's, or a restore of the database has undone its "
      "event. Read from the start, without a cursor.");
}

// Position 0 is before the first event.
struct Cursor {
  static absl::StatusOr<Cursor> Parse(absl::string_view text) {
    const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(text, '-');
    Cursor cursor;
    if (text.empty() || (absl::SimpleAtoi(parts.first, &cursor.position) && cursor.position > 0 &&
                         absl::SimpleHexAtoi(parts.second, &cursor.event_id))) {
      return cursor;
    }
    return BadCursor();
  }
  std::string Text() const { return absl::StrFormat("%d-%016x", position, event_id); }

  int64_t position = 0;
  // After a restore, it tells this event from another at the same position.
  uint64_t event_id = 0;
};

// Calls `visit` with each person and team of an event.
template <typename Visit>
void ForEachParticipant(v1::AppEvent& event, Visit visit) {
  if (!event.has_results()) return;
  for (v1::SeatResults& seat : *event.mutable_results()->mutable_seats()) {
    visit(*seat.mutable_player(), seat.is_team());
    for (v1::Participant& member : *seat.mutable_members()) visit(member, false);
  }
}

// A report that a player has made, outside the log.
struct NewReport {
  // As in Append. An event whose id is there already is not added again.
  std::string app;
  NewEvent event;
  std::string deck_notes;
  // Whether the notes wait for the match's end. They name a song that the deck's owner must not
  // learn while it is face down.
  bool is_held = false;
};

// Those of one match or, if its id is empty, those of one of an app's people.
struct NamesToErase {
  std::string match_id;
  std::string app;
  std::string person_id;
};

// It keeps the promises of MatchLog, and is held to them by the same tests.
class EventFeed {
 public:
  // A page ends with the event that takes it past this.
  static constexpr int kPageBytes = 1 << 20;

  virtual ~EventFeed() = default;

  // Refuses with BAD_CURSOR, or with EVENTS_EXPIRED.
  virtual void ReadEvents(const std::string& owner, const std::string& app, Cursor after, int limit,
                          Done<std::vector<v1::AppEvent>> done) = 0;

  // Whether ReadEvents() is worth a try. Those who ask at the same time share a round trip.
  virtual void HasEventsAfter(const std::string& owner, const std::string& app, int64_t position,
                              Done<bool> done) = 0;

  // These two give whether they changed an event.
  virtual void AddReport(const std::string& owner, NewReport report, Done<bool> done) = 0;
  virtual void EraseNames(const std::string& owner, NamesToErase names, Done<bool> done) = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_EVENT_FEED_H_
