#include "services/game/web/web_app.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "absl/strings/match.h"
#include "api/refusal.h"
#include "services/common/hash.h"
#include "services/common/server/http/relay.h"

namespace yearworm::game {
namespace {

namespace fs = std::filesystem;
using Page = http::HttpServer::PageHandler;
using ExchangePtr = std::shared_ptr<http::Exchange>;

// Previews come from the music services, QR codes are data, and the speaker's test is a blob.
constexpr char kPolicy[] =
    "default-src 'self'; img-src 'self' data:; media-src 'self' blob: data: http: https:; "
    "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// The largest playlist, and room for its name.
constexpr size_t kMaxUploadBytes = size_t{65} << 20;

// A file of any other kind is not served.
constexpr std::pair<const char*, const char*> kContentTypes[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".json", "application/json"},
    {".svg", "image/svg+xml"},
    {".txt", "text/plain; charset=utf-8"}};

// Empty if there is no such file.
std::string ContentsOf(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

// A browser asks each time whether its copy is current, so an upgrade reaches it at the next load.
Page FilePage(const char* type, std::string plain, std::string gzipped = "") {
  std::string tag = absl::StrCat("W/\"", ShortHash("web", plain), "\"");
  return [type, plain = std::move(plain), gzipped = std::move(gzipped), tag = std::move(tag)](
             const ExchangePtr& exchange, const Caller& /*caller*/) {
    const http::RequestHead& request = exchange->request();
    if (request.method != "GET" && request.method != "HEAD") {
      return exchange->Respond({405, {{"allow", "GET, HEAD"}}}, "");
    }
    http::ResponseHead head{200,
                            {{"content-type", type},
                             {"cache-control", "no-cache"},
                             {"etag", tag},
                             {"vary", "accept-encoding"},
                             {"content-security-policy", kPolicy},
                             {"referrer-policy", "no-referrer"},
                             {"x-content-type-options", "nosniff"}}};
    if (request.Header("if-none-match") == tag) {
      head.status = 304;
      return exchange->Respond(head, "");
    }
    const bool compress =
        !gzipped.empty() && absl::StrContains(request.Header("accept-encoding"), "gzip");
    if (compress) head.headers.emplace_back("content-encoding", "gzip");
    exchange->Respond(head, compress ? gzipped : plain);
  };
}

// What web/src/api.ts reads first.
absl::StatusOr<std::string> PageSettings(const WebOptions& options, const Apps& apps) {
  const std::shared_ptr<const AppKey> key = apps.FindKey(options.app_key);
  if (!options.app_key.empty() &&
      !(key != nullptr ? key->is_public : absl::StartsWith(options.app_key, kPublicKeyPrefix))) {
    return absl::InvalidArgumentError(
        "--web-app-key takes an app's public key, since every visitor can read it.");
  }
  return nlohmann::json{{"appKey", options.app_key},
                        {"webUrl", options.url},
                        {"hasLibrary", !options.library_url.empty()}}
      .dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace);
}

absl::Status AddFiles(Server& server, const WebOptions& options) {
  std::error_code error;
  const fs::path programs = fs::read_symlink("/proc/self/exe", error).parent_path();
  const fs::path folder =
      options.folder.empty() ? programs / "../share/yearworm/web" : fs::path(options.folder);
  if (!fs::exists(folder / "index.html", error)) {
    if (options.folder.empty()) return absl::OkStatus();
    return absl::InvalidArgumentError(
        absl::StrCat("--web-folder names ", options.folder,
                     ", which has no index.html. scripts/build-web makes one."));
  }
  for (const fs::path& file : fs::directory_iterator(folder, error)) {
    for (const auto& [extension, type] : kContentTypes) {
      if (file.extension() != extension) continue;
      server.http().AddPage(file.filename() == "index.html" ? "/" : "/" + file.filename().string(),
                            FilePage(type, ContentsOf(file), ContentsOf(file.string() + ".gz")));
    }
  }
  ASSIGN_OR_RETURN(std::string settings, PageSettings(options, server.credentials().apps));
  server.http().AddPage("/settings.json", FilePage("application/json", std::move(settings)));
  return absl::OkStatus();
}

// The clips, and the deck service's calls. A port for players has only those that are open to all.
absl::Status AddDeckRoutes(Server& server, const std::string& url) {
  ASSIGN_OR_RETURN(const Page relay, http::RelayTo(server.loop(), {.url = url}));
  server.http().AddPages("/clip/", relay);
  const std::string calls = "/yearworm.deck.v1.DeckService/";
  if (server.options().http.for_players) {
    for (const char* call : {"ListDecks", "GetDeck", "RenderQr"})
      server.http().AddPage(calls + call, relay);
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Page for_owners,
                   http::RelayTo(server.loop(), {.url = url,
                                                 .max_request_bytes = kMaxUploadBytes,
                                                 .time_limit = absl::Minutes(10)}));
  server.http().AddPages(
      calls, [=, &credentials = server.credentials()](const ExchangePtr& exchange, Caller caller) {
        credentials.Authenticate(caller).IgnoreError();
        const bool owns_decks = caller.role == Caller::Role::kOperator || caller.app() != nullptr;
        (owns_decks ? for_owners : relay)(exchange, caller);
      });
  return absl::OkStatus();
}

// The key is checked here too, so that a guest's upload is never read.
absl::Status AddLibrary(Server& server, const WebOptions& options) {
  ASSIGN_OR_RETURN(const Page relay,
                   http::RelayTo(server.loop(), {.url = options.library_url,
                                                 .max_request_bytes = kMaxUploadBytes,
                                                 .time_limit = absl::Minutes(10)}));
  server.http().AddPages("/library/", [relay, key = options.library_key](
                                          const ExchangePtr& exchange, const Caller& caller) {
    caller.HasSecret(key) ? relay(exchange, caller) : exchange->Respond({401}, "");
  });
  return absl::OkStatus();
}

}  // namespace

void AddWebFlags(Flags& flags, WebOptions& options) {
  flags.Add("web-folder", options.folder,
            "The built web app, for the HTTP port; unset: the one that came with this program");
  flags.Add("web-url", options.url,
            "Where phones reach the web app, for the links of a page that is open on localhost");
  flags.Add("web-app-key", options.app_key, "The public key that the web app creates matches with");
  flags.Add("deck-http-url", options.deck_url,
            "http://HOST:PORT of the deck service, to pass on the web app's calls and the clips");
  flags.Add("library-url", options.library_url, "Set by `yearworm party`, which installs songs");
  flags.AddSecret("library-key", options.library_key, "Set by `yearworm party`, for its host.");
}

absl::Status ServeWebApp(Server& server, const WebOptions& options) {
  RETURN_IF_ERROR(AddFiles(server, options));
  if (!options.deck_url.empty()) RETURN_IF_ERROR(AddDeckRoutes(server, options.deck_url));
  return options.library_url.empty() ? absl::OkStatus() : AddLibrary(server, options);
}

}  // namespace yearworm::game
