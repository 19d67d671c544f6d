// The questions that come before a match.
#ifndef YEARWORM_CLIENT_PLAY_QUESTIONS_H_
#define YEARWORM_CLIENT_PLAY_QUESTIONS_H_

#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/lineup.h"
#include "client/play/line_reader.h"
#include "client/play/styled_text.h"
#include "yearworm/game/v1/settings.pb.h"

namespace yearworm::play {

// An answer that cannot be read is asked for again. At the end of the input, a question takes its
// default. The arguments must outlive this.
class Questions {
 public:
  Questions(LineReader& input, std::ostream& out, const Display& display)
      : input_(input), out_(out), display_(display) {}

  void Welcome();
  // At least one name, or a usage error if the input ends first. "bot" or "hard bot" adds a bot,
  // and "Kids = Ann, Bo" a team. With `saved_match`, which says who plays in it, "resume" gives
  // nobody.
  absl::StatusOr<client::Lineup> AskPlayers(const std::string& saved_match);
  // Asks for the mode, the target and the first player, except where `settings` has them.
  void AskSettings(const std::vector<std::string>& players, game::v1::Settings& settings);
  // No name means a spectator.
  std::vector<std::string> AskJoiners();

  // Whether a person answers. A script gets only the questions above, whose order it relies on.
  static bool IsInteractive();
  const Display& display() const { return display_; }
  void Print(const Line& line);
  // Prints as many of `items` on each line as fit.
  void PrintAcross(const Lines& items);
  std::string Ask(absl::string_view question, absl::string_view hint);
  // The index of an option, chosen by its number or its name. The first is the default.
  int AskOption(absl::string_view question, const std::vector<std::string>& options);

 private:
  void AddPlayer(const std::string& name, const std::string& team, client::Lineup& lineup);

  LineReader& input_;
  std::ostream& out_;
  const Display& display_;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_QUESTIONS_H_
