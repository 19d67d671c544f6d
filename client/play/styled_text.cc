#include "client/play/styled_text.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/text/safe_text.h"

namespace yearworm::play {
namespace {

UChar32 NextCharacter(absl::string_view text, size_t& offset) {
  UChar32 character = 0;
  U8_NEXT_UNSAFE(text, offset, character);  // SafeText has made it valid.
  return character;
}

int WidthOf(UChar32 character) {
  if (character < 0x300) return 1;
  const int syllable = u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE);
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0 ||
      syllable == U_HST_VOWEL_JAMO || syllable == U_HST_TRAILING_JAMO) {
    return 0;
  }
  const int kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
}

int WidthOf(absl::string_view text) {
  int width = 0;
  for (size_t offset = 0; offset < text.size();) width += WidthOf(NextCharacter(text, offset));
  return width;
}

char AsciiFor(UChar32 character) {
  constexpr std::u32string_view kDrawn = U"─│┃▼←→╭╮╰╯█▶●·…✓✗≈↑↓★♪━“”‘’–";
  constexpr absl::string_view kTyped = "-|#v<>++++#>*-~+x~^v*#=\"\"''-";
  static_assert(kDrawn.size() == kTyped.size());
  if (const size_t at = kDrawn.find(character); at != std::u32string_view::npos) return kTyped[at];
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFDInstance(error);
  icu::UnicodeString parts;
  if (normalizer != nullptr && normalizer->getDecomposition(character, parts) && parts[0] < 0x7f) {
    return static_cast<char>(parts[0]);
  }
  return '?';
}

// Keeps the width, so that one layout serves both kinds of terminal.
std::string ToAscii(absl::string_view text) {
  std::string ascii;
  for (size_t offset = 0; offset < text.size();) {
    const UChar32 character = NextCharacter(text, offset);
    ascii.append(WidthOf(character),
                 character < 0x80 ? static_cast<char>(character) : AsciiFor(character));
  }
  return ascii;
}

std::string Attributes(const Style& style, bool color) {
  std::string codes = style.bold ? ";1" : "";
  if (!color) return style.stands_out ? codes + ";7" : codes;
  if (style.foreground >= 0) absl::StrAppend(&codes, ";38;5;", style.foreground);
  if (style.background >= 0) absl::StrAppend(&codes, ";48;5;", style.background);
  return codes;
}

}  // namespace

Line& Line::Add(absl::string_view text, Style style) {
  spans_.push_back({.text = client::SafeText(text), .style = style});
  width_ += WidthOf(spans_.back().text);
  return *this;
}

Line& Line::Add(const Line& other) {
  for (Span span : other.spans_) {
    if (span.column >= 0) span.column += width_;
    spans_.push_back(std::move(span));
  }
  width_ += other.width_;
  return *this;
}

Line& Line::PadTo(int width, Style style) {
  return width > width_ ? Add(std::string(width - width_, ' '), style) : *this;
}

Line& Line::AddAt(int column, const Line& other) {
  *this = Clipped(column);
  PadTo(column);
  spans_.push_back({.text = "", .style = kPlain, .column = column});
  return Add(other);
}

Line Line::Clipped(int width) const {
  if (width_ <= width) return *this;
  Line clipped;
  if (width <= 0) return clipped;
  for (const Span& span : spans_) {
    clipped.spans_.push_back(span);
    for (size_t offset = 0; offset < span.text.size();) {
      const size_t start = offset;
      const int columns = WidthOf(NextCharacter(span.text, offset));
      if (clipped.width_ + columns >= width) {
        clipped.spans_.back().text.resize(start);
        return clipped.Add("…", span.style);
      }
      clipped.width_ += columns;
    }
  }
  return clipped;
}

std::string Line::Text() const {
  std::string text;
  for (const Span& span : spans_) text += span.text;
  return text;
}

std::string Line::Encode(const Display& display) const {
  std::string bytes;
  std::string in_force;
  for (const Span& span : spans_) {
    if (span.column >= 0) absl::StrAppend(&bytes, "\x1b[", span.column + 1, "G");
    if (std::string wanted = Attributes(span.style, display.color); wanted != in_force) {
      absl::StrAppend(&bytes, "\x1b[0", wanted, "m");
      in_force = std::move(wanted);
    }
    bytes += display.unicode ? span.text : ToAscii(span.text);
  }
  return in_force.empty() ? bytes : bytes + "\x1b[0m";
}

void Append(const Lines& more, Lines& lines) {
  lines.insert(lines.end(), more.begin(), more.end());
}

Lines Wrap(absl::string_view text, Style style, int width, int max_lines) {
  Lines lines;
  for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const Line next(word, style);
    if (lines.empty() ||
        (lines.back().width() + 1 + next.width() > width && std::ssize(lines) < max_lines)) {
      lines.push_back(next);
    } else {
      lines.back().Add(" ", style).Add(next);
    }
  }
  for (Line& line : lines) line = line.Clipped(width);
  return lines;
}

Lines Flow(const Lines& items, int gap, int width) {
  Lines lines;
  for (const Line& item : items) {
    if (lines.empty() || lines.back().width() + gap + item.width() > width) {
      lines.push_back(item.Clipped(width));
    } else {
      lines.back().PadTo(lines.back().width() + gap).Add(item);
    }
  }
  return lines;
}

Lines Window(const Lines& lines, int focus, int count) {
  const int size = std::ssize(lines);
  if (size <= count) return lines;
  if (count <= 0) return {};
  const int first = std::clamp(focus - count / 2, 0, size - count);
  Lines shown(lines.begin() + first, lines.begin() + first + count);
  if (count < 3) return shown;
  if (first > 0) shown.front() = Line("  ↑ more", kQuiet);
  if (first + count < size) shown.back() = Line("  ↓ more", kQuiet);
  return shown;
}

Line Centered(const Line& line, int width) {
  return Line().PadTo((width - line.width()) / 2).Add(line.Clipped(width)).PadTo(width);
}

std::string Repeat(absl::string_view text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) absl::StrAppend(&repeated, text);
  return repeated;
}

std::string Count(int count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace yearworm::play
