// The opening questions about which songs to play: decks, packs and years.
#ifndef YEARWORM_CLIENT_PLAY_SONG_QUESTIONS_H_
#define YEARWORM_CLIENT_PLAY_SONG_QUESTIONS_H_

#include "client/cli/environment.h"
#include "client/play/questions.h"

namespace yearworm::play {

// Asks for what `settings` does not have yet, and installs the packs that are chosen. Decks are
// offered only if the deck service can be reached.
void AskForSongs(Questions& questions, client::Environment& environment,
                 game::v1::Settings& settings);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_SONG_QUESTIONS_H_
