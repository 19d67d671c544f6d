// What the deck service knows about each RPC: who may call it, how large its request may be, on
// which threads it runs, and the function that answers it.
#ifndef YEARWORM_SERVICES_DECK_APP_METHOD_H_
#define YEARWORM_SERVICES_DECK_APP_METHOD_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/deck/app/access.h"
#include "services/deck/app/lanes.h"
#include "services/deck/app/request_limits.h"
#include "services/deck/owner.h"

namespace yearworm {
class Connection;
}  // namespace yearworm

namespace yearworm::deck {

class ClipAddresses;
class Dealer;
class Findings;
struct ImportCounters;

// What a method's function gets beside its request. Valid until the function returns.
struct Call {
  // Who the caller has shown themselves to be.
  const Owner& owner;
  // Whether they have shown the admin token.
  bool is_operator;
  absl::Time arrival;
  // Whether the caller has stopped waiting.
  std::function<bool()> cancelled;
  Connection& database;
  Dealer& dealer;
  Findings& findings;
  ClipAddresses& clips;
  ImportCounters& imports;
};

struct Method {
  // As in the proto, such as "ListDecks".
  std::string name;
  Access access;
  Lane lane;
  RequestLimits limits;
  // Takes and gives binary Protobuf, and blocks. Refuses as ParseRequest() does, or as the API
  // says.
  absl::StatusOr<std::string> (*answer)(Call& call, const RequestLimits& limits,
                                        std::string request);
};

// Every RPC of yearworm.deck.v1.DeckService. Every transport serves exactly these.
const std::vector<Method>& Methods();

// Not an RPC, but held to limits like one: takes a clip's ticket, and gives its audio.
const Method& ClipMethod();
// The same for a song's page. For a ticket it gives a serialised ResolvePreviewResponse, and for
// one with kSearchSuffix the song's link.
const Method& SongPageMethod();

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_METHOD_H_
