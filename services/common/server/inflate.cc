#include "services/common/server/inflate.h"

#include <zlib.h>

#include <array>

#include "absl/cleanup/cleanup.h"

namespace yearworm {

std::optional<std::string> Inflate(absl::string_view packed, size_t max_bytes) {
  constexpr int kEitherFormat = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kEitherFormat) != Z_OK) return std::nullopt;
  const absl::Cleanup end = [&stream] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string plain;
  std::array<char, size_t{16} << 10> chunk{};
  for (int result = Z_OK; result != Z_STREAM_END && plain.size() <= max_bytes;) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) return std::nullopt;
    plain.append(chunk.data(), chunk.size() - stream.avail_out);
  }
  return plain;
}

}  // namespace yearworm
