#include "services/deck/clips/clip_addresses.h"

#include <endian.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {
namespace {

constexpr char kSourcePrefix[] = "clip:";
// An address is renewed when it has less than this left, or less than half of its lifetime.
constexpr absl::Duration kLongestTurn = absl::Hours(1);

// A ticket is a nonce, and then the sealed id. The nonce begins with the time of expiry, which
// therefore cannot be changed, and the rest of it is random. A short ticket makes a small QR code.
constexpr size_t kNonceBytes = crypto_aead_chacha20poly1305_ietf_NPUBBYTES;
constexpr size_t kSealedBytes = sizeof(uint64_t) + crypto_aead_chacha20poly1305_ietf_ABYTES;
using TicketBytes = std::array<unsigned char, kNonceBytes + kSealedBytes>;

struct Ticket {
  // A song's id is negated, so that neither kind of ticket passes for the other.
  int64_t id;
  absl::Time expiry;
};

const unsigned char* Unsigned(const std::string& key) {
  return reinterpret_cast<const unsigned char*>(key.data());
}

std::string Seal(const Ticket& ticket, const std::string& key) {
  TicketBytes bytes;
  randombytes_buf(bytes.data(), kNonceBytes);
  const uint32_t expiry = htobe32(static_cast<uint32_t>(absl::ToUnixSeconds(ticket.expiry)));
  std::memcpy(bytes.data(), &expiry, sizeof expiry);
  const uint64_t id = htobe64(ticket.id);
  crypto_aead_chacha20poly1305_ietf_encrypt(bytes.data() + kNonceBytes, nullptr,
                                            reinterpret_cast<const unsigned char*>(&id), sizeof id,
                                            nullptr, 0, nullptr, bytes.data(), Unsigned(key));
  return absl::WebSafeBase64Escape({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::optional<Ticket> Unseal(absl::string_view text, const std::string& key) {
  TicketBytes bytes;
  size_t size = 0;
  uint64_t id = 0;
  if (sodium_base642bin(bytes.data(), bytes.size(), text.data(), text.size(), nullptr, &size,
                        nullptr, sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0 ||
      size != bytes.size() ||
      crypto_aead_chacha20poly1305_ietf_decrypt(reinterpret_cast<unsigned char*>(&id), nullptr,
                                                nullptr, bytes.data() + kNonceBytes, kSealedBytes,
                                                nullptr, 0, bytes.data(), Unsigned(key)) != 0) {
    return std::nullopt;
  }
  uint32_t expiry = 0;
  std::memcpy(&expiry, bytes.data(), sizeof expiry);
  return Ticket{static_cast<int64_t>(be64toh(id)), absl::FromUnixSeconds(be32toh(expiry))};
}

absl::Status NoSuchClip() { return absl::NotFoundError("No clip is at this address."); }

}  // namespace

bool WasDealtWithClip(const v1::Song& song) {
  return absl::StartsWith(song.preview_source(), kSourcePrefix);
}

absl::Status ClipAddresses::Attach(Connection& connection, v1::Song& song) {
  const bool has_clip = song.clip_id() != 0;
  ASSIGN_OR_RETURN(std::string address, AddressOf(connection, has_clip ? kClipPath : kSongPath,
                                                  has_clip ? song.clip_id() : -song.song_id(), ""));
  if (address.empty()) return absl::OkStatus();
  song.set_qr_payload(std::move(address));
  song.set_qr_payload_is_search(false);
  if (has_clip) song.set_preview_source(absl::StrCat(kSourcePrefix, song.clip_id()));
  return absl::OkStatus();
}

absl::StatusOr<v1::ResolvePreviewResponse> ClipAddresses::Resolve(Connection& connection,
                                                                  const v1::Song& song) {
  v1::ResolvePreviewResponse response;
  int64_t clip_id = 0;
  if (!absl::SimpleAtoi(absl::StripPrefix(song.preview_source(), kSourcePrefix), &clip_id)) {
    return response;
  }
  ASSIGN_OR_RETURN(const std::string page,
                   AddressOf(connection, kClipPath, clip_id, song.qr_payload()));
  if (page.empty()) return response;
  response.set_clip_page_url(page);
  response.set_preview_url(page + kAudioSuffix);
  return response;
}

absl::StatusOr<std::string> ClipAddresses::SongPageOf(Connection& connection,
                                                      const v1::Song& song) {
  const bool needs_page =
      song.qr_payload_is_search() || absl::StrContains(song.qr_payload(), kSongPath);
  if (!needs_page || song.song_id() <= 0) return "";
  return AddressOf(connection, kSongPath, -song.song_id(), song.qr_payload());
}

absl::StatusOr<v1::Song> ClipAddresses::LoadSong(Connection& connection, absl::string_view ticket) {
  ASSIGN_OR_RETURN(const int64_t id, IdIn(connection, ticket));
  ASSIGN_OR_RETURN(std::optional<v1::Song> song, LatestSongWithId(connection, -id));
  if (!song) return NoSuchClip();
  return *std::move(song);
}

absl::StatusOr<pages::Audio> ClipAddresses::LoadAudio(Connection& connection,
                                                      const pages::AudioRequest& request) {
  ASSIGN_OR_RETURN(const int64_t id, IdIn(connection, request.ticket()));
  ASSIGN_OR_RETURN(std::optional<pages::Audio> audio, LoadClipAudio(connection, id, request));
  if (!audio) return NoSuchClip();
  return *std::move(audio);
}

absl::StatusOr<std::string> ClipAddresses::AddressOf(Connection& connection, const char* path,
                                                     int64_t id, absl::string_view dealt) {
  const std::string site = options_.site();
  if (site.empty()) return "";
  ASSIGN_OR_RETURN(const std::string key, Key(connection));
  const std::string prefix = site + path;
  const std::optional<Ticket> ticket = Unseal(absl::StripPrefix(dealt, prefix), key);
  const absl::Time now = absl::Now();
  const bool works = ticket && ticket->expiry - now > std::min(kLongestTurn, options_.lifetime / 2);
  return works ? std::string(dealt) : prefix + Seal({id, now + options_.lifetime}, key);
}

absl::StatusOr<int64_t> ClipAddresses::IdIn(Connection& connection, absl::string_view ticket) {
  ASSIGN_OR_RETURN(const std::string key, Key(connection));
  const std::optional<Ticket> read = Unseal(ticket, key);
  if (!read || read->expiry <= absl::Now()) return NoSuchClip();
  return read->id;
}

absl::StatusOr<std::string> ClipAddresses::Key(Connection& connection) {
  if (const std::lock_guard lock(mutex_); !key_.empty()) return key_;
  ASSIGN_OR_RETURN(const std::string key, LoadClipKey(connection));
  const std::lock_guard lock(mutex_);
  return key_ = key;
}

}  // namespace yearworm::deck
