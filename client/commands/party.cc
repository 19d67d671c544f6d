// `party`: the servers and the web app, on one port that the room can reach.
#include <unistd.h>

#include <iostream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "api/lan_address.h"
#include "api/refusal.h"
#include "client/cli/environment.h"
#include "client/commands/commands.h"
#include "client/commands/serve.h"
#include "client/deck/library_server.h"
#include "client/play/qr_picture.h"
#include "client/play/terminal.h"

namespace yearworm::client {
namespace {

constexpr int kPartyPort = 7480;
constexpr char kLibraryKey[] = "YEARWORM_LIBRARY_KEY";

// Whether `host` is an IPv4 address of the kind that homes have, which the internet cannot reach.
bool IsHomeAddress(const std::string& host) {
  const std::vector<std::string> parts = absl::StrSplit(host, '.');
  int second = 0;
  if (parts.size() != 4 || !absl::SimpleAtoi(parts[1], &second)) return false;
  return parts[0] == "10" || parts[0] == "127" || (parts[0] == "192" && second == 168) ||
         (parts[0] == "172" && second >= 16 && second < 32);
}

absl::StatusOr<std::string> FindWebApp() {
  Variables variables = CurrentVariables();
  const std::filesystem::path folder =
      variables
          .try_emplace("YEARWORM_WEB_FOLDER", OwnPath().parent_path() / "../share/yearworm/web")
          .first->second;
  if (std::error_code error; std::filesystem::exists(folder / "index.html", error))
    return folder.string();
  return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                 absl::StrCat("The web app is not in ", folder.lexically_normal().string(),
                              ". In a clone, run scripts/party, which builds it."));
}

// Only for someone who sits at this computer's desktop.
void OpenBrowser(const std::string& link, const std::filesystem::path& log) {
  const Variables variables = CurrentVariables();
  if (isatty(STDOUT_FILENO) != 1 ||
      !(variables.contains("DISPLAY") || variables.contains("WAYLAND_DISPLAY"))) {
    return;
  }
  Process::Start(
      {.command = {"/usr/bin/env", "xdg-open", link}, .variables = variables, .log = log})
      .IgnoreError();
}

void Invite(const std::string& url, const std::string& host_url, const Output& output) {
  play::Display display = play::DetectDisplay();
  display.rows = 100;
  for (const play::Line& line : play::DrawQr(url, display, /*min_quiet_zone=*/2)) {
    std::cout << line.Encode(display) << '\n';
  }
  output.Line(absl::StrCat("Open ", url, " on a TV or a phone, or scan the code.\n",
                           "Your own link, which can also add songs: ", host_url,
                           "\nStop with Ctrl-C. Matches are saved."));
}

absl::Status RunParty(const Arguments& arguments, Environment& environment) {
  DeferStopSignals();
  ASSIGN_OR_RETURN(const std::string folder, FindWebApp());
  const std::string host = HostFrom(arguments, "0.0.0.0");
  absl::StatusOr<int> port = ProbePort(host, arguments.Integer("--port").value_or(kPartyPort));
  if (!port.ok() && !arguments.Has("--port")) port = ProbePort(host, 0);
  RETURN_IF_ERROR(port.status());
  const std::string reached_at = host == "0.0.0.0" || host == "::" ? LanAddress() : host;
  const std::string url = (CurrentVariables().contains(kTlsCertificate) ? "https://" : "http://") +
                          AddressOf(reached_at, *port);
  ASSIGN_OR_RETURN(const std::string key, SecretOfHome(environment.home(), kLibraryKey));
  ASSIGN_OR_RETURN(const auto library, LibraryServer::Listen(key));

  const std::filesystem::path log = RunFiles(environment.home(), "party").log();
  ServeOptions options = {
      .services = {.port = arguments.Integer("--port") == 0 ? 0 : kServePort,
                   .party_address = AddressOf(host, *port),
                   .variables = {{"YEARWORM_WEB_FOLDER", folder},
                                 {"YEARWORM_WEB_URL", url},
                                 {"YEARWORM_CLIP_URL", url},
                                 {"YEARWORM_LIBRARY_URL", library->url()},
                                 {kLibraryKey, key},
                                 // The guests have no key, though the home may have apps.
                                 {"YEARWORM_OPEN_TO_ALL", "true"}},
                   .log = log},
      .reach = IsLoopback(host)            ? Reach::kThisComputer
               : IsHomeAddress(reached_at) ? Reach::kHomeNetwork
                                           : Reach::kAnyone,
      .database_url = arguments.Text("--database-url")};
  if (options.database_url.empty()) environment.AnnounceFirstStart();
  const Output& output = environment.output();
  const auto on_ready = [&](const ServeReport& report) {
    library->Start(report.inner_deck_address, report.admin_token);
    const std::string host_url = absl::StrCat(url, "/#host=", key);
    if (output.json()) {
      return output.Line(absl::StrCat("{", ReportAsJsonFields(report), R"(,"web_url":)",
                                      JsonString(url), R"(,"host_url":)", JsonString(host_url),
                                      "}"));
    }
    Invite(url, host_url, output);
    OpenBrowser(host_url, log);
  };
  return Serve(environment.home(), std::move(options), on_ready,
               [&](const std::string& news) { output.Note("yearworm: " + news); });
}

}  // namespace

Command PartyCommand() {
  return {.name = "party",
          .summary = "Start a party: the game in the browsers of a TV and phones.",
          .details =
              "Runs what `serve` runs, and opens one port to the network, for players only.\n"
              "With --json, it prints the line of `serve`, with web_url and host_url.",
          .example = "yearworm party",
          .parameters = {{.name = "--host",
                          .help = "The address to listen on. Default: all of this computer's",
                          .value_name = "HOST"},
                         {.name = "--port",
                          .help = "The web app's port, or 0 for any. Default: 7480 if it is free",
                          .type = Type::kInteger,
                          .max = 65535},
                         DatabaseUrlParameter()},
          .run = RunParty};
}

}  // namespace yearworm::client
