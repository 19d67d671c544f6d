#include "client/play/qr_picture.h"

#include <qrencode.h>

#include <memory>

namespace yearworm::play {
namespace {

constexpr int kFullQuietZone = 4;
// A search link of this length still has room for most names.
constexpr size_t kShortestSearch = 100;

// Themes redefine the first 16 colours, but leave these two alone.
constexpr int kBlack = 16;
constexpr int kWhite = 231;

bool IsDark(const QRcode& code, int x, int y) {
  return x >= 0 && y >= 0 && x < code.width && y < code.width &&
         (code.data[y * code.width + x] & 1) != 0;
}

// Two modules to a character, one above the other, which makes them about square.
Lines DrawHalfBlocks(const QRcode& code, int quiet_zone, const Display& room) {
  const bool ink_is_dark = room.color || room.light_background;
  constexpr const char* kBlocks[] = {" ", "▄", "▀", "█"};
  Lines lines;
  for (int y = -quiet_zone; y < code.width + quiet_zone; y += 2) {
    Line& line = lines.emplace_back();
    for (int x = -quiet_zone; x < code.width + quiet_zone; ++x) {
      const bool top = IsDark(code, x, y) == ink_is_dark;
      const bool bottom = IsDark(code, x, y + 1) == ink_is_dark;
      // Many fonts leave a gap between lines, which a dark background fills and a block does not.
      const int background = top && bottom ? kBlack : kWhite;
      line.Add(kBlocks[2 * top + bottom], {.foreground = kBlack, .background = background});
    }
  }
  return lines;
}

// Two spaces to a module, for terminals that have no block characters.
Lines DrawSpaces(const QRcode& code, int quiet_zone, const Display& room) {
  Lines lines;
  for (int y = -quiet_zone; y < code.width + quiet_zone; ++y) {
    Line& line = lines.emplace_back();
    for (int x = -quiet_zone; x < code.width + quiet_zone; ++x) {
      const bool dark = IsDark(code, x, y);
      line.Add("  ",
               {.background = dark ? kBlack : kWhite, .stands_out = dark == room.light_background});
    }
  }
  return lines;
}

// Whether the link can be cut before `at` without splitting an escape or the character it is in.
bool StartsCharacter(const std::string& link, size_t at) {
  if (link[at - 1] == '%' || link[at - 2] == '%') return false;
  return link[at] != '%' || absl::string_view("89ABab").find(link[at + 1]) == std::string::npos;
}

}  // namespace

Lines DrawQr(const std::string& link, const Display& room, int min_quiet_zone) {
  // A screen has no stains or creases, so the least error correction gives the smallest code.
  const std::unique_ptr<QRcode, decltype(&QRcode_free)> code(
      QRcode_encodeString(link.c_str(), 0, QR_ECLEVEL_L, QR_MODE_8, 1), QRcode_free);
  if (code == nullptr) return {};
  for (int quiet_zone = kFullQuietZone; quiet_zone >= min_quiet_zone; --quiet_zone) {
    const int side = code->width + 2 * quiet_zone;
    if (room.unicode && side <= room.columns && side <= 2 * room.rows) {
      return DrawHalfBlocks(*code, quiet_zone, room);
    }
    if (!room.unicode && 2 * side <= room.columns && side <= room.rows) {
      return DrawSpaces(*code, quiet_zone, room);
    }
  }
  return {};
}

Lines DrawSearchQr(std::string link, const Display& room) {
  Lines lines = DrawQr(link, room, 1);
  while (lines.empty() && link.size() > kShortestSearch) {
    size_t cut = link.rfind("%20", link.size() * 9 / 10);
    if (cut == std::string::npos || cut < kShortestSearch) cut = link.size() * 9 / 10;
    while (cut > 2 && !StartsCharacter(link, cut)) --cut;
    link.resize(cut);
    lines = DrawQr(link, room, 2);
  }
  return lines;
}

}  // namespace yearworm::play
