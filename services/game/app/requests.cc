#include "services/game/app/requests.h"

#include "services/game/match/identifiers.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxRequestIdBytes = 128;
constexpr size_t kMinSecretRequestIdBytes = 20;

}  // namespace

absl::StatusOr<Receipt> ReceiptFor(const Requester& requester, absl::string_view request_id,
                                   absl::string_view kind, absl::string_view content) {
  if (request_id.empty()) return Receipt{};
  if (request_id.size() > kMaxRequestIdBytes) {
    return Refusal(REASON_BAD_REQUEST_ID, "A request id may have at most {max} bytes.",
                   {{"max", kMaxRequestIdBytes}});
  }
  return Receipt{.key = ShortHash(absl::StrCat("request of ", requester.token_hash), request_id),
                 .digest = ShortHash(kind, content)};
}

absl::StatusOr<std::string> SecretRequestId(const std::string& request_id, Scheduler& random) {
  if (request_id.empty()) return random.RandomBytes(32);
  if (request_id.size() >= kMinSecretRequestIdBytes) return request_id;
  return Refusal(REASON_BAD_REQUEST_ID,
                 "This request id gives access to the match, so it must be random and have at "
                 "least {min} bytes. Use a UUID.",
                 {{"min", kMinSecretRequestIdBytes}});
}

absl::StatusOr<CommandRequest> MoveCommand(const Requester& requester, absl::string_view request_id,
                                           const v1::Move& move) {
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(requester, request_id, "move", move.SerializeAsString()));
  return CommandRequest{
      .requester = requester, .command = {.action = rules::MakeMove{&move}}, .receipt = receipt};
}

std::function<void(const absl::StatusOr<Accepted>&)> WithUpdate(
    const CommandRequest& command,
    std::function<void(const absl::StatusOr<EncodedUpdate*>&)> done) {
  return [requester = command.requester, key = command.receipt.key,
          done = std::move(done)](const absl::StatusOr<Accepted>& accepted) {
    if (!accepted.ok()) return done(accepted.status());
    LiveMatch& match = *accepted->match;
    if (accepted->update != nullptr) return done(accepted->update);
    match.history().ReadUpdate(requester, match.MemberOf(requester), accepted->version, key, done);
  };
}

void CheckDecks(HandlerContext& app, const std::string& payer, const stored::Ownership& ownership,
                const v1::Settings& settings,
                const std::function<void(const absl::Status&)>& done) {
  if (settings.decks().empty()) return done(absl::OkStatus());
  app.shared.cards.CheckDecks(payer, ownership.app(), settings, done);
}

}  // namespace yearworm::game
