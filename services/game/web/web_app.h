// Serves the web app on the HTTP port: its files, its settings, and what it needs of the deck
// service.
#ifndef YEARWORM_SERVICES_GAME_WEB_WEB_APP_H_
#define YEARWORM_SERVICES_GAME_WEB_WEB_APP_H_

#include <string>

#include "absl/status/status.h"
#include "services/common/flags.h"
#include "services/common/server/server.h"

namespace yearworm::game {

struct WebOptions {
  // Empty: share/yearworm/web, seen from the folder above the program's, if it is there.
  std::string folder;
  // Where other devices reach the app. Empty: wherever the page itself was opened.
  std::string url;
  // The public key that the page uses. Empty: none.
  std::string app_key;
  // The deck service's HTTP port. Empty: a proxy in front brings the page's calls there.
  std::string deck_url;
  // The part of `yearworm party` that installs songs, and the secret that opens it.
  std::string library_url;
  std::string library_key;
};

void AddWebFlags(Flags& flags, WebOptions& options);

// Reads the files into memory. Fails with a sentence for the operator.
absl::Status ServeWebApp(Server& server, const WebOptions& options);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_WEB_WEB_APP_H_
