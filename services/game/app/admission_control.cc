#include "services/game/app/admission_control.h"

#include "api/refusal.h"
#include "services/common/server_refusals.h"
#include "services/game/match/appends.h"
#include "services/game/match/identifiers.h"
#include "services/game/match/watch_code.h"

namespace yearworm::game {
namespace {

constexpr size_t kMinGroupSecretBytes = 20;
constexpr int64_t kSettingsShare = 16;

absl::Status CheckRate(absl::Duration wait, int64_t limit, absl::string_view what) {
  if (wait == absl::ZeroDuration()) return absl::OkStatus();
  return WithRetryDelay(Refusal(REASON_RATE_LIMITED, "The limit is {limit} {unit}. Wait a little.",
                                {{"limit", limit}, {"unit", what}}),
                        wait);
}

absl::Status BadAppKey(absl::string_view message) { return Refusal(REASON_BAD_APP_KEY, message); }

// `key` may be null.
absl::StatusOr<std::string> GroupId(const AppKey* key, const std::string& group) {
  if (group.empty()) return "";
  if (!rules::IsUsableId(group)) {
    return Refusal(REASON_BAD_GROUP, "A group has at most {max} bytes, and no control characters.",
                   {{"max", rules::kMaxIdBytes}});
  }
  if (key != nullptr && !key->is_public) return DeriveGroupId(key->name, group);
  if (group.size() >= kMinGroupSecretBytes)
    return DeriveSecretGroupId(key != nullptr ? key->name : "", group);
  return Refusal(REASON_BAD_GROUP,
                 "Without an app's secret key, a group is a random secret of at least {min} bytes. "
                 "Use a UUID, and keep it.",
                 {{"min", kMinGroupSecretBytes}});
}

}  // namespace

absl::Status BadGroup(absl::string_view message) { return Refusal(REASON_BAD_GROUP, message); }

Requester AsTrusted(const Caller& caller) {
  return {.trusted = true, .account = AccountOf(caller)};
}

absl::Status RequireAdmin(const Caller& caller) {
  if (caller.role == Caller::Role::kOperator) return absl::OkStatus();
  if (caller.role == Caller::Role::kOperatorWithoutTls) return AdminNeedsTls();
  return Refusal(REASON_BAD_TOKEN,
                 "This needs the server's admin token, which is missing or wrong.");
}

absl::Status RequireApp(const Caller& caller) {
  if (caller.app() != nullptr) return absl::OkStatus();
  return BadAppKey("This needs an app's secret key, which the server's operator gives out.");
}

Requester AsNewcomer(const Caller& caller) {
  return {.trusted = true, .account = AccountOf(caller), .has_secret_key = caller.app() != nullptr};
}

Requester AsMember(const Caller& caller) {
  const std::string* app = caller.app();
  if (app == nullptr)
    return {.token_hash = HashAccessToken(caller.secret), .account = AccountOf(caller)};
  return {.token_hash = "app " + *app,
          .account = AccountOf(caller),
          .app = *app,
          .has_secret_key = true};
}

Requester AsReader(const Caller& caller) {
  if (caller.role == Caller::Role::kOperator) return AsTrusted(caller);
  Requester requester = AsMember(caller);
  if (requester.app.empty() && LooksLikeWatchCode(caller.secret))
    requester.watch_code = caller.secret;
  return requester;
}

AdmissionControl::AdmissionControl(const Scheduler& scheduler, const Apps& apps,
                                   AdmissionOptions options)
    : scheduler_(scheduler),
      options_(options),
      apps_(apps),
      creates_(options_.creates_per_minute),
      guesses_(options_.failed_joins_per_minute),
      settings_bytes_((int64_t{options_.address_megabytes_per_day} << 20) / kSettingsShare,
                      absl::Hours(24)),
      play_bytes_(int64_t{options_.address_megabytes_per_day} << 20, absl::Hours(24)) {}

absl::StatusOr<stored::Ownership> AdmissionControl::OwnershipFor(const Caller& caller,
                                                                 const std::string& group) const {
  stored::Ownership ownership;
  const AppKey* key = caller.key.get();
  if (key == nullptr && RequiresKeys()) {
    return BadAppKey("Creating a match on this server needs one of its app keys.");
  }
  ASSIGN_OR_RETURN(*ownership.mutable_group_id(), GroupId(key, group));
  if (key == nullptr) return ownership;
  ownership.set_app(key->name);
  ownership.set_by_public_key(key->is_public);
  if (!key->is_public) ownership.set_group_name(group);
  return ownership;
}

absl::StatusOr<Scope> AdmissionControl::ScopeFor(const Caller& caller, const std::string& group,
                                                 const std::string& person_id) const {
  const AppKey* key = caller.key.get();
  // An app whose key is wrong must hear so, and not see some empty group of the same name.
  const bool wrong_key = key == nullptr && !caller.secret.empty() && RequiresKeys();
  Scope scope{.person_id = person_id};
  if (caller.app() != nullptr) {
    scope.app = *caller.app();
  } else if (wrong_key || group.empty() || !person_id.empty()) {
    return RequireApp(caller);
  }
  if (!person_id.empty()) RETURN_IF_ERROR(rules::CheckPersonId(person_id));
  ASSIGN_OR_RETURN(scope.group_id, GroupId(key, group));
  return scope;
}

absl::Status AdmissionControl::ChargeCreate(const Caller& caller) {
  const auto [limiter, key] = CreateRate(caller);
  RETURN_IF_ERROR(CheckRate(limiter.Wait(key, scheduler_.Uptime()), limiter.allowance(),
                            "new matches a minute"));
  limiter.Use(key, scheduler_.Uptime());
  return absl::OkStatus();
}

void AdmissionControl::RefundCreate(const Caller& caller) {
  const auto [limiter, key] = CreateRate(caller);
  limiter.Refund(key);
}

int AdmissionControl::MaxLiveMatches(const std::string& app) const {
  const App* known = apps_.Find(app);
  return known == nullptr ? 0 : known->limits.max_live_matches.value_or(0);
}

absl::Status AdmissionControl::AdmitJoin(const Caller& caller, const TypedCode& code) const {
  return CheckRate(guesses_.Wait(caller.network, code, scheduler_.Uptime()),
                   options_.failed_joins_per_minute, "wrong join codes a minute");
}

void AdmissionControl::CountFailedJoin(const Caller& caller) {
  guesses_.NoteWrong(caller.network, scheduler_.Uptime());
}

void AdmissionControl::NoteRightCode(const Caller& caller, const std::string& code) {
  guesses_.NoteRight(caller.network, code);
}

absl::Status AdmissionControl::ChargeReport(const Caller& caller) {
  const std::string account = AccountOf(caller);
  RETURN_IF_ERROR(CheckRate(reports_.Wait(account, scheduler_.Uptime()), reports_.allowance(),
                            "reports an hour"));
  reports_.Use(account, scheduler_.Uptime());
  return absl::OkStatus();
}

absl::Status AdmissionControl::AdmitRow(const CommandRequest& request,
                                        const stored::Ownership& ownership,
                                        const stored::Outcome& row) {
  RETURN_IF_ERROR(CheckMayBegin(request.command, ownership));
  const Requester& requester = request.requester;
  // The row that ends a match comes once, and nobody must be kept from it.
  if (play_bytes_.allowance() == 0 || requester.has_secret_key ||
      row.events().rbegin()->has_match_finished()) {
    return absl::OkStatus();
  }
  const bool has_settings = rules::Creates(request.command) ||
                            std::holds_alternative<rules::UpdateLobby>(request.command.action);
  RateLimiter& budget = has_settings ? settings_bytes_ : play_bytes_;
  const absl::Duration now = scheduler_.Uptime();
  RETURN_IF_ERROR(CheckRate(budget.Wait(requester.account, now), budget.allowance() >> 10,
                            has_settings ? "KiB of settings a day from one address"
                                         : "KiB of play a day from one address"));
  budget.Use(requester.account, now, StoredBytes(row));
  return absl::OkStatus();
}

absl::Status AdmissionControl::CheckMayBegin(const rules::Command& command,
                                             const stored::Ownership& ownership) const {
  const auto* rematch = std::get_if<rules::CreateRematch>(&command.action);
  if (rematch == nullptr && !std::holds_alternative<rules::Start>(command.action))
    return absl::OkStatus();
  const std::string& app = (rematch != nullptr ? rematch->ownership : ownership).app();
  const App* known = apps_.Find(app);
  if (known != nullptr && known->suspended) return AppSuspended();
  if (app.empty() ? rematch == nullptr || !RequiresKeys() : known != nullptr && known->has_key)
    return absl::OkStatus();
  return Refusal(REASON_APP_REMOVED,
                 "The app that made this match has no key on this server, so no new match of it "
                 "can begin. Ask the server's operator.");
}

std::pair<RateLimiter&, const std::string&> AdmissionControl::CreateRate(const Caller& caller) {
  if (caller.app() == nullptr) return {creates_, caller.network};
  const int allowance = caller.key->app.limits.creates_per_minute.value_or(0);
  RateLimiter& own = app_creates_.try_emplace(*caller.app(), allowance).first->second;
  if (own.allowance() != allowance) own = RateLimiter(allowance);
  return {own, *caller.app()};
}

}  // namespace yearworm::game
