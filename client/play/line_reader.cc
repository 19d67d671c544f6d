#include "client/play/line_reader.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "client/play/terminal.h"

namespace yearworm::play {
namespace {

constexpr size_t kMaxLineBytes = 8192;
constexpr char kByteOrderMark[] = "\xef\xbb\xbf";

}  // namespace

void LineReader::Fill() {
  const std::optional<std::string> bytes = ReadInput();
  closed_ = !bytes.has_value();
  for (const char byte : bytes.value_or("")) {
    if (byte == '\n') {
      EndLine();
    } else if (partial_.size() < kMaxLineBytes) {
      partial_ += byte;
    }
  }
  if (closed_ && !partial_.empty()) EndLine();
}

std::string LineReader::Take() {
  std::string line = std::move(lines_.front());
  lines_.pop_front();
  return line;
}

void LineReader::EndLine() {
  lines_.emplace_back(absl::StripAsciiWhitespace(absl::StripPrefix(partial_, kByteOrderMark)));
  partial_.clear();
}

}  // namespace yearworm::play
