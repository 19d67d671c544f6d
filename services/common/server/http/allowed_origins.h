// Which web pages may call the service from a browser. A page's *origin* is its scheme, host and
// port, which the browser sends in the Origin header.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_ALLOWED_ORIGINS_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_ALLOWED_ORIGINS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace yearworm::http {

class AllowedOrigins {
 public:
  // Reads a list with commas, of which each entry is like "https://example.com", like
  // "http://localhost:*" for any port, or "*" for any page. Fails with a sentence for the operator.
  static absl::StatusOr<AllowedOrigins> Parse(absl::string_view list);

  // `host` is the request's Host header. A page that came from there is always allowed.
  bool Allows(absl::string_view origin, absl::string_view host) const;

 private:
  std::vector<std::string> entries_;
};

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_ALLOWED_ORIGINS_H_
