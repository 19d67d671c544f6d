// `status`.
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/backup/backups.h"
#include "client/commands/commands.h"
#include "client/text/safe_text.h"
#include "grpc/health/v1/health.pb.h"
#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::client {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

// Both forms of the report, as they are built.
struct StatusReport {
  std::vector<std::string> lines;
  std::vector<std::string> fields;
  int answering = 0;
  bool all_ready = true;
};

// "ready", "not ready" or "unreachable".
std::string StateOf(const std::string& address, const TlsOptions& tls) {
  const auto replica = Replicas::Open("service", {address}, tls);
  if (!replica.ok()) return "unreachable";
  HealthCheckResponse health;
  const absl::Status asked = (*replica)->Call(
      {.patience = absl::Seconds(3)}, [&](const auto& channel, grpc::ClientContext& context) {
        return CallOnce(channel, context, "/grpc.health.v1.Health/Check", HealthCheckRequest(),
                        health);
      });
  if (!asked.ok()) return "unreachable";
  return health.status() == HealthCheckResponse::SERVING ? "ready" : "not ready";
}

void AddReplicas(const std::string& kind, const std::vector<std::string>& addresses,
                 const TlsOptions& tls, StatusReport& report) {
  std::vector<std::string> objects;
  for (const std::string& address : addresses) {
    const std::string state = StateOf(address, tls);
    report.answering += state == "unreachable" ? 0 : 1;
    report.all_ready &= state == "ready";
    report.lines.push_back(absl::StrFormat(
        "The %s service at %s is %s.%s", kind, SafeText(address), state,
        state == "not ready" ? " It is stopping, or waits for PostgreSQL: see its log." : ""));
    objects.push_back(
        absl::StrFormat(R"({"address":%s,"state":"%s"})", JsonString(address), state));
  }
  report.fields.push_back(absl::StrFormat(R"("%s":[%s])", kind, absl::StrJoin(objects, ",")));
}

void AddHome(const std::filesystem::path& home, StatusReport& report) {
  report.lines.push_back(absl::StrCat("The home is ", SafeText(home.string()), "."));
  report.fields.push_back(R"("home":)" + JsonString(home.string()));
  const std::optional<LastBackup> last = LastBackupOf(home);
  if (!last) return report.lines.push_back("It has had no backup.");
  report.lines.push_back(absl::StrCat("Its last backup is ", SafeText(last->file), ", of ",
                                      absl::FormatTime("%F %T", last->time, absl::LocalTimeZone()),
                                      "."));
  report.fields.push_back(
      absl::StrFormat(R"("last_backup":{"file":%s,"time":"%s"})", JsonString(last->file),
                      absl::FormatTime("%FT%TZ", last->time, absl::UTCTimeZone())));
}

// Without the admin token, there is nothing to add.
void AddWebhooks(Environment& environment, StatusReport& report) {
  const absl::StatusOr<GameClient> admin = AdminClient(environment, IfStopped::kFail);
  if (!admin.ok() || admin->token().empty()) return;
  const auto listed = admin->Call(game::v1::ListAppsRequest());
  if (!listed.ok()) return;
  std::vector<std::string> names;
  for (const game::v1::AppSummary& app : listed->apps()) {
    if (!app.webhook().has_failing_since()) continue;
    report.lines.push_back(absl::StrCat("The webhook of ", SafeText(app.name()),
                                        " is failing: ", SafeText(app.webhook().last_failure())));
    names.push_back(JsonString(app.name()));
  }
  report.fields.push_back(absl::StrCat(R"("failing_webhooks":[)", absl::StrJoin(names, ","), "]"));
}

absl::Status RunStatus(const Arguments& /*arguments*/, Environment& environment) {
  StatusReport report;
  const bool local = environment.server().empty();
  if (local) AddHome(environment.home(), report);
  const absl::StatusOr<std::vector<std::string>> games =
      environment.GameAddresses(IfStopped::kFail);
  if (!games.ok()) report.lines.push_back(MessageOf(games.status()));
  AddReplicas("game", games.value_or(std::vector<std::string>()), environment.tls(), report);
  const absl::StatusOr<std::shared_ptr<Replicas>> deck = environment.Deck(IfStopped::kFail);
  AddReplicas("deck", deck.ok() ? (*deck)->addresses() : std::vector<std::string>(),
              environment.deck_tls(), report);
  const bool ready = games.ok() && report.all_ready;
  if (ready) AddWebhooks(environment, report);

  const Output& output = environment.output();
  output.Line(output.json() ? absl::StrFormat(R"({"ready":%s,%s})", ready ? "true" : "false",
                                              absl::StrJoin(report.fields, ","))
                            : absl::StrJoin(report.lines, "\n"));
  if (ready) return absl::OkStatus();
  return AlreadyReported(
      report.answering == 0
          ? Refusal(absl::StatusCode::kUnavailable, kUnreachable, "No server answers.")
          : absl::FailedPreconditionError("A replica is not ready."));
}

}  // namespace

Command StatusCommand() {
  return {
      .name = "status",
      .summary = "Say whether the servers are ready, and when the last backup was.",
      .details = "Exit status: 0 if all are ready, 1 if some are not, and 3 if none answers.",
      .example =
          "yearworm status\nyearworm status --server localhost:7410 --deck-server localhost:7420",
      .run = RunStatus};
}

}  // namespace yearworm::client
