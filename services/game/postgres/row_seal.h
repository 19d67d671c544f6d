// Encrypts a row for its way to another replica, which then need not read it from the log.
//
// A row holds answers and names, and PostgreSQL lets any of its users hear and send notifications.
// So the row is sealed: only a replica can read it, or make one.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_ROW_SEAL_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_ROW_SEAL_H_

#include <array>
#include <memory>
#include <string>

#include "absl/strings/string_view.h"
#include "services/game/match/replica_news.h"

namespace yearworm::game {

class RowSeal {
 public:
  // `secret` is one that all replicas have. Only a replica that writes rows of the same `format`
  // can open the seal.
  RowSeal(absl::string_view secret, int format);

  // Letters, digits, "-" and "_". Empty if the row is too large for a notification.
  std::string Seal(const Append& append) const;
  // Null unless `text` is that row of that match.
  std::shared_ptr<const NextRow> Open(const std::string& match_id, int version,
                                      absl::string_view text) const;

 private:
  std::array<unsigned char, 32> key_{};
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_ROW_SEAL_H_
