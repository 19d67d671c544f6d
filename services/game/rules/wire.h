// Writes Protobuf's binary form piece by piece, so that a piece that is known need not be written
// anew. A message's fields may come in any order.
#ifndef YEARWORM_SERVICES_GAME_RULES_WIRE_H_
#define YEARWORM_SERVICES_GAME_RULES_WIRE_H_

#include <array>
#include <cstdint>
#include <string>

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/message_lite.h"

namespace yearworm::game::rules {

// Begins a field that holds a message, whose `size` bytes must follow.
inline void BeginField(int number, size_t size, std::string& out) {
  using google::protobuf::io::CodedOutputStream;
  constexpr uint32_t kLengthDelimited = 2;
  std::array<uint8_t, 10> head{};
  uint8_t* end = CodedOutputStream::WriteTagToArray(number << 3 | kLengthDelimited, head.data());
  end = CodedOutputStream::WriteVarint32ToArray(size, end);
  out.append(reinterpret_cast<const char*>(head.data()), end - head.data());
}

// Adds a field that holds `message`, and the further fields of that message which are in `more`.
inline void AppendField(int number, const google::protobuf::MessageLite& message, std::string& out,
                        const std::string& more = {}) {
  const size_t size = message.ByteSizeLong();
  BeginField(number, size + more.size(), out);
  out.resize(out.size() + size);
  std::ignore =
      message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(&out[out.size() - size]));
  out += more;
}

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_WIRE_H_
