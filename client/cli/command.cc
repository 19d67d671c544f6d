#include "client/cli/command.h"

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace yearworm::client {

void Arguments::Add(const std::string& name, std::string value) {
  values_[name].push_back(std::move(value));
}

bool Arguments::Has(const std::string& name) const { return values_.contains(name); }

std::string Arguments::Text(const std::string& name, const std::string& fallback) const {
  return Has(name) ? values_.at(name).back() : fallback;
}

std::vector<std::string> Arguments::List(const std::string& name) const {
  return Has(name) ? values_.at(name) : std::vector<std::string>();
}

std::vector<std::string> Arguments::CommaList(const std::string& name) const {
  std::vector<std::string> pieces;
  for (const std::string& value : List(name)) {
    for (const absl::string_view piece : absl::StrSplit(value, ',', absl::SkipWhitespace())) {
      pieces.emplace_back(absl::StripAsciiWhitespace(piece));
    }
  }
  return pieces;
}

std::optional<int64_t> Arguments::Integer(const std::string& name) const {
  int64_t value = 0;
  if (!absl::SimpleAtoi(Text(name), &value)) return std::nullopt;
  return value;
}

std::optional<double> Arguments::Number(const std::string& name) const {
  double value = 0;
  if (!absl::SimpleAtod(Text(name), &value)) return std::nullopt;
  return value;
}

}  // namespace yearworm::client
