#include "services/game/platform/webhook_sender.h"

#include <curl/curl.h>
#include <openssl/hmac.h>

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "services/common/server/json.h"
#include "services/common/uptime.h"
#include "services/game/platform/webhook_store.h"

namespace yearworm::game {
namespace {

constexpr int kUnderWayForEachApp = 8;
constexpr absl::Duration kLookForDeliveriesEvery = absl::Milliseconds(200);

std::string Signature(const std::string& secret, const std::string& content) {
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned int length = 0;
  HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
       reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest, &length);
  return "v1," + absl::Base64Escape({reinterpret_cast<const char*>(digest), length});
}

size_t IgnoreBody(char* /*data*/, size_t /*always_one*/, size_t size, void* /*unused*/) {
  return size;
}

// One POST. It follows no redirect.
class Post {
 public:
  Post(CURLM* all, Delivery sent) : delivery(std::move(sent)), all_(all) {
    const std::string body =
        ToJson(*v1::AppEvent::descriptor(), delivery.event.SerializeAsString()).value_or("");
    const std::string& id = delivery.event.cursor();
    const int64_t now = absl::ToUnixSeconds(absl::Now());
    for (const std::string& header :
         {"webhook-id: " + id, absl::StrCat("webhook-timestamp: ", now),
          "webhook-signature: " + Signature(delivery.secret, absl::StrCat(id, ".", now, ".", body)),
          std::string("content-type: application/json"), std::string("expect:")}) {
      headers_ = curl_slist_append(headers_, header.c_str());
    }
    curl_easy_setopt(curl, CURLOPT_URL, delivery.url.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "Yearworm/" YEARWORM_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_);
    curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, body.c_str());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, IgnoreBody);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    // Or a name server that does not answer would hold up the other requests.
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT,
                     static_cast<long>(absl::ToInt64Seconds(kDeliveryTimeLimit)));
    curl_multi_add_handle(all_, curl);
  }
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;
  ~Post() {
    curl_multi_remove_handle(all_, curl);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers_);
  }

  // Empty if it was delivered.
  std::string Failure(CURLcode result) const {
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (status / 100 == 2) return "";
    return status != 0 ? absl::StrCat("The receiver answered ", status)
                       : curl_easy_strerror(result);
  }

  Delivery delivery;
  CURL* const curl = curl_easy_init();

 private:
  CURLM* const all_;
  curl_slist* headers_ = nullptr;
};

prometheus::Counter& Tries(Metrics& metrics, const std::string& result) {
  return metrics.Counter("yearworm_webhook_tries_total",
                         "Tries to send an event to a webhook, by how they ended.",
                         {{"result", result}});
}

class Sender {
 public:
  explicit Sender(Metrics& metrics)
      : delivered_(Tries(metrics, "delivered")),
        failed_(Tries(metrics, "failed")),
        failing_(metrics.Gauge("yearworm_webhooks_failing", "The apps whose webhook is failing.")) {
  }

  absl::Duration Round(Connection& connection) {
    if (Uptime() >= next_look_) {
      next_look_ = Uptime() + kLookForDeliveriesEvery;
      counts_ = QueueNewEvents(connection).value_or(counts_);
      failing_.Set(counts_.failing);
      may_claim_ = true;
    }
    if (counts_.all == 0 && posts_.empty()) return absl::Seconds(1);
    if (std::exchange(may_claim_, false)) Claim(connection);
    if (posts_.empty()) return next_look_ - Uptime();
    curl_multi_poll(all_.get(), nullptr, 0, absl::ToInt64Milliseconds(kLookForDeliveriesEvery),
                    nullptr);
    CollectEnded();
    if (!tried_.empty() && RecordTries(connection, tried_).ok()) may_claim_ = true;
    // If that has failed, their claims lapse.
    tried_.clear();
    return absl::ZeroDuration();
  }

 private:
  void Claim(Connection& connection) {
    std::map<std::string, int> under_way;
    for (const auto& [curl, post] : posts_) ++under_way[post->delivery.app];
    for (Delivery& delivery : ClaimDeliveries(connection, kUnderWayForEachApp, under_way)
                                  .value_or(std::vector<Delivery>())) {
      auto post = std::make_unique<Post>(all_.get(), std::move(delivery));
      CURL* curl = post->curl;
      posts_[curl] = std::move(post);
    }
  }

  void CollectEnded() {
    int left = 0;
    curl_multi_perform(all_.get(), &left);
    while (const CURLMsg* ended = curl_multi_info_read(all_.get(), &left)) {
      const std::unique_ptr<Post> post = std::move(posts_.extract(ended->easy_handle).mapped());
      post->delivery.failure = post->Failure(ended->data.result);
      (post->delivery.failure.empty() ? delivered_ : failed_).Increment();
      tried_.push_back(std::move(post->delivery));
    }
  }

  prometheus::Counter& delivered_;
  prometheus::Counter& failed_;
  prometheus::Gauge& failing_;
  const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> all_{curl_multi_init(),
                                                                   curl_multi_cleanup};
  std::map<CURL*, std::unique_ptr<Post>> posts_;
  std::vector<Delivery> tried_;
  WebhookCounts counts_;
  absl::Duration next_look_;
  bool may_claim_ = false;
};

}  // namespace

std::function<absl::Duration(Connection&)> WebhookSender(Metrics& metrics) {
  return std::bind_front(&Sender::Round, std::make_shared<Sender>(metrics));
}

}  // namespace yearworm::game
