// The subcommands of `yearworm deck` that have files of their own, and the arguments they share.
#ifndef YEARWORM_CLIENT_DECK_SUBCOMMANDS_H_
#define YEARWORM_CLIENT_DECK_SUBCOMMANDS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::client {

Command DeckImportCommand();
Command DeckPacksCommand();
Command DeckInstallCommand();
Command DeckCheckCommand();
Command DeckAcceptCommand();
Command DeckReportsCommand();
Command DeckCardsCommand();
Command DeckAddCommand();
Command DeckEditCommand();
Command DeckRemoveCommand();
Command DeckSaveYearsCommand();

// The positional argument DECK.
Parameter DeckParameter();

// DECK, the flags that choose among its songs, and then `others`.
std::vector<Parameter> WithSongChoice(const std::vector<Parameter>& others);

// Reads them. Fails with a usage error.
absl::StatusOr<deck::v1::ListSongsRequest> SongChoice(const Arguments& arguments);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_SUBCOMMANDS_H_
