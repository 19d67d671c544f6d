#include "services/deck/postgres/lookup_turns.h"

#include <memory>

namespace yearworm::deck {
namespace {

// Gives the microseconds until the turn that it has booked, or no row if that is further than $3.
constexpr char kBook[] = R"(
  INSERT INTO deck.lookup_turns AS turns VALUES ($1, clock_timestamp() + $2::interval)
  ON CONFLICT (service) DO UPDATE
  SET next_turn = greatest(turns.next_turn, clock_timestamp()) + $2::interval
  WHERE turns.next_turn < clock_timestamp() + $3::interval
  RETURNING (extract(epoch FROM next_turn - $2::interval - clock_timestamp()) * 1e6)::bigint)";

constexpr char kPause[] = R"(
  UPDATE deck.lookup_turns SET next_turn = greatest(next_turn, clock_timestamp() + $2::interval)
  WHERE service = $1)";

}  // namespace

SharedTurns TurnsIn(Connection& connection) {
  // Each statement in an outage would use up more of the look-up's time.
  const auto reachable = std::make_shared<bool>(true);
  return {.book =
              [&connection, reachable](absl::string_view service, absl::Duration interval,
                                       absl::Duration longest_wait) {
                if (!*reachable) return absl::ZeroDuration();
                const absl::StatusOr<Rows> rows =
                    connection.Query(kBook, {std::string(service), IntervalParameter(interval),
                                             IntervalParameter(longest_wait)});
                *reachable = rows.ok();
                if (!rows.ok()) return absl::ZeroDuration();
                return rows->empty() ? absl::InfiniteDuration()
                                     : absl::Microseconds(rows->Int(0, 0));
              },
          .pause =
              [&connection, reachable](absl::string_view service, absl::Duration pause) {
                *reachable =
                    *reachable &&
                    connection.Query(kPause, {std::string(service), IntervalParameter(pause)}).ok();
              }};
}

}  // namespace yearworm::deck
