#include "services/game/rpc/requests.h"

#include "api/refusal.h"
#include "services/game/identifiers.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxRequestBytes = 16 << 10;
constexpr size_t kMaxRequestIdBytes = 128;
constexpr size_t kMinSecretRequestIdBytes = 20;

}  // namespace

absl::Status CheckSize(size_t bytes) {
  if (bytes <= kMaxRequestBytes) return absl::OkStatus();
  return Refusal(
      absl::StatusCode::kInvalidArgument, "REQUEST_TOO_LARGE",
      "That is too long: a request may have at most 16 KiB, and a guess 200 characters.");
}

absl::StatusOr<Receipt> ReceiptFor(const Caller& caller, absl::string_view request_id,
                                   absl::string_view kind, absl::string_view content) {
  if (request_id.empty()) return Receipt{};
  if (request_id.size() > kMaxRequestIdBytes) {
    return Refusal(absl::StatusCode::kInvalidArgument, "BAD_REQUEST_ID",
                   absl::StrCat("A request id may have at most ", kMaxRequestIdBytes, " bytes."));
  }
  return Receipt{.key = ShortHash(absl::StrCat("request of ", caller.token_hash), request_id),
                 .digest = ShortHash(kind, content)};
}

absl::StatusOr<std::string> SecretRequestId(const std::string& request_id) {
  if (request_id.empty()) return RandomBytes(32);
  if (request_id.size() >= kMinSecretRequestIdBytes) return request_id;
  return Refusal(
      absl::StatusCode::kInvalidArgument, "BAD_REQUEST_ID",
      absl::StrCat("This request id gives access to the match, so it must be random and ",
                   "have at least ", kMinSecretRequestIdBytes, " bytes. Use a UUID."));
}

absl::StatusOr<CommandRequest> MoveCommand(const Caller& caller, absl::string_view request_id,
                                           const v1::Move& move) {
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(caller, request_id, "move", move.SerializeAsString()));
  return CommandRequest{
      .caller = caller, .command = {.action = rules::MakeMove{&move}}, .receipt = receipt};
}

}  // namespace yearworm::game
