// Gets a song heard on this computer, through other programs.
#ifndef YEARWORM_CLIENT_PLAY_SPEAKERS_H_
#define YEARWORM_CLIENT_PLAY_SPEAKERS_H_

#include <sys/types.h>

#include <string>
#include <utility>
#include <vector>

#include "client/play/session.h"

namespace yearworm::play {

// The programs never see the terminal, so they cannot show a song's tags. Only http and https links
// are passed to them. Not thread-safe.
class Speakers {
 public:
  // Whether mpv or ffplay is installed.
  static bool HasPlayer();

  // Looks for mpv, then ffplay. `session` must outlive this.
  explicit Speakers(Session& session);
  // Stops the preview, but leaves a browser open.
  ~Speakers() { Stop(); }
  Speakers(const Speakers&) = delete;
  Speakers& operator=(const Speakers&) = delete;

  // Call after each Poll. Plays a clip as soon as it is released, and any other preview
  // while a preview clock runs. Stops once the card is turned or gone. If there is no sound, it
  // tells the table why. Returns a sentence if a link could not be opened.
  std::string Update(const Session::News& news);

  // Starts or stops the preview of the card in play.
  void Toggle();

  // Opens the card's link with $BROWSER or xdg-open.
  void OpenLink();

 private:
  void Stop();

  Session& session_;
  // Without the URL. Empty if there is no player.
  std::vector<std::string> player_command_;
  pid_t player_ = 0;
  std::vector<pid_t> browsers_;
  // The draw whose preview is playing or on its way, or 0.
  int wanted_draw_ = 0;
  // The match and the draw that have been started unasked.
  std::pair<std::string, int> started_;
  bool clock_running_ = false;
  std::string trouble_;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_SPEAKERS_H_
