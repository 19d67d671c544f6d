// Reads a list of packs, whose format docs/packs.md gives.
#ifndef YEARWORM_CLIENT_DECK_PACK_LIST_H_
#define YEARWORM_CLIENT_DECK_PACK_LIST_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/deck/packs.h"

namespace yearworm::client {

struct PackList {
  // The address or folder that the packs' paths start from.
  std::string source;
  std::string credit;
  std::string licence;
  std::vector<Pack> packs;
};

// The list in `file`, or Yearworm's own if that is empty. Refuses as ReadPlaylist() does, or with
// BAD_PACK_LIST.
absl::StatusOr<PackList> ReadPackList(const std::string& file);

inline constexpr char kListVariable[] = "YEARWORM_PACK_LIST";
inline constexpr char kSourceVariable[] = "YEARWORM_PACKS_URL";

// The list and the source that those variables name, or else Yearworm's own.
absl::StatusOr<PackList> UsualPackList();

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_PACK_LIST_H_
