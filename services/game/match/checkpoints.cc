#include "services/game/match/checkpoints.h"

#include <algorithm>
#include <bit>

#include "services/game/rules/checkpoint.h"

namespace yearworm::game {
namespace {

constexpr unsigned kMostPerDoubling = 8;

}  // namespace

bool IsCheckpointDue(const Append& append, int rows, int seats) {
  const unsigned version = append.after.version;
  const unsigned interval = std::max<unsigned>(rows * std::max(1, seats / rules::kMaxPlayers),
                                               std::bit_floor(version) / kMostPerDoubling);
  // Matches that keep step do not all store theirs at once.
  const size_t offset = std::hash<std::string>()(append.after.match_id) % interval;
  const size_t more = append.later_rows.size();
  return version >= interval && (version + more + offset) % interval <= more;
}

std::string SaveCheckpoint(const rules::State& state, const Receipts& receipts) {
  stored::Checkpoint saved;
  rules::Save(state, *saved.mutable_state());
  for (const auto& [key, first] : receipts) {
    saved.add_request_keys(key);
    saved.add_request_digests(first.digest);
    saved.add_request_versions(first.version);
  }
  return saved.SerializeAsString();
}

bool RestoreCheckpoint(const Checkpoint& checkpoint, rules::State& state, Receipts* receipts) {
  stored::Checkpoint saved;
  if (!saved.ParseFromString(checkpoint.bytes) || saved.state().version() != checkpoint.version ||
      saved.request_digests_size() != saved.request_keys_size() ||
      saved.request_versions_size() != saved.request_keys_size()) {
    return false;
  }
  state = rules::Restore(saved.state());
  if (receipts == nullptr) return true;
  receipts->clear();
  receipts->reserve(saved.request_keys_size());
  for (int i = 0; i < saved.request_keys_size(); ++i) {
    (*receipts)[saved.request_keys(i)] = {saved.request_digests(i), saved.request_versions(i)};
  }
  return true;
}

}  // namespace yearworm::game
