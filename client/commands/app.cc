// `yearworm app`, and its subcommands that change an app.
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/commands/commands.h"
#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

// Sends `request` for the app NAME, and prints the answer as `describe` words it.
template <typename Request, typename Describe>
absl::Status ChangeApp(Request request, const Arguments& arguments, Environment& environment,
                       Describe describe) {
  ASSIGN_OR_RETURN(const GameClient admin, AdminClient(environment, IfStopped::kStart));
  request.set_app(arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const auto response, admin.Call(request));
  environment.output().Print(response, describe(response));
  return absl::OkStatus();
}

auto Says(const char* sentence) {
  return [sentence](const auto& /*response*/) { return sentence; };
}

// In the order of the fields of Quotas.
constexpr std::pair<const char*, const char*> kQuotaFlags[] = {
    {"--creates-per-minute", "New matches a minute, on each replica; 0: no limit"},
    {"--max-live-matches", "Unfinished matches; 0: no limit"},
    {"--max-decks", "Its decks"},
    {"--max-songs", "The songs in them"},
    {"--max-megabytes", "The size of those songs and their clips"}};

std::vector<Parameter> WithQuotaFlags(std::vector<Parameter> parameters) {
  for (const auto& [name, help] : kQuotaFlags) {
    parameters.push_back({.name = name, .help = help, .type = Type::kInteger});
  }
  return parameters;
}

void ReadQuotaFlags(const Arguments& arguments, v1::Quotas& quotas) {
  for (int i = 0; i < std::ssize(kQuotaFlags); ++i) {
    if (const auto limit = arguments.Integer(kQuotaFlags[i].first)) {
      v1::Quotas::GetReflection()->SetInt32(&quotas, v1::Quotas::descriptor()->field(i),
                                            static_cast<int>(*limit));
    }
  }
}

absl::Status CreateApp(const Arguments& arguments, Environment& environment) {
  v1::CreateAppRequest request;
  ReadQuotaFlags(arguments, *request.mutable_quotas());
  return ChangeApp(request, arguments, environment, [](const v1::CreateAppResponse& made) {
    return absl::StrCat("Secret key, for the app's server: ", made.secret_key(),
                        "\nPublic key, for its web pages:    ", made.public_key(),
                        "\nKeep both now. They cannot be shown again.");
  });
}

absl::Status SetSuspended(bool suspended, const Arguments& arguments, Environment& environment) {
  v1::UpdateAppRequest request;
  request.set_suspended(suspended);
  return ChangeApp(request, arguments, environment,
                   Says(suspended ? "The app's keys are refused. Its running matches can finish."
                                  : "The app's keys work again."));
}

absl::Status SetQuotas(const Arguments& arguments, Environment& environment) {
  v1::UpdateAppRequest request;
  v1::Quotas& quotas = *request.mutable_quotas();
  ReadQuotaFlags(arguments, quotas);
  if (!arguments.Has("--reset")) {
    if (quotas.ByteSizeLong() == 0) return UsageError("Give a quota to set, or --reset.");
    ASSIGN_OR_RETURN(const GameClient admin, AdminClient(environment, IfStopped::kStart));
    ASSIGN_OR_RETURN(const v1::ListAppsResponse listed, admin.Call(v1::ListAppsRequest()));
    for (const v1::AppSummary& app : listed.apps()) {
      if (app.name() == arguments.Text("NAME")) quotas = app.quotas();
    }
    ReadQuotaFlags(arguments, quotas);
  }
  return ChangeApp(request, arguments, environment, Says("The quotas are set."));
}

absl::Status DeleteApp(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient admin, AdminClient(environment, IfStopped::kStart));
  v1::DeleteAppRequest request;
  request.set_app(arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const v1::DeleteAppResponse response, admin.Call(request));
  environment.output().Note(
      "The app's keys are refused. Both services are removing what it owns, also if you stop "
      "waiting.");
  absl::Status left;
  while (left.ok()) left = admin.Call(request).status();
  if (!HasReason(left, REASON_APP_NOT_FOUND)) return left;
  environment.output().Print(response, "The app is deleted.");
  return absl::OkStatus();
}

