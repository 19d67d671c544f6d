#include "client/play/keys.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace yearworm::play {
namespace {

struct Decoded {
  // 0 if more bytes are needed.
  size_t length = 0;
  Key key = kNoKey;
};

// `reply` looks like "11;rgb:ffff/ffff/dddd". Green decides most of a colour's brightness.
Key BackgroundOf(absl::string_view reply) {
  const std::vector<absl::string_view> channels = absl::StrSplit(reply, '/');
  int green = 0;
  if (!absl::StartsWith(reply, "11;rgb") || channels.size() < 3 ||
      !absl::SimpleHexAtoi(channels[1].substr(0, 1), &green)) {
    return kNoKey;
  }
  return green >= 8 ? kLightBackground : kDarkBackground;
}

Decoded DecodeEscape(absl::string_view bytes) {
  if (bytes.size() < 2) return {};
  if (bytes[1] == ']') {
    const size_t end = bytes.find_first_of("\a\\");
    if (end == absl::string_view::npos) return {};
    return {end + 1, BackgroundOf(bytes.substr(2, end - 2))};
  }
  if (bytes[1] != '[' && bytes[1] != 'O') return {1, kEscape};
  for (size_t at = 2; at < bytes.size(); ++at) {
    if (bytes[at] >= 'A' && bytes[at] <= 'D') return {at + 1, kUp + (bytes[at] - 'A')};
    if (bytes[at] >= '@') return {at + 1, kNoKey};
  }
  return {};
}

Decoded Decode(absl::string_view bytes) {
  const auto* units = reinterpret_cast<const uint8_t*>(bytes.data());
  if (units[0] == kEscape) return DecodeEscape(bytes);
  if (absl::StartsWith(bytes, "\r\n")) return {2, kEnter};
  if (units[0] == '\n') return {1, kEnter};
  if (units[0] == '\b') return {1, kBackspace};
  const int size = static_cast<int>(std::min<size_t>(bytes.size(), U8_MAX_LENGTH));
  int length = 0;
  UChar32 character = 0;
  U8_NEXT(units, length, size, character);
  if (character >= 0) return {static_cast<size_t>(length), static_cast<Key>(character)};
  if (U8_IS_LEAD(units[0]) && length == size) return {};
  return {static_cast<size_t>(length), kNoKey};
}

}  // namespace

bool IsPrintable(Key key) { return key >= ' ' && key < kUp && (key < 0x7f || key >= 0xa0); }

std::string ToUtf8(Key key) {
  char bytes[U8_MAX_LENGTH];
  size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, key);
  return {bytes, length};
}

std::vector<Key> KeyDecoder::Feed(absl::string_view bytes) {
  pending_.append(bytes.data(), bytes.size());
  std::vector<Key> keys;
  while (!pending_.empty()) {
    const Decoded decoded = Decode(pending_);
    if (decoded.length == 0) break;
    pending_.erase(0, decoded.length);
    if (decoded.key != kNoKey) keys.push_back(decoded.key);
  }
  return keys;
}

std::vector<Key> KeyDecoder::Flush() {
  if (std::exchange(pending_, "") == "\x1b") return {kEscape};
  return {};
}

}  // namespace yearworm::play
