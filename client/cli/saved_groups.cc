#include "client/cli/saved_groups.h"

#include <sys/file.h>

#include "api/refusal.h"
#include "client/launcher/files.h"
#include "client/launcher/lease.h"

namespace yearworm::client {
namespace {

// Its lines are SECRET=NAME, since only a record's values may hold any text.
constexpr char kGroupsFile[] = "groups";

}  // namespace

std::map<std::string, std::string> SavedGroups::Secrets() const {
  std::map<std::string, std::string> secrets;
  for (const auto& [secret, name] : ReadRecord(home_ / kGroupsFile)) secrets.emplace(name, secret);
  return secrets;
}

absl::StatusOr<std::string> SavedGroups::FindOrAdd(const std::string& name) const {
  ASSIGN_OR_RETURN(const File gate, RunFiles(home_, kGroupsFile).Lock("gate", LOCK_EX));
  Record record = ReadRecord(home_ / kGroupsFile);
  for (const auto& [secret, known] : record) {
    if (known == name) return secret;
  }
  std::string secret = NewSecret();
  record[secret] = name;
  RETURN_IF_ERROR(WriteRecord(home_ / kGroupsFile, record, Durability::kOnDisk));
  return secret;
}

}  // namespace yearworm::client