absl::Status IssueKey(const Arguments& arguments, Environment& environment) {
  v1::IssueKeyRequest request;
  request.set_is_public(arguments.Has("--public"));
  return ChangeApp(request, arguments, environment, [](const v1::IssueKeyResponse& issued) {
    return issued.key() + "\nKeep it now. It cannot be shown again.";
  });
}

absl::Status RevokeKey(const Arguments& arguments, Environment& environment) {
  v1::RevokeKeyRequest request;
  request.set_key_id(arguments.Text("KEY_ID"));
  return ChangeApp(request, arguments, environment, Says("The key is revoked."));
}

absl::Status SetWebhook(const Arguments& arguments, Environment& environment) {
  if (arguments.Text("URL").empty() != arguments.Has("--remove")) {
    return UsageError("Give either the webhook's URL or --remove.");
  }
  v1::SetWebhookRequest request;
  request.set_url(arguments.Text("URL"));
  request.set_new_secret(arguments.Has("--new-secret"));
  return ChangeApp(request, arguments, environment, [](const v1::SetWebhookResponse& set) {
    return set.signing_secret().empty() ? "The webhook is removed."
                                        : "Signing secret: " + set.signing_secret();
  });
}

}  // namespace

Command AppCommands() {
  const Parameter name = {.name = "NAME", .help = "The app's name", .required = true};
  Command app = {
      .name = "app",
      .summary = "Look after apps, their keys and webhooks, and read their events and usage.",
      .details =
          "An app is a product that has keys, and owns matches, groups and decks.\n"
          "Set YEARWORM_ADMIN_TOKEN, unless the server is the local one.",
      .example = "yearworm app create quizbot",
      .subcommands = {
          {.name = "create",
           .summary = "Make an app, and print its two keys.",
           .details = "From then on a match needs a key, unless the server has --open-to-all.",
           .example = "yearworm app create quizbot --max-live-matches 50",
           .parameters = WithQuotaFlags({name}),
           .run = CreateApp},
          {.name = "suspend",
           .summary = "Refuse the app's keys, and keep its data.",
           .example = "yearworm app suspend quizbot",
           .parameters = {name},
           .run = std::bind_front(SetSuspended, true)},
          {.name = "resume",
           .summary = "End a suspension.",
           .example = "yearworm app resume quizbot",
           .parameters = {name},
           .run = std::bind_front(SetSuspended, false)},
          {.name = "delete",
           .summary = "Erase the app, and its matches, groups, decks, events and usage, for good.",
           .example = "yearworm app delete quizbot",
           .parameters = {name},
           .run = DeleteApp},
          {.name = "quota",
           .summary = "Set some of the app's limits.",
           .example = "yearworm app quota quizbot --max-decks 20",
           .parameters = WithQuotaFlags({name,
                                         {.name = "--reset",
                                          .help = "Set the others back to the defaults",
                                          .type = Type::kSwitch}}),
           .run = SetQuotas},
          {.name = "key",
           .summary = "Issue another key.",
           .example = "yearworm app key quizbot --public",
           .parameters = {name,
                          {.name = "--public",
                           .help = "One that may sit in a web page",
                           .type = Type::kSwitch}},
           .run = IssueKey},
          {.name = "revoke",
           .summary = "Make a key useless.",
           .example = "yearworm app revoke quizbot ywsk_5f0c21aa",
           .parameters = {name,
                          {.name = "KEY_ID", .help = "As `app list` shows it", .required = true}},
           .run = RevokeKey},
          {.name = "webhook",
           .summary = "Have the app's events sent to an address, and print the signing secret.",
           .example = "yearworm app webhook quizbot https://quiz.example.com/events",
           .parameters =
               {name,
                {.name = "URL", .help = "Where each event is posted"},
                {.name = "--new-secret",
                 .help = "Replace the signing secret",
                 .type = Type::kSwitch},
                {.name = "--remove", .help = "Send no more events", .type = Type::kSwitch}},
           .run = SetWebhook}}};
  for (Command& reading : AppReadingCommands()) app.subcommands.push_back(std::move(reading));
  return app;
}

}  // namespace yearworm::client
