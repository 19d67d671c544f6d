#include "client/launcher/services.h"

#include <sys/resource.h>

#include <csignal>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "nlohmann/json.hpp"

namespace yearworm::client {
namespace {

constexpr char kLoopback[] = "127.0.0.1";
constexpr char kDeckProgram[] = "yearworm-deck";
constexpr char kGameProgram[] = "yearworm-game";
// With the first replica on 7410, these give the services' own defaults: metrics one port up, and
// the deck service on 7420.
constexpr int kPortsForEach = 2;
constexpr int kDeckOffset = 10;

constexpr absl::Duration kSlowestStart = absl::Seconds(30);
constexpr absl::Duration kSlowestStop = absl::Seconds(30);
// Between the starts of a service that dies before it is ready.
constexpr absl::Duration kRestartInterval = absl::Milliseconds(500);

int OffsetOfReplica(int index) {
  const int offset = index * kPortsForEach;
  return offset < kDeckOffset ? offset : offset + kPortsForEach;
}

// `port` if it is free, and otherwise 0.
int IfFree(const std::string& host, int port) {
  return port <= 0xffff && ProbePort(host, port).ok() ? port : 0;
}

// Every connection is a file, and the usual soft limit is 1024.
void RaiseFileLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

std::string AddressOf(const std::string& host, int port) {
  return absl::StrContains(host, ':') ? absl::StrCat("[", host, "]:", port)
                                      : absl::StrCat(host, ":", port);
}

std::string DialAddress(const std::string& address) {
  absl::string_view port = address;
  if (absl::ConsumePrefix(&port, "0.0.0.0:") || absl::ConsumePrefix(&port, "[::]:")) {
    return absl::StrCat(kLoopback, ":", port);
  }
  return address;
}

Services::~Services() {
  if (members_.empty()) return;
  const int stop = options_.drain ? SIGTERM : SIGKILL;
  // The replicas first, since the calls that they finish may need cards.
  const absl::Time deadline = absl::Now() + kSlowestStop;
  for (size_t i = 1; i < members_.size(); ++i) members_[i].process.Signal(stop);
  for (size_t i = 1; i < members_.size(); ++i) {
    members_[i].process.AwaitEndOrKill(deadline - absl::Now());
  }
  members_.front().process.Signal(stop);
  members_.front().process.AwaitEndOrKill(kSlowestStop);
}

absl::Status Services::Start() {
  RETURN_IF_ERROR(ProbePort(options_.host, options_.insist_on_port ? options_.port : 0).status());
  RaiseFileLimit();
  taken_offsets_ = {kDeckOffset, kDeckOffset + 1};
  for (int i = 0; i < options_.replicas; ++i) {
    taken_offsets_.insert({OffsetOfReplica(i), OffsetOfReplica(i) + 1});
  }
  RETURN_IF_ERROR(has_tls() ? AddPlain(kDeckProgram) : Add(kDeckProgram, kDeckOffset));
  RETURN_IF_ERROR(AwaitReady(members_.front()));
  if (has_tls()) RETURN_IF_ERROR(Add(kDeckProgram, kDeckOffset));
  for (int i = 0; i < options_.replicas; ++i) {
    RETURN_IF_ERROR(Add(kGameProgram, OffsetOfReplica(i)));
  }
  if (has_tls()) RETURN_IF_ERROR(AddPlain(kGameProgram));
  for (size_t i = 1; i < members_.size(); ++i) RETURN_IF_ERROR(AwaitReady(members_[i]));
  return absl::OkStatus();
}

absl::Status Services::AddPlain(const std::string& program) {
  const std::string any_port = AddressOf(kLoopback, 0);
  return Launch(members_.emplace_back(
      Member{.program = program,
             .plain = true,
             .endpoint = {.address = any_port,
                          .metrics_url = absl::StrCat("http://", any_port, "/metrics")},
             .http_address = options_.http ? any_port : ""}));
}

absl::Status Services::Add(const std::string& program, int offset) {
  int port = 0;
  int metrics_port = 0;
  int http_port = 0;
  if (options_.port != 0) {
    const bool insist = options_.insist_on_all_ports || (options_.insist_on_port && offset == 0);
    port = options_.port + offset;
    if (!insist) port = IfFree(options_.host, port);
    metrics_port = IfFree(kLoopback, options_.port + offset + 1);
    http_port = options_.port + TakeSpareOffset(offset);
    if (!options_.insist_on_all_ports) http_port = IfFree(options_.host, http_port);
  }
  Member& member = members_.emplace_back();
  member.program = program;
  member.endpoint.address = AddressOf(options_.host, port);
  if (options_.http) member.http_address = AddressOf(options_.host, http_port);
  if (offset == 0 && !options_.party_address.empty()) member.http_address = options_.party_address;
  member.endpoint.metrics_url = absl::StrCat("http://", kLoopback, ":", metrics_port, "/metrics");
  return Launch(member);
}

int Services::TakeSpareOffset(int offset) {
  while (!taken_offsets_.insert(offset).second) ++offset;
  return offset;
}

absl::Status Services::Launch(Member& member) {
  ProcessOptions process = {
      .command = {OwnPath().parent_path() / member.program, "--listen", member.endpoint.address,
                  "--metrics-listen",
                  absl::StrReplaceAll(member.endpoint.metrics_url,
                                      {{"http://", ""}, {"/metrics", ""}})},
      .variables = options_.variables,
      .log = options_.log,
      .pipe_output = true,
      // They hold nothing that is not committed, and the next run needs their ports at once.
      .orphan_signal = SIGKILL};
  process.variables["YEARWORM_HTTP_LISTEN"] = member.http_address;
  if (member.plain) {
    process.variables.erase(kTlsCertificate);
    process.variables.erase("YEARWORM_TLS_KEY");
  }
  if (&member != &members_.front()) process.variables.erase("YEARWORM_CLIP_LISTEN");
  if (member.program == kGameProgram) {
    process.variables.erase("YEARWORM_DECK_TLS");
    process.variables.erase("YEARWORM_DECK_TLS_CA");
    process.variables["YEARWORM_DECK_SERVER"] = DialAddress(inner_deck().address);
    if (options_.http) {
      process.variables["YEARWORM_DECK_HTTP_URL"] =
          "http://" + DialAddress(members_.front().http_address);
    }
  }
  if (member.http_address == options_.party_address && options_.http) {
    process.variables["YEARWORM_HTTP_FOR_PLAYERS"] = "true";
  } else if (!options_.party_address.empty()) {
    // The players' requests come by way of the replica, which says whose they are.
    process.variables["YEARWORM_ADDRESS_HEADER"] = "x-forwarded-for";
  }
  member.announced = false;
  member.start_time = absl::Now();
  ASSIGN_OR_RETURN(member.process, Process::Start(process));
  member.endpoint.pid = member.process.pid();
  return absl::OkStatus();
}

absl::Status Services::AwaitReady(Member& member) {
  const auto failure = [&](absl::string_view what) {
    return Refusal(
        absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
        absl::StrCat(member.program, " ", what, "; ",
                     options_.log.empty() ? "its log above" : options_.log.string(), " says why."));
  };
  nlohmann::json ready;
  while (!(ready = nlohmann::json::parse(member.process.ReadLine(absl::Milliseconds(50)), nullptr,
                                         /*allow_exceptions=*/false))
              .is_object()) {
    if (AwaitStopSignal(absl::ZeroDuration())) return absl::CancelledError("Stopped.");
    if (!member.process.IsRunning()) return failure("stopped before it was ready");
    if (absl::Now() > member.start_time + kSlowestStart) return failure("did not become ready");
  }
  member.announced = true;
  member.endpoint.address = ready.value("address", "");
  member.endpoint.metrics_url = ready.value("metrics_url", "");
  member.endpoint.http_url = ready.value("http_url", "");
  member.http_address = member.endpoint.http_url.substr(member.endpoint.http_url.rfind('/') + 1);
  return absl::OkStatus();
}

std::vector<std::string> Services::Tend() {
  BoundLog(options_.log);
  std::vector<std::string> news;
  for (Member& member : members_) {
    if (member.process.IsRunning()) continue;
    member.announced |= !member.process.ReadLine(absl::ZeroDuration()).empty();
    if (!member.announced && absl::Now() < member.start_time + kRestartInterval) continue;
    const std::string death = absl::StrCat(member.program, " at ", member.endpoint.address,
                                           " ended with ", member.process.DescribeEnd(), ". ");
    const absl::Status status = Launch(member);
    news.push_back(status.ok()
                       ? absl::StrCat(death, "It runs again as process ", member.endpoint.pid, ".")
                       : absl::StrCat(death, status.message()));
  }
  return news;
}

std::vector<Endpoint> Services::games() const {
  std::vector<Endpoint> games;
  for (const Member& member : members_) {
    if (member.program == kGameProgram && !member.plain) games.push_back(member.endpoint);
  }
  return games;
}

std::vector<Endpoint> Services::inner_games() const {
  return has_tls() ? std::vector{members_.back().endpoint} : games();
}

}  // namespace yearworm::client
