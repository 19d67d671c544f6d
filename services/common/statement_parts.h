// For statements that are put together from constant parts, with all their data in parameters.
#ifndef YEARWORM_SERVICES_COMMON_STATEMENT_PARTS_H_
#define YEARWORM_SERVICES_COMMON_STATEMENT_PARTS_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "services/common/sql_parameters.h"

namespace yearworm {

struct Parameters {
  // Returns what stands for `value` in the statement, such as "$3::uuid".
  std::string Add(Parameter value, absl::string_view type) {
    values.push_back(std::move(value));
    return absl::StrCat("$", values.size(), "::", type);
  }
  std::string Add(int64_t number, absl::string_view type) {
    return Add(absl::StrCat(number), type);
  }

  std::vector<Parameter> values;
};

// Rows that a statement takes as one array for each column.
class InputRows {
 public:
  struct Column {
    absl::string_view name;
    SqlType type;
  };

  InputRows(std::initializer_list<Column> columns) : columns_(columns) {}

  // Takes a number or a string for each column.
  template <typename... Values>
  void Add(const Values&... values) {
    while (arrays_.size() < columns_.size()) arrays_.emplace_back(columns_[arrays_.size()].type);
    size_t column = 0;
    (arrays_[column++].Add(values), ...);
  }

  bool empty() const { return arrays_.empty(); }

  // The columns, as a list of arrays.
  std::string AsArrays(Parameters& parameters) const {
    std::vector<std::string> arrays;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const SqlType type = columns_[i].type;
      arrays.push_back(
          parameters.Add(empty() ? ArrayParameter(type).Finish() : arrays_[i].Finish(), type.name) +
          "[]");
    }
    return absl::StrJoin(arrays, ", ");
  }

  // The rows as a table called `alias`, for a FROM clause.
  std::string As(absl::string_view alias, Parameters& parameters) const {
    const auto name = [](std::string* out, const Column& column) {
      absl::StrAppend(out, column.name);
    };
    return absl::StrCat("unnest(", AsArrays(parameters), ") AS ", alias, " (",
                        absl::StrJoin(columns_, ", ", name), ")");
  }

 private:
  std::vector<Column> columns_;
  std::vector<ArrayParameter> arrays_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_STATEMENT_PARTS_H_
