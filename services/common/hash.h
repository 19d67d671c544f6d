// A cryptographic hash of a text, within a scope that says what it is for. It needs libsodium.
#ifndef YEARWORM_SERVICES_COMMON_HASH_H_
#define YEARWORM_SERVICES_COMMON_HASH_H_

#include <sodium.h>

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace yearworm {

// Stored tokens and receipts depend on this function: it cannot change.
inline std::string Hash(absl::string_view scope, absl::string_view text, size_t bytes) {
  const std::string input = absl::StrCat(scope.size(), ":", scope, text);
  std::string hash(bytes, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(hash.data()), bytes,
                     reinterpret_cast<const unsigned char*>(input.data()), input.size(), nullptr,
                     0);
  return hash;
}

// 64 bits of it, and never 0.
inline uint64_t ShortHash(absl::string_view scope, absl::string_view text) {
  uint64_t number = 0;
  for (const unsigned char byte : Hash(scope, text, 16).substr(0, 8)) number = number << 8 | byte;
  return number == 0 ? 1 : number;
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_HASH_H_
