// The deck service, put together: its methods, its pages, and its work in the background.
#ifndef YEARWORM_SERVICES_DECK_SERVICE_H_
#define YEARWORM_SERVICES_DECK_SERVICE_H_

#include <array>
#include <memory>

#include "services/common/server/server.h"
#include "services/deck/clips/clip_addresses.h"
#include "services/deck/http/clip_site.h"
#include "services/deck/lookup/song_lookup.h"
#include "services/deck/owner.h"
#include "services/deck/postgres/leases.h"

namespace yearworm::deck {

struct DeckOptions {
  int revision_keep_seconds = static_cast<int>(absl::ToInt64Seconds(kDefaultRevisionKeep));
  int clip_address_seconds = static_cast<int>(absl::ToInt64Seconds(ClipOptions().lifetime));
  ClipSiteOptions clip_site;
  Quota app_quota;
  bool offline = false;
  LookupOptions lookups;
  // The `interval` of each music service in `lookups`, as its flag has it.
  std::array<int, 3> intervals_ms{};
};

void AddDeckFlags(Flags& flags, DeckOptions& options);

// Fails with a sentence for the operator. `server` must outlive the service.
absl::StatusOr<std::unique_ptr<Service>> MakeDeckService(Server& server, DeckOptions options);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_SERVICE_H_
