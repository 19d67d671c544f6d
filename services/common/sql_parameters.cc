#include "services/common/sql_parameters.h"

#include <endian.h>
#include <sodium.h>

#include <array>

#include "absl/strings/str_cat.h"

namespace yearworm {
namespace {

// Adds the lowest `size` bytes of `number`, the highest of them first.
void AppendNumber(uint64_t number, size_t size, std::string& out) {
  const uint64_t ordered = htobe64(number);
  out.append(reinterpret_cast<const char*>(&ordered) + sizeof(ordered) - size, size);
}

}  // namespace

Parameter BytesParameter(std::string bytes) {
  Parameter parameter(std::move(bytes));
  parameter.binary = true;
  return parameter;
}

Parameter IntervalParameter(absl::Duration duration) {
  return absl::StrCat(absl::ToInt64Milliseconds(duration), " milliseconds");
}

std::string UuidBytes(absl::string_view uuid) {
  std::array<unsigned char, 16> bytes;
  size_t size = 0;
  sodium_hex2bin(bytes.data(), bytes.size(), uuid.data(), uuid.size(), "-", &size, nullptr);
  return {reinterpret_cast<const char*>(bytes.data()), size};
}

// Each element is its size, in four bytes, and then its value.
void ArrayParameter::Add(int64_t number) {
  const size_t size = type_.oid == kSqlInt.oid ? 4 : 8;
  AppendNumber(size, 4, elements_);
  AppendNumber(number, size, elements_);
  ++count_;
}

void ArrayParameter::Add(absl::string_view value) {
  const std::string uuid = type_.oid == kSqlUuid.oid ? UuidBytes(value) : "";
  if (type_.oid == kSqlUuid.oid) value = uuid;
  AppendNumber(value.size(), 4, elements_);
  elements_.append(value.data(), value.size());
  ++count_;
}

Parameter ArrayParameter::Finish() const {
  // One dimension, no nulls, the elements' type, their count, and the first one's index.
  const std::array<uint32_t, 5> head = {1, 0, type_.oid, count_, 1};
  std::string bytes;
  bytes.reserve(sizeof(head) + elements_.size());
  for (const uint32_t number : head) AppendNumber(number, 4, bytes);
  return BytesParameter(std::move(bytes.append(elements_)));
}

}  // namespace yearworm
