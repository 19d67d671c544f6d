#include "services/common/server/json_printer.h"

#include <memory>
#include <unordered_map>
#include <vector>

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

// What the printer needs to know of a type, looked up once by each thread.
struct Layout {
  struct Field {
    const pb::FieldDescriptor* descriptor;
    pb::FieldDescriptor::CppType kind;
    bool may_be_unset;
    // A comma, the quoted name and a colon.
    std::string head;
    const Layout* inner;
  };
  const pb::Message* prototype = nullptr;
  const pb::Reflection* reflection = nullptr;
  pb::Descriptor::WellKnownType well_known{};
  std::vector<Field> fields;
  // Parses one message after another, to reuse its memory.
  std::unique_ptr<pb::Message> reused;
};

Layout& LayoutOf(const pb::Descriptor& type) {
  thread_local std::unordered_map<const pb::Descriptor*, Layout> layouts;
  Layout& layout = layouts[&type];
  if (layout.prototype != nullptr) return layout;
  layout.prototype = pb::MessageFactory::generated_factory()->GetPrototype(&type);
  layout.reflection = layout.prototype->GetReflection();
  layout.well_known = type.well_known_type();
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor* field = type.field(i);
    layout.fields.push_back({field, field->cpp_type(), field->has_presence(),
                             absl::StrCat(",\"", field->json_name(), "\":"),
                             field->message_type() ? &LayoutOf(*field->message_type()) : nullptr});
  }
  return layout;
}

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

void PrintMessage(const pb::Message& message, const Layout& layout, std::string& json);

// The entry of a list at `index`, or with -1 the field's one value.
void PrintValue(const pb::Message& message, const pb::Reflection& fields,
                const Layout::Field& known, int index, std::string& json) {
  const pb::FieldDescriptor* field = known.descriptor;
  const auto get = [&](auto single, auto listed) -> decltype(auto) {
    return index < 0 ? (fields.*single)(message, field) : (fields.*listed)(message, field, index);
  };
  using R = pb::Reflection;
  switch (known.kind) {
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
                          *known.inner, json);
    default:
      json += "null";
  }
}

void PrintMessage(const pb::Message& message, const Layout& layout, std::string& json) {
  using pb::util::TimeUtil;
  if (layout.well_known == pb::Descriptor::WELLKNOWNTYPE_TIMESTAMP) {
    return PrintText(TimeUtil::ToString(static_cast<const pb::Timestamp&>(message)), json);
  }
  if (layout.well_known == pb::Descriptor::WELLKNOWNTYPE_DURATION) {
    return PrintText(TimeUtil::ToString(static_cast<const pb::Duration&>(message)), json);
  }
  const pb::Reflection& fields = *layout.reflection;
  const size_t start = json.size();
  for (const Layout::Field& field : layout.fields) {
    if (field.may_be_unset && !fields.HasField(message, field.descriptor)) continue;
    json += field.head;
    if (!field.descriptor->is_repeated()) {
      PrintValue(message, fields, field, -1, json);
      continue;
    }
    json += '[';
    for (int index = 0, size = fields.FieldSize(message, field.descriptor); index < size; ++index) {
      if (index > 0) json += ',';
      PrintValue(message, fields, field, index, json);
    }
    json += ']';
  }
  // The brace takes the place of the first field's comma.
  if (json.size() == start) json += ',';
  json[start] = '{';
  json += '}';
}

}  // namespace

bool PrintJson(const pb::Descriptor& type, absl::string_view binary, std::string& json) {
  Layout& layout = LayoutOf(type);
  std::unique_ptr<pb::Message>& message = layout.reused;
  if (!message) message.reset(layout.prototype->New());
  const bool parsed = message->ParseFromArray(binary.data(), static_cast<int>(binary.size()));
  json.reserve(json.size() + 4 * binary.size());
  if (parsed) PrintMessage(*message, layout, json);
  if (binary.size() > kMaxReusedBytes) message.reset();
  return parsed;
}

}  // namespace yearworm
