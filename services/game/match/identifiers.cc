#include "services/game/match/identifiers.h"

#include <sodium.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace yearworm::game {
namespace {

// Crockford's base 32, which has no letters that are mistaken for digits.
constexpr absl::string_view kCodeLetters = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
constexpr size_t kCodeLength = 8;
constexpr size_t kSignatureLength = 16;

std::string AsUuid(absl::string_view bytes) {
  std::string uuid = absl::BytesToHexString(bytes.substr(0, 16));
  for (const size_t at : {20, 16, 12, 8}) uuid.insert(at, 1, '-');
  return uuid;
}

std::string AsCodeLetters(std::string bytes) {
  for (char& letter : bytes) letter = kCodeLetters[letter & 31];
  return bytes;
}

// A UUID of version 8, the one for ids that are made in an application's own way.
std::string Uuid(absl::string_view scope, absl::string_view text) {
  std::string bytes = Hash(scope, text, 16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x80);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  return AsUuid(bytes);
}

}  // namespace

std::string MixWithKey(absl::string_view id_key, absl::string_view request_id) {
  return Hash(absl::StrCat("keyed by ", id_key), request_id, 32);
}

std::string DeriveMatchId(absl::string_view app, absl::string_view request_id) {
  return Uuid(absl::StrCat("match of ", app), request_id);
}

std::string DeriveRematchId(absl::string_view match_id) { return Uuid("rematch", match_id); }

std::string DeriveAccessToken(absl::string_view match_id, absl::string_view request_id) {
  return "yw_" +
         absl::WebSafeBase64Escape(Hash(absl::StrCat("token for ", match_id), request_id, 24));
}

std::string HashAccessToken(absl::string_view token) { return Hash("token hash", token, 16); }

std::string DeriveGroupId(absl::string_view app, absl::string_view name) {
  return Uuid(absl::StrCat("group of ", app), name);
}

std::string DeriveSecretGroupId(absl::string_view app, absl::string_view secret) {
  std::string id = Uuid("secret group", secret);
  if (app.empty()) return id;
  // A step that PostgreSQL can take too, as the migration that parted the apps' groups did.
  const std::string input = absl::StrCat(id, app);
  std::string hash(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(reinterpret_cast<unsigned char*>(hash.data()),
                     reinterpret_cast<const unsigned char*>(input.data()), input.size());
  return AsUuid(hash);
}

int DeriveCreator(absl::string_view id_key, absl::string_view account) {
  return 1 + static_cast<int>(ShortHash("creator", MixWithKey(id_key, account)) % 30'000);
}

std::optional<std::string> ParseMatchId(absl::string_view text) {
  if (text.size() != 36) return std::nullopt;
  for (size_t i = 0; i < text.size(); ++i) {
    const bool hyphen = i == 8 || i == 13 || i == 18 || i == 23;
    if (hyphen ? text[i] != '-' : !absl::ascii_isxdigit(text[i])) return std::nullopt;
  }
  return absl::AsciiStrToLower(text);
}

std::string RandomJoinCode(Scheduler& random) {
  return AsCodeLetters(random.RandomBytes(kCodeLength)).insert(kCodeLength / 2, 1, '-');
}

std::string LinkCode(absl::string_view id_key, absl::string_view join_code) {
  return absl::StrCat(
      join_code, "-",
      AsCodeLetters(Hash(absl::StrCat("link signed by ", id_key), join_code, kSignatureLength)));
}

std::optional<TypedCode> ParseJoinCode(absl::string_view text, absl::string_view id_key) {
  std::string code;
  for (char letter : absl::AsciiStrToUpper(text)) {
    if (letter == '-' || absl::ascii_isspace(letter)) continue;
    if (letter == 'O') letter = '0';
    if (letter == 'I' || letter == 'L') letter = '1';
    if (kCodeLetters.find(letter) == absl::string_view::npos) return std::nullopt;
    code += letter;
  }
  if (code.size() != kCodeLength && code.size() != kCodeLength + kSignatureLength)
    return std::nullopt;
  TypedCode typed{code.substr(0, kCodeLength).insert(kCodeLength / 2, 1, '-')};
  const std::string link = LinkCode(id_key, typed.code);
  typed.from_link = code.size() > kCodeLength &&
                    sodium_memcmp(&code[kCodeLength], &link[link.size() - kSignatureLength],
                                  kSignatureLength) == 0;
  return typed;
}

}  // namespace yearworm::game
