// A deck service and game replicas, as children of this process.
#ifndef YEARWORM_CLIENT_LAUNCHER_SERVICES_H_
#define YEARWORM_CLIENT_LAUNCHER_SERVICES_H_

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "client/launcher/process.h"

namespace yearworm::client {

inline constexpr char kTlsCertificate[] = "YEARWORM_TLS_CERT";

struct ServicesOptions {
  std::string host = "127.0.0.1";
  // The first replica's port. The other listeners follow it where those ports are free. 0: any.
  int port = 0;
  // Whether to fail if `port` is taken, and not pick another.
  bool insist_on_port = false;
  int replicas = 1;
  // Whether to fail if any other port for calls is taken, since a proxy expects them all.
  bool insist_on_all_ports = false;
  // Whether the services listen for HTTP as well.
  bool http = false;
  // HOST:PORT for the first replica's HTTP port, which is then for players only. Empty: it is like
  // the others.
  std::string party_address;
  // Whether calls in flight get to finish at the end. Without that, the services are killed.
  bool drain = true;
  // The services' whole environment, with the database and the tokens.
  Variables variables;
  // Empty: they log to standard error.
  std::filesystem::path log;
};

struct Endpoint {
  std::string address;
  std::string metrics_url;
  // Empty without HTTP.
  std::string http_url;
  int pid = 0;
};

// HOST:PORT, with brackets around an IPv6 address.
std::string AddressOf(const std::string& host, int port);

// `address`, with loopback for a wildcard host.
std::string DialAddress(const std::string& address);

// For one thread of a process that has called DeferStopSignals. The services are stopped with this
// object, and killed if that thread ends first. Their programs are beside this one.
class Services {
 public:
  explicit Services(ServicesOptions options) : options_(std::move(options)) {}
  ~Services();

  // Returns once all are ready, or with CANCELLED on a stop signal.
  absl::Status Start();

  // Starts any that have died again, on the same ports. Returns a sentence for each.
  std::vector<std::string> Tend();

  // These are for after Start has succeeded. The first two are what was asked for.
  const Endpoint& deck() const { return members_[has_tls() ? 1 : 0].endpoint; }
  std::vector<Endpoint> games() const;
  // Those for the programs on this computer. They are the same, unless there is a certificate:
  // nothing says that this computer trusts it, or is known to itself by its name. Then each service
  // has one more replica, on loopback and without TLS.
  const Endpoint& inner_deck() const { return members_.front().endpoint; }
  std::vector<Endpoint> inner_games() const;

 private:
  struct Member {
    std::string program;
    // Whether it is one of those that a certificate adds.
    bool plain = false;
    Endpoint endpoint;
    // HOST:PORT, or empty.
    std::string http_address;
    Process process;
    // Whether this run has become ready.
    bool announced = false;
    absl::Time start_time;
  };

  bool has_tls() const { return options_.variables.contains(kTlsCertificate); }
  absl::Status AddPlain(const std::string& program);
  // `offset` is from the first replica's port.
  absl::Status Add(const std::string& program, int offset);
  // The first port above `offset` that no other listener is meant to have, as an offset too.
  int TakeSpareOffset(int offset);
  absl::Status Launch(Member& member);
  absl::Status AwaitReady(Member& member);

  const ServicesOptions options_;
  // The inner deck service comes first.
  std::vector<Member> members_;
  std::set<int> taken_offsets_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_SERVICES_H_
