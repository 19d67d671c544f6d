#include "services/common/server/request_limits.h"

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "services/common/server_refusals.h"

namespace yearworm {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;

// The low three bits of a field's tag.
enum WireType : uint8_t { kVarint, kFixed64, kLengthDelimited, kStartGroup, kEndGroup, kFixed32 };

absl::Status Malformed() {
  return Refusal(REASON_UNREADABLE_REQUEST,
                 "The request is not a valid Protobuf message of this call.");
}

// The least that one number takes in a packed list.
size_t FewestBytes(const FieldDescriptor& field) {
  const bool is_fixed64 = field.type() == FieldDescriptor::TYPE_FIXED64 ||
                          field.type() == FieldDescriptor::TYPE_SFIXED64;
  return is_fixed64 ? sizeof(uint64_t) : 1;
}

struct Count {
  size_t fields = 0;
  bool has_unknown = false;
};

// Adds the fields in `bytes` to `count`, allocating nothing, and stops when that passes `limit`. No
// message of the API holds its own type, so the recursion is shallow. False if `bytes` are
// malformed.
bool CountFields(absl::string_view bytes, const Descriptor& type, size_t limit, Count& count) {
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  while (static_cast<size_t>(input.CurrentPosition()) < bytes.size() && ++count.fields <= limit) {
    const uint32_t tag = input.ReadTag();
    const uint32_t wire_type = tag & 7;
    uint64_t value = 0;
    if (tag == 0) return false;
    const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
    // Protobuf also takes a field of another wire type for an unknown one.
    count.has_unknown |=
        field == nullptr || WireFormatLite::GetTagWireType(tag) !=
                                WireFormatLite::WireTypeForFieldType(
                                    static_cast<WireFormatLite::FieldType>(field->type()));
    if (wire_type == kVarint) {
      if (!input.ReadVarint64(&value)) return false;
    } else if (wire_type == kFixed64 || wire_type == kFixed32) {
      if (!input.Skip(wire_type == kFixed64 ? 8 : 4)) return false;
    } else if (wire_type == kLengthDelimited) {
      if (!input.ReadVarint64(&value) || value > bytes.size()) return false;
      const absl::string_view content = bytes.substr(input.CurrentPosition(), value);
      if (!input.Skip(static_cast<int>(value))) return false;
      if (field == nullptr) continue;
      if (field->message_type() != nullptr &&
          !CountFields(content, *field->message_type(), limit, count)) {
        return false;
      }
      if (field->is_packable()) count.fields += content.size() / FewestBytes(*field);
    } else if (wire_type != kStartGroup && wire_type != kEndGroup) {
      return false;
    }
  }
  return true;
}

}  // namespace

absl::Status TooManyBytes(const RequestLimits& limits) {
  const absl::Status refusal = RequestTooLarge(limits.bytes);
  return Reworded(refusal, absl::StrCat(refusal.message(), limits.advice));
}

absl::Status ParseRequest(absl::string_view bytes, const RequestLimits& limits,
                          google::protobuf::Message& request) {
  if (bytes.size() > limits.bytes) return TooManyBytes(limits);
  Count count;
  if (!CountFields(bytes, *request.GetDescriptor(), limits.fields, count)) return Malformed();
  if (count.fields > limits.fields) return RequestTooLarge(limits.fields, "fields");
  if (!request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return Malformed();
  if (count.has_unknown) request.DiscardUnknownFields();
  return absl::OkStatus();
}

}  // namespace yearworm
