#include "tests/simulator/feed_reader.h"

#include <algorithm>

#include "api/refusal.h"
#include "services/game/match/appends.h"

namespace yearworm::game::simulator {

void FeedReader::ReadOn() {
  World& world = cluster_.world;
  const bool is_last = cluster_.closing && cluster_.IsAtRest();
  v1::ListEventsRequest request;
  if (!read_.empty()) request.set_after(read_.back().cursor());
  request.set_page_size(world.Between(1, 3));
  request.set_wait_seconds(cluster_.closing ? 0 : world.Between(0, 1));
  const auto answered = [this, is_last](const absl::Status& status,
                                        const google::protobuf::Message& response) {
    if (HasReason(status, REASON_BAD_CURSOR)) {
      Require(era_ != cluster_.database.era(), "a cursor outlasts every fault but a restore");
      read_.clear();
    } else if (status.ok()) {
      const auto& page = static_cast<const v1::ListEventsResponse&>(response);
      done_ = is_last && page.events().empty();
      Take(page);
    }
    if (!done_) cluster_.world.After(cluster_.world.Millis(20, 300), [this] { ReadOn(); });
  };
  const auto check = [this, sent_era = era_](const absl::Status& status,
                                             const google::protobuf::Message& response) {
    if (!status.ok()) return;
    for (const v1::AppEvent& event :
         static_cast<const v1::ListEventsResponse&>(response).events()) {
      const uint64_t marks = MarksIn(event.SerializeAsString());
      Require(marks == 0 || sent_era != cluster_.database.era() ||
                  (marks & cluster_.auditor.NeverShown(event.match_id())) == 0,
              "no answer leaks in an event");
    }
  };
  cluster_.Call("ListEvents", kAppKey, request.SerializeAsString(), check, answered);
}

void FeedReader::Take(const v1::ListEventsResponse& page) {
  for (const v1::AppEvent& event : page.events()) {
    Require(std::ranges::count(read_, event.cursor(), &v1::AppEvent::cursor) == 0,
            "an event is read once");
    ++cluster_.coverage["the feed had " + event.kind()];
    read_.push_back(event);
  }
}

void FeedReader::CheckAll() const {
  for (const auto& [id, match] : cluster_.database.matches()) {
    // A match that was deleted can be made again under its id, so only its last life counts.
    std::vector<std::string> told;
    for (const v1::AppEvent& event : read_) {
      if (event.match_id() == id && event.kind() != kSongReportedKind) told.push_back(event.kind());
    }
    std::vector<std::string> expected;
    for (const auto& stored : match.rows) {
      if (match.listing.app.empty()) break;
      if (FindEvent(stored->row.outcome, v1::Event::kMatchStarted))
        expected.emplace_back(kMatchStartedKind);
      if (FindEvent(stored->row.outcome, v1::Event::kMatchFinished))
        expected.emplace_back(kMatchEndedKind);
    }
    if (cluster_.database.WasDeleted(id) && told.size() > expected.size()) {
      told.erase(told.begin(), told.end() - std::ssize(expected));
    }
    Require(told == expected, "the feed has each start and each end once, in order");
  }
  for (const StoredEvent& stored : cluster_.database.events()) {
    const v1::AppEvent& event = stored.added.event;
    const rules::State* state = cluster_.auditor.StateOf(event.match_id());
    if (state == nullptr || cluster_.database.WasDeleted(event.match_id())) continue;
    for (int seat = 0; seat < event.results().seats_size(); ++seat) {
      const v1::SeatResults& result = event.results().seats(seat);
      const rules::Player& player = state->players[seat];
      Require(result.rank() == player.rank, "an ending has its match's results");
      Require(result.player().name() == (player.erased ? "" : player.name),
              "an erasure reaches the feed");
    }
  }
}

}  // namespace yearworm::game::simulator
