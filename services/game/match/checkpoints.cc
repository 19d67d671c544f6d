#include "services/game/match/checkpoints.h"

#include <algorithm>
#include <bit>

#include "services/game/rules/checkpoint.h"

namespace yearworm::game {
namespace {

constexpr unsigned kMostPerDoubling = 8;

}  // namespace

bool IsCheckpointDue(const Position& position, int rows) {
  const unsigned version = position.version;
  const unsigned interval = std::max<unsigned>(rows, std::bit_floor(version) / kMostPerDoubling);
  // Matches that keep step do not all store theirs at once.
  return version >= interval &&
         (version + std::hash<std::string>()(position.match_id) % interval) % interval == 0;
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
