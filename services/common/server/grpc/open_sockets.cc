#include "services/common/server/grpc/open_sockets.h"

#include <sys/stat.h>

#include "absl/strings/str_replace.h"
#include "services/common/caller.h"

namespace yearworm {
namespace {

// What one address may hold before it has to leave some for others.
constexpr size_t kSocketAllowance = 256;
constexpr int kSocketsPerSweep = 2000;

// gRPC puts an IPv6 address in brackets, and some releases escape them.
std::string WithoutBrackets(absl::string_view peer) {
  return absl::StrReplaceAll(peer, {{"%5B", ""}, {"%5D", ""}, {"[", ""}, {"]", ""}});
}

uint64_t InodeOf(int socket) {
  struct stat status {};
  return fstat(socket, &status) == 0 ? status.st_ino : 0;
}

}  // namespace

OpenSockets::OpenSockets(int max_connections) : places_(max_connections, kSocketAllowance) {}

bool OpenSockets::Admit(int socket, absl::string_view peer) {
  if (const auto closed = by_socket_.find(socket); closed != by_socket_.end()) Forget(closed);
  Entry entry{WithoutBrackets(peer), InodeOf(socket), places_.Open(NetworkOf(peer))};
  if (!entry.place.Resize(1)) return false;
  by_peer_[entry.peer] = socket;
  by_socket_.emplace(socket, std::move(entry));
  return true;
}

int OpenSockets::Find(absl::string_view peer) const {
  const auto found = by_peer_.find(WithoutBrackets(peer));
  return found == by_peer_.end() ? -1 : found->second;
}

void OpenSockets::Sweep() {
  auto entry = by_socket_.lower_bound(next_to_sweep_);
  for (int i = 0; i < kSocketsPerSweep && entry != by_socket_.end(); ++i) {
    entry = InodeOf(entry->first) == entry->second.inode ? std::next(entry) : Forget(entry);
  }
  next_to_sweep_ = entry == by_socket_.end() ? 0 : entry->first;
}

OpenSockets::Entries::iterator OpenSockets::Forget(Entries::iterator entry) {
  // The peer may have connected again from the same port.
  if (Find(entry->second.peer) == entry->first) by_peer_.erase(entry->second.peer);
  return by_socket_.erase(entry);
}

}  // namespace yearworm
