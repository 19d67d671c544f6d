// Turns the bytes that a terminal sends into keys.
#ifndef YEARWORM_CLIENT_PLAY_KEYS_H_
#define YEARWORM_CLIENT_PLAY_KEYS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::play {

// A Unicode character, or one of the constants below.
using Key = char32_t;

inline constexpr Key kNoKey = 0;
inline constexpr Key kInterrupt = 0x03;   // Ctrl-C
inline constexpr Key kEndOfInput = 0x04;  // Ctrl-D
inline constexpr Key kTab = '\t';
inline constexpr Key kRedraw = 0x0c;  // Ctrl-L
inline constexpr Key kEnter = '\r';
inline constexpr Key kEraseLine = 0x15;  // Ctrl-U
inline constexpr Key kEraseWord = 0x17;  // Ctrl-W
inline constexpr Key kSuspend = 0x1a;    // Ctrl-Z
inline constexpr Key kEscape = 0x1b;
inline constexpr Key kBackspace = 0x7f;
inline constexpr Key kUp = 0x110000;
inline constexpr Key kDown = 0x110001;
inline constexpr Key kRight = 0x110002;
inline constexpr Key kLeft = 0x110003;
// Not keys, but the terminal's answers when it is asked for its background colour.
inline constexpr Key kLightBackground = 0x110004;
inline constexpr Key kDarkBackground = 0x110005;

bool IsPrintable(Key key);
std::string ToUtf8(Key key);

// A sequence may arrive in pieces. Unknown sequences and stray bytes are dropped.
class KeyDecoder {
 public:
  std::vector<Key> Feed(absl::string_view bytes);

  // Whether a sequence has begun. If nothing follows soon, call Flush.
  bool incomplete() const { return !pending_.empty(); }
  // Gives up on the sequence, which was the Escape key if it had only that one byte.
  std::vector<Key> Flush();

 private:
  std::string pending_;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_KEYS_H_
