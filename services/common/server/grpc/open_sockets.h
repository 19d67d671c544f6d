// The sockets that have been handed to gRPC.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_GRPC_OPEN_SOCKETS_H_
#define YEARWORM_SERVICES_COMMON_SERVER_GRPC_OPEN_SOCKETS_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "services/common/fair_pool.h"

namespace yearworm {

// gRPC tells neither which socket a call came by, nor when it has closed one. So this remembers the
// first, and looks for the second. Not thread-safe.
class OpenSockets {
 public:
  explicit OpenSockets(int max_connections);

  // False if there are too many, or the peer's address has its share of them.
  [[nodiscard]] bool Admit(int socket, absl::string_view peer);
  // The socket of a call from `peer`, or -1.
  int Find(absl::string_view peer) const;
  // Looks at the next few, and gives the places of those that are closed back.
  void Sweep();

 private:
  struct Entry {
    std::string peer;
    // Tells it from a later socket that has the same number.
    uint64_t inode;
    FairPool::Lease place;
  };
  using Entries = std::map<int, Entry>;

  Entries::iterator Forget(Entries::iterator entry);

  FairPool places_;
  Entries by_socket_;
  absl::flat_hash_map<std::string, int> by_peer_;
  int next_to_sweep_ = 0;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_GRPC_OPEN_SOCKETS_H_
