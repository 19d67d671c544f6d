#include "services/game/postgres/row_seal.h"

#include <sodium.h>

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxRowBytes = 3000;
constexpr size_t kNonceBytes = crypto_secretbox_NONCEBYTES;
constexpr size_t kAddedBytes = kNonceBytes + crypto_secretbox_MACBYTES;

// Inside the seal, these follow each other with a space between them.
enum Part { kPlace, kBefore, kFingerprint, kRequestKey, kRequestDigest, kOutcome, kParts };

unsigned char* Bytes(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string Place(const std::string& match_id, int version) {
  return absl::StrCat(match_id, ":", version);
}

}  // namespace

RowSeal::RowSeal(absl::string_view secret, int format) {
  std::string input = absl::StrCat("sealed rows of format ", format, "\n", secret);
  crypto_generichash(key_.data(), key_.size(), Bytes(input), input.size(), nullptr, 0);
}

std::string RowSeal::Seal(const Append& append) const {
  const Row& row = append.row;
  std::string plain =
      absl::StrCat(Place(append.after.match_id, row.version), " ", append.after.fingerprint, " ",
                   row.fingerprint, " ", row.receipt.key, " ", row.receipt.digest, " ",
                   row.outcome.SerializeAsString());
  if (plain.size() > kMaxRowBytes) return "";
  std::string box(kAddedBytes + plain.size(), '\0');
  randombytes_buf(box.data(), kNonceBytes);
  crypto_secretbox_easy(Bytes(box) + kNonceBytes, Bytes(plain), plain.size(), Bytes(box),
                        key_.data());
  return absl::WebSafeBase64Escape(box);
}

std::shared_ptr<const NextRow> RowSeal::Open(const std::string& match_id, int version,
                                             absl::string_view text) const {
  std::string box;
  if (!absl::WebSafeBase64Unescape(text, &box) || box.size() < kAddedBytes) return nullptr;
  std::string plain(box.size() - kAddedBytes, '\0');
  if (crypto_secretbox_open_easy(Bytes(plain), Bytes(box) + kNonceBytes, box.size() - kNonceBytes,
                                 Bytes(box), key_.data()) != 0) {
    return nullptr;
  }
  const std::vector<absl::string_view> parts =
      absl::StrSplit(plain, absl::MaxSplits(' ', kParts - 1));
  auto next = std::make_shared<NextRow>();
  Row& row = next->row;
  row.version = version;
  const bool readable = parts.size() == kParts && parts[kPlace] == Place(match_id, version) &&
                        absl::SimpleAtoi(parts[kBefore], &next->fingerprint_before) &&
                        absl::SimpleAtoi(parts[kFingerprint], &row.fingerprint) &&
                        absl::SimpleAtoi(parts[kRequestKey], &row.receipt.key) &&
                        absl::SimpleAtoi(parts[kRequestDigest], &row.receipt.digest) &&
                        row.outcome.ParseFromArray(parts[kOutcome].data(), parts[kOutcome].size());
  return readable ? next : nullptr;
}

}  // namespace yearworm::game
