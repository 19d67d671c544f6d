// Stores a whole deck at once.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_WHOLE_DECK_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_WHOLE_DECK_H_

#include <functional>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "services/deck/owner.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// `songs` are normalised. Refuses with BAD_DECK_NAME, DECK_EXISTS or DECK_QUOTA_EXCEEDED.
absl::StatusOr<v1::Deck> CreateDeck(Connection& connection, const Owner& owner,
                                    absl::string_view name,
                                    const std::vector<v1::Song>& songs = {});

// Refuses as CreateDeck and ImportPlaylist do. Stores nothing once `cancelled` returns true.
absl::StatusOr<v1::ImportDeckResponse> ImportDeck(Connection& connection, const Owner& owner,
                                                  const v1::ImportDeckRequest& request,
                                                  const std::function<bool()>& cancelled);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_WHOLE_DECK_H_
