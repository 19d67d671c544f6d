#include "services/deck/http/clip_pages.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "google/protobuf/wrappers.pb.h"
#include "services/deck/clips/clip_addresses.h"

namespace yearworm::deck {

std::vector<absl::string_view> ClipPageFiles();

namespace {

struct Reply {
  http::ResponseHead head;
  std::string body;
};

// There is no ETag and no date, which would be the same for a song in every match.
Reply ReplyWith(int status, const char* content_type, std::string body) {
  return {{status,
           {{"content-type", content_type},
            {"cache-control", "no-store"},
            {"x-content-type-options", "nosniff"},
            {"x-robots-tag", "noindex"},
            {"referrer-policy", "no-referrer"},
            // The address is the only credential, so a page of any origin that has it may play it.
            {"access-control-allow-origin", "*"},
            {"content-security-policy",
             "default-src 'none'; media-src 'self' https: http:; img-src data:; style-src "
             "'unsafe-inline'; "
             "script-src 'unsafe-inline'"}}},
          std::move(body)};
}

Reply Sentence(int status, const char* text) {
  return ReplyWith(status, "text/plain; charset=utf-8", absl::StrCat(text, "\n"));
}

Reply NotFound() {
  return Sentence(404,
                  "No song is at this address. It may have expired, or its deck may have been "
                  "erased. Scan the code that the game shows now.");
}

// More than any clip has. Twice this still fits an int.
constexpr uint64_t kAllBytes = 1 << 29;

// Narrows `request` to what a Range header asks for. False if that is not one valid range, and is
// to be ignored.
bool ReadRange(absl::string_view header, pages::AudioRequest& request) {
  const std::vector<absl::string_view> ends = absl::StrSplit(header, absl::ByAnyChar("=-"));
  if (ends.size() != 3 || ends[0] != "bytes") return false;
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
  if ((!ends[1].empty() && !absl::SimpleAtoi(ends[1], &first)) ||
      ((ends[1].empty() || !ends[2].empty()) && !absl::SimpleAtoi(ends[2], &last)) ||
      last < first) {
    return false;
  }
  const auto capped = [](uint64_t number) { return static_cast<int>(std::min(number, kAllBytes)); };
  request.set_first(ends[1].empty() ? -capped(last) : capped(first));
  request.set_count(ends[1].empty() ? capped(last) : capped(last - first) + 1);
  return true;
}

Reply AudioReply(pages::Audio audio, bool is_range) {
  const size_t count = audio.bytes().size();
  Reply reply = ReplyWith(200, "audio/mp4", std::move(*audio.mutable_bytes()));
  reply.head.headers.emplace_back("accept-ranges", "bytes");
  if (!is_range) return reply;
  reply.head.status = count > 0 ? 206 : 416;
  reply.head.headers.emplace_back(
      "content-range", count > 0 ? absl::StrCat("bytes ", audio.first(), "-",
                                                audio.first() + count - 1, "/", audio.size())
                                 : absl::StrCat("bytes */", audio.size()));
  return reply;
}

std::string EscapedForHtml(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {"\"", "&quot;"}});
}

// `audio` may be empty. Only a song's page has a `search`. With neither, the page says what is
// wrong.
Reply Page(int status, absl::string_view audio = "", absl::string_view credit = "",
           absl::string_view search = "") {
  const bool gone = status == 404;
  return ReplyWith(status, "text/html; charset=utf-8",
                   absl::StrReplaceAll(ClipPageFiles().front(),
                                       {{"{heading}", gone ? "clip.gone" : "clip.question"},
                                        {"{alert}", gone ? "clip.scanAgain" : "clip.broken"},
                                        {"{audio}", EscapedForHtml(audio)},
                                        {"{credit}", EscapedForHtml(credit)},
                                        {"{search}", search}}));
}

// One request, as a call of one of the PageRoutes.
class PageWire final : public Wire, public std::enable_shared_from_this<PageWire> {
 public:
  PageWire(std::shared_ptr<http::Exchange> http, absl::string_view path, bool is_song)
      : Wire(/*json=*/false),
        http_(std::move(http)),
        is_song_(is_song),
        wants_audio_(!is_song && absl::ConsumeSuffix(&path, kAudioSuffix)),
        ticket_(path) {}

  void Begin() {
    http_->WhenOver([self = shared_from_this()] { self->TellClosed(); });
  }

  void Read(const ReadLimits& /*limits*/) override {
    // A song's page takes a BytesValue, whose one field is the same as this message's first.
    pages::AudioRequest request;
    request.set_ticket(ticket_);
    if (wants_audio_) {
      request.set_count(kAllBytes);
      is_range_ = ReadRange(http_->request().Header("range"), request);
    }
    TellRead(Incoming{request.SerializeAsString()});
  }
  bool Write(const SharedBytes& /*shared*/, absl::string_view /*own*/) override { return false; }
  void Answer(std::string response) override { Respond(ReplyTo(response)); }
  void Finish(const absl::Status& outcome) override { Respond(ReplyTo(outcome)); }
  void Cancel() override { http_->Abort(); }

 private:
  void Respond(Reply reply) { http_->Respond(reply.head, std::move(reply.body)); }

  Reply ReplyTo(const absl::StatusOr<std::string>& response) const {
    if (absl::IsNotFound(response.status())) return wants_audio_ ? NotFound() : Page(404);
    if (!response.ok()) {
      return wants_audio_ ? Sentence(503, "The song cannot be played just now. Try again.")
                          : Page(503);
    }
    if (pages::Audio audio; wants_audio_ && audio.ParseFromString(*response))
      return AudioReply(std::move(audio), is_range_);
    // A ticket that works has only letters, digits, "-" and "_".
    if (!is_song_) return Page(200, ticket_ + kAudioSuffix);
    google::protobuf::BytesValue answer;
    std::ignore = answer.ParseFromString(*response);
    if (absl::EndsWith(ticket_, kSearchSuffix)) {
      Reply reply = Sentence(302, "The song is elsewhere.");
      reply.head.headers.emplace_back("location", answer.value());
      return reply;
    }
    v1::ResolvePreviewResponse preview;
    std::ignore = preview.ParseFromString(answer.value());
    return Page(200, preview.preview_url(), preview.preview_credit(), ticket_ + kSearchSuffix);
  }

  const std::shared_ptr<http::Exchange> http_;
  const bool is_song_;
  const bool wants_audio_;
  const std::string ticket_;
  bool is_range_ = false;
};

}  // namespace

http::HttpServer::PageHandler ClipPages(Dispatcher& dispatcher, const PageRoutes& routes) {
  return [&dispatcher, routes](const std::shared_ptr<http::Exchange>& http, Caller caller) {
    const http::RequestHead& request = http->request();
    absl::string_view path = request.path;
    const bool is_song = absl::ConsumePrefix(&path, kSongPath);
    if (!is_song && !absl::ConsumePrefix(&path, kClipPath)) {
      const Reply reply = NotFound();
      return http->Respond(reply.head, reply.body);
    }
    if (request.method != "GET" && request.method != "HEAD") {
      Reply reply = Sentence(405, "A clip takes GET or HEAD.");
      reply.head.headers.emplace_back("allow", "GET, HEAD");
      return http->Respond(reply.head, reply.body);
    }
    const auto wire = std::make_shared<PageWire>(http, path, is_song);
    wire->Begin();
    dispatcher.Serve(is_song ? routes.song_page : routes.clip, std::move(caller), wire);
  };
}

}  // namespace yearworm::deck
