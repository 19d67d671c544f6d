// How large the deck service's requests may be, and the lanes in which its calls run.
#ifndef YEARWORM_SERVICES_DECK_APP_LIMITS_H_
#define YEARWORM_SERVICES_DECK_APP_LIMITS_H_

#include "services/common/server/memory_budget.h"
#include "services/common/server/request_limits.h"
#include "services/deck/import/limits.h"

namespace yearworm::deck {

// Room for the longest song or filter.
inline constexpr RequestLimits kSmallRequest = {size_t{128} << 10, 10'000};
// Room for the longest history.
inline constexpr RequestLimits kDealRequest = {size_t{2} << 20, 150'000};
// Room for the tags of 100 files.
inline constexpr RequestLimits kAudioFilesRequest = {size_t{2} << 20, 20'000};
// Room for 5,000 songs with every list full, though not with the longest entries.
inline constexpr RequestLimits kManySongsRequest = {size_t{16} << 20, 550'000};
// Room for a file at the limit and a found year for each of its rows. A file that is a little too
// large is then refused by the importer, whose message is clearer.
inline constexpr RequestLimits kImportRequest = {kMaxImportBytes + (size_t{16} << 20),
                                                 4 * kMaxImportRows + 100};

inline constexpr LaneLimits kDealsLane = {4, size_t{128} << 20, kCallBytes};
// ListDecks and GetDeck.
inline constexpr LaneLimits kBrowsingLane = {2, size_t{64} << 20, kUnreadCallBytes};
// With one thread, strangers cannot keep a second core busy drawing QR codes.
inline constexpr LaneLimits kQrCodesLane = {1, size_t{64} << 20, kUnreadCallBytes};
// Listing, exporting and editing.
inline constexpr LaneLimits kSongsLane = {2, size_t{96} << 20, kUnreadCallBytes};
// One at a time, since each can take hundreds of megabytes.
inline constexpr LaneLimits kImportsLane = {1, size_t{200} << 20, size_t{1} << 20,
                                            /*shared=*/false};
inline constexpr LaneLimits kLookUpsLane = {2, size_t{68} << 20, size_t{1} << 20, /*shared=*/false};
inline constexpr LaneLimits kPreviewsLane = {4, size_t{32} << 20, kCallBytes};
// Their pages and their audio.
inline constexpr LaneLimits kClipsLane = {2, size_t{64} << 20, kCallBytes};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_LIMITS_H_
