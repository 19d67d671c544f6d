#include "services/deck/lookup/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "absl/strings/str_cat.h"

namespace yearworm::deck {
namespace {

// After unpacking. A hundred recordings with all their releases stay well below it.
constexpr size_t kMaxReplyBytes = size_t{8} << 20;

size_t OnData(char* data, size_t /*always_one*/, size_t size, void* reply) {
  std::string& body = static_cast<HttpReply*>(reply)->body;
  if (body.size() + size > kMaxReplyBytes) return 0;
  body.append(data, size);
  return size;
}

int OnProgress(void* cancelled, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  return (*static_cast<absl::FunctionRef<bool()>*>(cancelled))() ? 1 : 0;
}

}  // namespace

absl::StatusOr<HttpReply> HttpGet(const std::string& url, absl::string_view contact,
                                  absl::Duration timeout, absl::FunctionRef<bool()> cancelled) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(
      kStarted == CURLE_OK ? curl_easy_init() : nullptr, curl_easy_cleanup);
  CURL* curl = owner.get();
  if (curl == nullptr) return absl::UnavailableError("libcurl did not start");

  // MusicBrainz turns away callers that do not say who they are, in this form.
  const std::string user_agent =
      absl::StrCat("Yearworm/" YEARWORM_VERSION " ( ",
                   contact.empty() ? "self-hosted music party game" : contact, " )");
  HttpReply reply;
  // To libcurl, 0 means no limit.
  const long timeout_ms = std::max<long>(1, absl::ToInt64Milliseconds(timeout));
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, user_agent.c_str());
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  // Or a name server that does not answer would hold the call past its time-out.
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, timeout_ms);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, OnData);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, OnProgress);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &cancelled);
  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR) {
    return absl::UnavailableError(absl::StrCat("a reply of over ", kMaxReplyBytes >> 20, " MiB"));
  }
  if (result != CURLE_OK) return absl::UnavailableError(curl_easy_strerror(result));

  long status = 0;
  curl_off_t retry_after_seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after_seconds);
  reply.status = static_cast<int>(status);
  reply.retry_after = absl::Seconds(retry_after_seconds);
  return reply;
}

}  // namespace yearworm::deck
