#include "services/common/server/json.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/library_versions.h"
#include "api/refusal.h"
#include "nlohmann/json.hpp"
#include "services/common/server/json_printer.h"
#include "services/common/server_refusals.h"

namespace yearworm {
namespace {

constexpr size_t kMaxKeptBytes = size_t{256} << 10;
constexpr size_t kMaxComplaintBytes = 200;

// Protobuf's complaint quotes the request, which may hold any bytes.
std::string OnOneLine(absl::string_view complaint) {
  std::string line(complaint.substr(0, std::min(complaint.find('\n'), kMaxComplaintBytes)));
  std::replace_if(
      line.begin(), line.end(), [](char byte) { return !absl::ascii_isprint(byte); }, '?');
  return line;
}

bool HoldsMask(const google::protobuf::Descriptor& type, int depth) {
  for (int i = 0; i < type.field_count() && depth > 0; ++i) {
    const google::protobuf::Descriptor* inner = type.field(i)->message_type();
    if (inner != nullptr && (inner->name() == "FieldMask" || HoldsMask(*inner, depth - 1)))
      return true;
  }
  return false;
}

// Reads JSON without keeping it, and stops at a bracket in a field mask, or at too many names.
class MaskReader final : public nlohmann::json::json_sax_t {
 public:
  explicit MaskReader(size_t max_names) : names_left_(static_cast<int64_t>(max_names)) {}

  bool has_too_many() const { return names_left_ < 0; }

  bool key(string_t& name) override {
    in_mask_ = absl::EndsWithIgnoreCase(name, "mask") || (in_mask_ && name == "paths");
    return true;
  }
  bool string(string_t& text) override {
    if (!in_mask_) return true;
    if (absl::StrContains(text, '(')) return false;
    names_left_ -= std::ranges::count(text, ',');
    return !has_too_many();
  }
  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*why*/) override {
    return false;
  }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(size_t /*size*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

 private:
  int64_t names_left_;
  bool in_mask_ = false;
};

// Protobuf unfolds the mask "a(b,c)" to "a.b,a.c" before any limit applies, so that a few
// kilobytes become gigabytes. No mask of this API has a use for that form. And each name in a mask
// becomes a field, which CountValues() cannot see.
absl::Status CheckMasks(const google::protobuf::Descriptor& type, absl::string_view json,
                        size_t max_fields) {
  constexpr int kDeepestMask = 4;
  const bool has_bracket = absl::StrContains(json, '(') || absl::StrContains(json, "\\u0028");
  MaskReader reader(max_fields);
  if ((!has_bracket && json.size() <= max_fields) || !HoldsMask(type, kDeepestMask) ||
      nlohmann::json::sax_parse(json.begin(), json.end(), &reader)) {
    return absl::OkStatus();
  }
  if (reader.has_too_many()) return RequestTooLarge(max_fields, "fields");
  return absl::InvalidArgumentError(
      "It must be strict JSON, and its mask a list of names without brackets, like "
      "\"title,year\".");
}

// Every value but the first follows one of these three characters.
size_t CountValues(absl::string_view json) {
  size_t count = 0;
  bool in_text = false;
  for (size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '\\') {
      ++i;
    } else if (json[i] == '"') {
      in_text = !in_text;
    } else if (!in_text && (json[i] == ',' || json[i] == '{' || json[i] == '[')) {
      ++count;
    }
  }
  return count;
}

}  // namespace

absl::StatusOr<std::string> ToJson(const google::protobuf::Descriptor& type,
                                   absl::string_view binary) {
  std::string json;
  if (PrintJson(type, binary, json)) return json;
  return absl::InternalError("The response cannot be written as JSON.");
}

absl::StatusOr<JsonParts> ToJson(const google::protobuf::Descriptor& type,
                                 const SharedBytes& shared, absl::string_view own) {
  JsonParts parts{.own = "{}"};
  if (!own.empty()) {
    ASSIGN_OR_RETURN(parts.own, ToJson(type, own));
  }
  if (!shared) return parts;
  // The shared part goes without its last brace, and so the other without its first.
  if (own.empty()) {
    parts.own = "}";
  } else {
    parts.own.front() = ',';
  }
  struct Result {
    const google::protobuf::Descriptor* type = nullptr;
    SharedBytes binary;
    SharedBytes json;
  };
  thread_local std::array<Result, 8> kept;
  thread_local size_t oldest = 0;
  for (const Result& result : kept) {
    if (result.binary == shared && result.type == &type)
      return JsonParts{result.json, std::move(parts.own)};
  }
  ASSIGN_OR_RETURN(std::string json, ToJson(type, *shared));
  json.pop_back();
  parts.shared = std::make_shared<std::string>(std::move(json));
  if (shared->size() <= kMaxKeptBytes) kept[oldest++ % kept.size()] = {&type, shared, parts.shared};
  return parts;
}

absl::StatusOr<std::string> FromJson(const google::protobuf::Descriptor& type,
                                     absl::string_view json, size_t max_fields) {
  // Windows's tools put a byte order mark before a file's text.
  json = absl::StripAsciiWhitespace(absl::StripPrefix(json, "\xEF\xBB\xBF"));
  if (json.empty()) return std::string();
  // Twice, since JSON may spell out defaults and empty lists, which are no fields in binary.
  if (CountValues(json) > 2 * max_fields) return RequestTooLarge(max_fields, "fields");
  absl::Status masks = CheckMasks(type, json, max_fields);
  if (HasReason(masks, REASON_REQUEST_TOO_LARGE)) return masks;
  absl::StatusOr<std::string> binary = masks.ok() ? JsonToBinary(type, json) : masks;
  if (binary.ok()) return binary;
  return Refusal(REASON_UNREADABLE_REQUEST, absl::StrCat("The JSON is not a valid ", type.name(),
                                                         ". Compare it with the API's reference: ",
                                                         OnOneLine(binary.status().message())));
}

}  // namespace yearworm
