// The deck service's table of methods, and the function that answers each.
#ifndef YEARWORM_SERVICES_DECK_APP_METHODS_H_
#define YEARWORM_SERVICES_DECK_APP_METHODS_H_

#include <map>
#include <memory>
#include <optional>

#include "services/common/server/dispatcher.h"
#include "services/deck/clips/clip_addresses.h"
#include "services/deck/deal/dealer.h"
#include "services/deck/findings.h"
#include "services/deck/owner.h"

namespace yearworm::deck {

// What the functions work with, on their lanes' threads.
struct Backend {
  // `lookups` is unset if no music service is to be asked. `metrics` must outlive it.
  Backend(std::optional<LookupOptions> lookups, const ClipOptions& clip_options,
          absl::Duration revision_keep, const Quota& quota, Metrics& metrics)
      : findings(std::move(lookups), metrics),
        clips(std::make_shared<ClipAddresses>(clip_options)),
        dealer(revision_keep, clips, metrics),
        app_quota(quota) {
    for (const char* result : {"stored", "dry_run", "refused"}) {
      imports[result] = &metrics.Counter("yearworm_deck_imports_total",
                                         "Imports, by how they ended.", {{"result", result}});
    }
  }

  Findings findings;
  const std::shared_ptr<ClipAddresses> clips;
  Dealer dealer;
  std::map<std::string, prometheus::Counter*> imports;
  const Quota app_quota;
};

// These are no calls of the API, but are held to limits like one. Each takes and gives a
// google.protobuf.BytesValue.
struct PageRoutes {
  // For a clip's ticket, its audio.
  const Route& clip;
  // For a song's ticket, a serialised ResolvePreviewResponse. With kSearchSuffix, the song's link.
  const Route& song_page;
};

// Adds a row for every call of DeckService. `backend` must last until the dispatcher has stopped.
PageRoutes AddMethods(Dispatcher& dispatcher, Backend& backend);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_METHODS_H_
