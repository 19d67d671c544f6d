// Draws QR codes. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_QR_CODE_H_
#define YEARWORM_SERVICES_DECK_QR_CODE_H_

#include "absl/status/statusor.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Refuses with BAD_QR_REQUEST.
absl::StatusOr<v1::RenderQrResponse> RenderQr(const v1::RenderQrRequest& request);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_QR_CODE_H_
