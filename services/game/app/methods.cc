#include "services/game/app/methods.h"

#include "services/game/app/calls.h"
#include "services/game/app/requests.h"

namespace yearworm::game {
namespace {

template <typename AnyCall>
void StartWith(absl::Status (*function)(const std::shared_ptr<AnyCall>&), HandlerContext& app,
               Caller caller, absl::string_view request, Method::Respond respond) {
  const auto call = std::make_shared<AnyCall>(AnyCall{app, std::move(caller), std::move(respond)});
  absl::Status status = ParseRequest(request, call->request, REASON_UNREADABLE_REQUEST);
  if (status.ok()) status = function(call);
  if (!status.ok()) call->Finish(status);
}

template <auto Function>
void Start(HandlerContext& app, Caller caller, absl::string_view request, Method::Respond respond) {
  StartWith(Function, app, std::move(caller), request, std::move(respond));
}

constexpr std::pair<const char*, Method::Start> kMethods[] = {
    {"CreateMatch", Start<CreateMatch>},
    {"CreateRematch", Start<CreateRematch>},
    {"PreviewMatch", Start<PreviewMatch>},
    {"JoinMatch", Start<JoinMatch>},
    {"SubmitMove", Start<SubmitMove>},
    {"UpdateLobby", Start<UpdateLobby>},
    {"StartMatch", Start<StartMatch>},
    {"ReassignSeat", Start<ReassignSeat>},
    {"ReissueHostToken", Start<ReissueHostToken>},
    {"LockMatch", Start<LockMatch>},
    {"ChangeJoinCode", Start<ChangeJoinCode>},
    {"RevokeAccess", Start<RevokeAccess>},
    {"TransferHost", Start<TransferHost>},
    {"GetMatch", Start<GetMatch>},
    {"ListUpdates", Start<ListUpdates>},
    {"GetMedia", Start<GetMedia>},
    {"ListMatches", Start<ListMatches>},
    {"FindMatches", Start<FindMatches>},
    {"ListStandings", Start<ListStandings>},
    {"ResetGroup", Start<ResetGroup>},
    {"ErasePerson", Start<ErasePerson>},
    {"ErasePlayer", Start<ErasePlayer>},
    {"EndMatch", Start<EndMatch>},
    {"DeleteMatch", Start<DeleteMatch>},
    {"ListApps", Start<ListApps>},
    {"PurgeApp", Start<PurgeApp>},
};

}  // namespace

Method::Method(HandlerContext& app, const std::string& name, Start start)
    : app_(app), start_(start), metrics_(app.shared.metrics.ForMethod(name)) {}

void Method::Run(Caller caller, absl::string_view request, Respond respond) const {
  MatchContext& shared = app_.shared;
  start_(app_, std::move(caller), request,
         [&shared, &metrics = metrics_, arrival = shared.scheduler.Uptime(),
          respond = std::move(respond)](const absl::Status& status, const auto& response) {
           metrics.Record(status.code(), shared.scheduler.Uptime() - arrival);
           if (!status.ok()) shared.metrics.CountRefusal(status);
           respond(status, response);
         });
}

void Method::CountUnread(const absl::Status& why) const {
  metrics_.Count(why.code());
  if (!absl::IsCancelled(why)) app_.shared.metrics.CountRefusal(why);
}

std::map<std::string, Method> MakeMethods(HandlerContext& app) {
  std::map<std::string, Method> methods;
  for (const auto& [name, start] : kMethods) methods.try_emplace(name, app, name, start);
  return methods;
}

}  // namespace yearworm::game
