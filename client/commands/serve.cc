#include "client/commands/serve.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/cli/environment.h"
#include "client/commands/commands.h"

namespace yearworm::client {
namespace {

void AppendJson(std::string* out, const Endpoint& endpoint) {
  absl::StrAppend(out, R"({"address":)", JsonString(endpoint.address), R"(,"metrics_url":)",
                  JsonString(endpoint.metrics_url), R"(,"http_url":)",
                  JsonString(endpoint.http_url), R"(,"pid":)", endpoint.pid, "}");
}

// Without the secrets, since a service's output often ends up in a log.
std::string ReportAsText(const ServeReport& report) {
  std::string text;
  const auto add = [&text](absl::string_view service, const Endpoint& endpoint) {
    absl::StrAppendFormat(&text, "%s service at %s, metrics at %s, process %d, HTTP at %s\n",
                          service, endpoint.address, endpoint.metrics_url, endpoint.pid,
                          endpoint.http_url);
  };
  for (const Endpoint& game : report.games) add("Game", game);
  add("Deck", report.deck);
  return text + "Ready. Play with `yearworm play`, and stop with Ctrl-C.";
}

bool IsOfDomain(char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == ':'; }

absl::Status RunServe(const Arguments& arguments, Environment& environment) {
  ServeOptions options = {.domain = arguments.Text("--domain"),
                          .database_url = arguments.Text("--database-url")};
  options.services.host = HostFrom(arguments, options.services.host);
  const bool has_proxy = arguments.Has("--domain");
  if (has_proxy && (options.domain.empty() || !std::ranges::all_of(options.domain, IsOfDomain))) {
    return UsageError(
        "--domain, or YEARWORM_DOMAIN, is a name such as party.example.com, without https:// or a "
        "path.");
  }
  if (has_proxy && !IsLoopback(options.services.host)) {
    return UsageError("With --domain, callers come by way of the proxy, so leave out --host.");
  }
  if (IsLoopback(options.services.host) && !has_proxy) options.reach = Reach::kThisComputer;
  options.services.insist_on_all_ports = has_proxy;
  options.services.port = arguments.Integer("--port").value_or(kServePort);
  options.services.insist_on_port = arguments.Has("--port");
  options.services.replicas = arguments.Integer("--replicas").value_or(1);
  const Output& output = environment.output();
  if (options.database_url.empty()) environment.AnnounceFirstStart();
  return Serve(
      environment.home(), std::move(options),
      [&](const ServeReport& report) {
        output.Line(output.json() ? absl::StrCat("{", ReportAsJsonFields(report), "}")
                                  : ReportAsText(report));
      },
      [&](const std::string& news) { output.Note("yearworm: " + news); });
}

}  // namespace

std::string HostFrom(const Arguments& arguments, const std::string& fallback) {
  return std::string(
      absl::StripSuffix(absl::StripPrefix(arguments.Text("--host", fallback), "["), "]"));
}

Parameter DatabaseUrlParameter() {
  return {.name = "--database-url",
          .help = "Use this PostgreSQL, and start none",
          .value_name = "URL",
          .variable = "YEARWORM_DATABASE_URL"};
}

std::string ReportAsJsonFields(const ServeReport& report) {
  std::string json =
      absl::StrCat(R"("game":[)", absl::StrJoin(report.games, ",", AppendJson), R"(],"deck":)");
  AppendJson(&json, report.deck);
  return absl::StrCat(json, R"(,"database_url":)", JsonString(report.database_url),
                      R"(,"admin_token":)", JsonString(report.admin_token));
}

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Run a private PostgreSQL and both services until interrupted.",
      .details =
          "The services take their other settings from the environment: see their --help.\n"
          "YEARWORM_APP_KEYS=NAME:KEY,... and YEARWORM_PUBLIC_APP_KEYS give both of them apps.\n"
          "With --json, it also prints the database's URL and the admin token.",
      .example = "yearworm serve --host 0.0.0.0 --replicas 3",
      .parameters = {{.name = "--host",
                      .help = "The address to listen on. Default: 127.0.0.1",
                      .value_name = "HOST"},
                     {.name = "--port",
                      .help = "The game service's port, or 0 for any. Default: 7410 if it is free",
                      .type = Type::kInteger,
                      .max = 65535},
                     {.name = "--replicas",
                      .help = "How many game replicas to run. Default: 1",
                      .type = Type::kInteger,
                      .min = 1,
                      .max = 16},
                     {.name = "--domain",
                      .help =
                          "Serve the public, behind a proxy on this computer that has this name",
                      .value_name = "NAME",
                      .variable = "YEARWORM_DOMAIN"},
                     DatabaseUrlParameter()},
      .run = RunServe};
}

}  // namespace yearworm::client
