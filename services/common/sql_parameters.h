// The values that a statement takes as $1, $2...
#ifndef YEARWORM_SERVICES_COMMON_SQL_PARAMETERS_H_
#define YEARWORM_SERVICES_COMMON_SQL_PARAMETERS_H_

#include <cstdint>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace yearworm {

// A value of any type, written as text. Bytes and arrays go in PostgreSQL's binary form, which it
// reads several times faster.
struct Parameter {
  // NOLINTBEGIN(google-explicit-constructor): a list of parameters is mostly plain strings.
  Parameter(std::string text) : bytes(std::move(text)) {}
  Parameter(const char* text) : bytes(text) {}
  // NOLINTEND(google-explicit-constructor)

  std::string bytes;
  bool binary = false;
};

// A bytea parameter.
Parameter BytesParameter(std::string bytes);

// An interval parameter, to the millisecond.
Parameter IntervalParameter(absl::Duration duration);

// The 16 bytes of a UUID in its usual spelling. Anything else gives fewer, which PostgreSQL
// refuses.
std::string UuidBytes(absl::string_view uuid);

struct SqlType {
  absl::string_view name;
  // PostgreSQL's fixed number for the type.
  uint32_t oid;
};
inline constexpr SqlType kSqlBytea{"bytea", 17};
inline constexpr SqlType kSqlBigint{"bigint", 20};
inline constexpr SqlType kSqlInt{"int", 23};
inline constexpr SqlType kSqlText{"text", 25};
inline constexpr SqlType kSqlUuid{"uuid", 2950};

// Builds an array parameter, so that one statement can take many rows. The statement must name the
// same type, as in $1::text[].
class ArrayParameter {
 public:
  explicit ArrayParameter(SqlType type) : type_(type) {}

  // For int and bigint.
  void Add(int64_t number);
  // For the other types. A UUID is given in its usual spelling.
  void Add(absl::string_view value);
  Parameter Finish() const;

 private:
  SqlType type_;
  uint32_t count_ = 0;
  std::string elements_;
};

template <typename Values>
Parameter ArrayOf(SqlType type, const Values& values) {
  ArrayParameter array(type);
  for (const auto& value : values) array.Add(value);
  return array.Finish();
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SQL_PARAMETERS_H_
