// Lines of styled text, measured in terminal columns.
#ifndef YEARWORM_CLIENT_PLAY_STYLED_TEXT_H_
#define YEARWORM_CLIENT_PLAY_STYLED_TEXT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::play {

// What a terminal can show.
struct Display {
  int columns = 80;
  int rows = 24;
  bool color = true;
  bool unicode = true;
  // Matters only without colour, where the QR code is drawn in the theme's own two colours.
  bool light_background = false;
};

// Colours are indexes into the 256-colour palette, and -1 is the theme's own.
struct Style {
  int foreground = -1;
  int background = -1;
  bool bold = false;
  // Whether to use reverse video where there is no colour.
  bool stands_out = false;

  bool operator==(const Style&) const = default;
};

// Each is readable on light and on dark themes.
inline constexpr Style kPlain;
inline constexpr Style kBold{.bold = true};
inline constexpr Style kQuiet{.foreground = 244};
inline constexpr Style kAccent{.foreground = 169, .bold = true};
inline constexpr Style kGood{.foreground = 34, .bold = true};
inline constexpr Style kBad{.foreground = 196, .bold = true};
inline constexpr Style kGold{.foreground = 172, .bold = true};
inline constexpr Style kBar{.foreground = 231, .background = 54, .stands_out = true};
inline constexpr Style kChosen{
    .foreground = 231, .background = 162, .bold = true, .stands_out = true};

struct Span {
  std::string text;
  Style style;
  // If not negative, the span starts exactly there, even on a terminal that disagrees about the
  // width of the text before it.
  int column = -1;
};

// Any text may be added: control characters are spelled out, so a line holds no escape codes.
class Line {
 public:
  Line() = default;
  explicit Line(absl::string_view text, Style style = kPlain) { Add(text, style); }

  Line& Add(absl::string_view text, Style style = kPlain);
  Line& Add(const Line& other);
  // Adds spaces up to `width`.
  Line& PadTo(int width, Style style = kPlain);
  // Adds `other` so that it starts at `column`, cutting this line short if it is in the way.
  Line& AddAt(int column, const Line& other);

  // At most `width` columns, with an ellipsis where something was cut.
  Line Clipped(int width) const;

  int width() const { return width_; }
  // Without styles.
  std::string Text() const;
  // With the escape codes that `display` takes.
  std::string Encode(const Display& display) const;

 private:
  std::vector<Span> spans_;
  int width_ = 0;
};

using Lines = std::vector<Line>;

// Adds `more` to the end of `lines`.
void Append(const Lines& more, Lines& lines);

// Breaks `text` at spaces into at most `max_lines` lines, and clips what still does not fit.
Lines Wrap(absl::string_view text, Style style, int width, int max_lines);

// Puts as many of `items` on each line as fit, with `gap` spaces between them.
Lines Flow(const Lines& items, int gap, int width);

// At most `count` consecutive lines that include line `focus`, saying where more are hidden.
Lines Window(const Lines& lines, int focus, int count);

Line Centered(const Line& line, int width);

std::string Repeat(absl::string_view text, int times);

// "1 card", "2 cards".
std::string Count(int count, absl::string_view noun);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_STYLED_TEXT_H_
