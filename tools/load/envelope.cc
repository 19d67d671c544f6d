#include "tools/load/envelope.h"

#include "google/protobuf/wire_format_lite.h"

namespace yearworm::client {
namespace {

using game::v1::PlayMatchResponse;
using game::v1::Update;
using google::protobuf::internal::WireFormatLite;

// Calls `visit(field number, value if a number, bytes if a message)` for each field.
template <typename Visit>
bool ForEachField(absl::string_view message, Visit visit) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                               message.size());
  while (const uint32_t tag = input.ReadTag()) {
    uint64_t number = 0;
    absl::string_view bytes;
    const auto type = WireFormatLite::GetTagWireType(tag);
    if (type == WireFormatLite::WIRETYPE_FIXED64) {
      if (!input.ReadLittleEndian64(&number)) return false;
    } else if (type == WireFormatLite::WIRETYPE_VARINT) {
      if (!input.ReadVarint64(&number)) return false;
    } else if (type == WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      if (!input.ReadVarint64(&number) || number > message.size()) return false;
      bytes = message.substr(input.CurrentPosition(), number);
      if (!input.Skip(number)) return false;
    } else if (!WireFormatLite::SkipField(&input, tag)) {
      return false;
    }
    visit(WireFormatLite::GetTagFieldNumber(tag), number, bytes);
  }
  return input.ConsumedEntireMessage();
}

}  // namespace

std::optional<Envelope> ReadEnvelope(absl::string_view message) {
  Envelope envelope;
  absl::string_view update;
  const bool whole =
      ForEachField(message,
                   [&](int field, uint64_t, absl::string_view bytes) {
                     if (field == PlayMatchResponse::kUpdateFieldNumber) update = bytes;
                     if (field == PlayMatchResponse::kHeartbeatFieldNumber)
                       envelope.heartbeat = true;
                     if (field == PlayMatchResponse::kAnswerFieldNumber) envelope.answer = bytes;
                   }) &&
      (update.empty() || ForEachField(update, [&](int field, uint64_t number, auto bytes) {
         if (field == Update::kVersionFieldNumber) envelope.version = static_cast<int>(number);
         if (field == Update::kFingerprintFieldNumber) envelope.fingerprint = number;
         if (field == Update::kSnapshotFieldNumber) envelope.snapshot = number != 0;
         if (field == Update::kMatchFieldNumber) envelope.view = bytes;
       }));
  return whole ? std::optional(envelope) : std::nullopt;
}

std::optional<absl::Status> ReadStreamEnd(absl::string_view message) {
  bool ends = false;
  ForEachField(message, [&](int field, uint64_t, absl::string_view) {
    ends |= field == PlayMatchResponse::kEndFieldNumber;
  });
  if (!ends) return std::nullopt;
  PlayMatchResponse last;
  if (!last.ParseFromArray(message.data(), message.size())) return std::nullopt;
  return last.end().has_refusal() ? StatusOf(last.end().refusal()) : absl::OkStatus();
}

}  // namespace yearworm::client
