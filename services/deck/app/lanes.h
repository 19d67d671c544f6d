// A lane is one kind of work, with threads, a queue and an allowance of memory of its own. So no
// kind can hold up another, and a call that needs no token never waits where a deal does.
#ifndef YEARWORM_SERVICES_DECK_APP_LANES_H_
#define YEARWORM_SERVICES_DECK_APP_LANES_H_

#include <array>
#include <cstddef>

namespace yearworm::deck {

enum class Lane { kDeals, kBrowsing, kQrCodes, kSongs, kImports, kLookUps, kPreviews, kClips };

struct LaneLimits {
  int threads;
  // For requests that are arriving or waiting, and responses that are not yet sent.
  size_t bytes;
  // What a call is charged on top of those, which also bounds the number of calls.
  size_t bytes_per_call;
  // Whether each network and each client gets only a share of `bytes`. Where one request can need
  // more than such a share, the admin may use all, and each app half.
  bool shared = true;
};

// The transport's own state for a call.
inline constexpr size_t kCallBytes = size_t{16} << 10;
// The same, and the 64 KiB that HTTP/2 lets a caller send unasked.
inline constexpr size_t kUnreadCallBytes = size_t{80} << 10;

inline constexpr size_t kLaneCount = 8;

// In the order of Lane.
inline constexpr std::array<LaneLimits, kLaneCount> kLanes = {{
    // Deals.
    {.threads = 4, .bytes = size_t{128} << 20, .bytes_per_call = kCallBytes},
    // Browsing: ListDecks and GetDeck.
    {.threads = 2, .bytes = size_t{64} << 20, .bytes_per_call = kUnreadCallBytes},
    // QR codes. With one thread, strangers cannot keep a second core busy drawing them.
    {.threads = 1, .bytes = size_t{64} << 20, .bytes_per_call = kUnreadCallBytes},
    // Songs: listing, exporting and editing.
    {.threads = 2, .bytes = size_t{96} << 20, .bytes_per_call = kUnreadCallBytes},
    // Imports. One at a time, since each can take hundreds of megabytes.
    {.threads = 1, .bytes = size_t{200} << 20, .bytes_per_call = size_t{1} << 20, .shared = false},
    // Look-ups.
    {.threads = 2, .bytes = size_t{32} << 20, .bytes_per_call = size_t{1} << 20, .shared = false},
    // Previews.
    {.threads = 4, .bytes = size_t{32} << 20, .bytes_per_call = kCallBytes},
    // Clips: their pages and their audio.
    {.threads = 2, .bytes = size_t{64} << 20, .bytes_per_call = kCallBytes},
}};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_LANES_H_
