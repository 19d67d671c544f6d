#include "services/common/server/json_printer.h"

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "google/protobuf/message.h"
#include "google/protobuf/util/time_util.h"

namespace yearworm {
namespace {

namespace pb = google::protobuf;

// A larger message is not kept for the next, with all its memory.
constexpr size_t kMaxReusedBytes = size_t{32} << 10;

void PrintText(absl::string_view text, std::string& json) {
  json += '"';
  size_t plain = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >= ' ' && byte != '"' && byte != '\\') continue;
    json.append(text.data() + plain, i - plain);
    plain = i + 1;
    if (byte < ' ') {
      absl::StrAppendFormat(&json, "\\u%04x", byte);
    } else {
      (json += '\\') += text[i];
    }
  }
  json.append(text.data() + plain, text.size() - plain) += '"';
}

void PrintMessage(const pb::Message& message, std::string& json);

// The entry of a list at `index`, or with -1 the field's one value.
void PrintValue(const pb::Message& message, const pb::Reflection& fields,
                const pb::FieldDescriptor* field, int index, std::string& json) {
  const auto get = [&](auto single, auto listed) -> decltype(auto) {
    return index < 0 ? (fields.*single)(message, field) : (fields.*listed)(message, field, index);
  };
  using R = pb::Reflection;
  switch (field->cpp_type()) {
    case pb::FieldDescriptor::CPPTYPE_INT32:
      return absl::StrAppend(&json, get(&R::GetInt32, &R::GetRepeatedInt32));
    case pb::FieldDescriptor::CPPTYPE_INT64:
      return absl::StrAppend(&json, "\"", get(&R::GetInt64, &R::GetRepeatedInt64), "\"");
    case pb::FieldDescriptor::CPPTYPE_UINT64:
      return absl::StrAppend(&json, "\"", get(&R::GetUInt64, &R::GetRepeatedUInt64), "\"");
    case pb::FieldDescriptor::CPPTYPE_BOOL:
      json += get(&R::GetBool, &R::GetRepeatedBool) ? "true" : "false";
      return;
    case pb::FieldDescriptor::CPPTYPE_ENUM: {
      const int number = get(&R::GetEnumValue, &R::GetRepeatedEnumValue);
      const pb::EnumValueDescriptor* value = field->enum_type()->FindValueByNumber(number);
      return value != nullptr ? PrintText(value->name(), json) : absl::StrAppend(&json, number);
    }
    case pb::FieldDescriptor::CPPTYPE_STRING: {
      std::string unused;
      const std::string& text =
          index < 0 ? fields.GetStringReference(message, field, &unused)
                    : fields.GetRepeatedStringReference(message, field, index, &unused);
      return field->type() == pb::FieldDescriptor::TYPE_BYTES
                 ? PrintText(absl::Base64Escape(text), json)
                 : PrintText(text, json);
    }
    case pb::FieldDescriptor::CPPTYPE_MESSAGE:
      return PrintMessage(index < 0 ? fields.GetMessage(message, field)
                                    : fields.GetRepeatedMessage(message, field, index),
                          json);
    default:
      json += "null";
  }
}

void PrintMessage(const pb::Message& message, std::string& json) {
  using pb::util::TimeUtil;
  const pb::Descriptor& type = *message.GetDescriptor();
  if (type.well_known_type() == pb::Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    return PrintText(TimeUtil::ToString(static_cast<const pb::Timestamp&>(message)), json);
  }
  if (type.well_known_type() == pb::Descriptor::WELLKNOWNTYPE_DURATION) {
    return PrintText(TimeUtil::ToString(static_cast<const pb::Duration&>(message)), json);
  }
  const pb::Reflection& fields = *message.GetReflection();
  json += '{';
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    if (field->has_presence() && !fields.HasField(message, field)) continue;
    if (json.back() != '{') json += ',';
    absl::StrAppend(&json, "\"", field->json_name(), "\":");
    if (!field->is_repeated()) {
      PrintValue(message, fields, field, -1, json);
      continue;
    }
    json += '[';
    for (int index = 0, size = fields.FieldSize(message, field); index < size; ++index) {
      if (index > 0) json += ',';
      PrintValue(message, fields, field, index, json);
    }
    json += ']';
  }
  json += '}';
}

}  // namespace

bool PrintJson(const pb::Descriptor& type, absl::string_view binary, std::string& json) {
  thread_local absl::flat_hash_map<const pb::Descriptor*, std::unique_ptr<pb::Message>> reused;
  std::unique_ptr<pb::Message>& message = reused[&type];
  if (!message) message.reset(pb::MessageFactory::generated_factory()->GetPrototype(&type)->New());
  const bool parsed = message->ParseFromArray(binary.data(), static_cast<int>(binary.size()));
  json.reserve(json.size() + 4 * binary.size());
  if (parsed) PrintMessage(*message, json);
  if (binary.size() > kMaxReusedBytes) message.reset();
  return parsed;
}

}  // namespace yearworm
