// How a client steers the calls of one match to one replica. It only saves work: any replica serves
// any match. docs/api.md describes the same for other clients.
#ifndef YEARWORM_API_ROUTING_H_
#define YEARWORM_API_ROUTING_H_

#include <cstddef>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm {

// Where a proxy finds the match's id: in a call's header, or in the query of a WebSocket's URL.
inline constexpr char kMatchHeader[] = "yearworm-match";
inline constexpr char kMatchParameter[] = "match";

// Whether `match_id` has the form of one, and so is safe in a header.
bool IsRoutable(absl::string_view match_id);

// The positions in a list of `count` replicas, in the order in which the match prefers them. When
// the list grows at its end, a match either keeps its first choice or prefers a new replica.
std::vector<size_t> RankReplicas(absl::string_view match_id, size_t count);

}  // namespace yearworm

#endif  // YEARWORM_API_ROUTING_H_
