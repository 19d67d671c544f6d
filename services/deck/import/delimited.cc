#include "services/deck/import/delimited.h"

#include <csv.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/deck/import/limits.h"
#include "services/deck/import/plain_text.h"

namespace yearworm::deck {
namespace {

constexpr size_t kSampleBytes = size_t{64} << 10;
// Enough for a song's lyrics in one cell.
constexpr int kMaxRecordLines = 500;

// Takes the first line and its line end off `text`, and returns the line.
absl::string_view TakeLine(absl::string_view& text) {
  const size_t size =
      std::find_if(text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }) -
      text.begin();
  const absl::string_view line = text.substr(0, size);
  text.remove_prefix(size);
  if (!absl::ConsumePrefix(&text, "\r\r\n") && !absl::ConsumePrefix(&text, "\r\n")) {
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  return line;
}

// Keeps one cell past the limit, so that the table refuses the row.
void Keep(absl::string_view cell, std::vector<std::string>& cells) {
  if (cells.size() <= kMaxImportColumns) cells.emplace_back();
  if (!cell.empty()) cells.back() = std::string{cell};
}

// Reads one record by the rules of RFC 4180.
class StrictRecord {
 public:
  StrictRecord(char separator, std::vector<std::string>& cells) : cells_(cells) {
    csv_init(&parser_, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&parser_, separator);
    csv_set_space_func(&parser_, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  }
  StrictRecord(const StrictRecord&) = delete;
  StrictRecord& operator=(const StrictRecord&) = delete;
  ~StrictRecord() { csv_free(&parser_); }

  // Takes the record's lines off `text`. False if they break the rules.
  bool Take(absl::string_view& text, int max_lines) {
    for (int lines = 0; lines < max_lines && !text.empty() && !ended_; ++lines) {
      const absl::string_view line = TakeLine(text);
      // The buffer grows by this much at a time, which must not be little for a long cell.
      csv_set_blk_size(&parser_, line.size() + 128);
      if (!Feed(line) || !Feed("\n")) return false;
    }
    return ended_;
  }

 private:
  bool Feed(absl::string_view bytes) {
    const auto on_cell = [](void* data, size_t size, void* self) {
      Keep({static_cast<const char*>(data), size}, static_cast<StrictRecord*>(self)->cells_);
    };
    const auto on_end = [](int, void* self) { static_cast<StrictRecord*>(self)->ended_ = true; };
    return csv_parse(&parser_, bytes.data(), bytes.size(), on_cell, on_end, this) == bytes.size();
  }

  csv_parser parser_;
  std::vector<std::string>& cells_;
  bool ended_ = false;
};

// Where the quoted cell at the start of `line` ends, or npos if its quotes are part of its text.
size_t QuotedCellEnd(absl::string_view line, char separator) {
  if (!absl::StartsWith(line, "\"")) return absl::string_view::npos;
  size_t quotes = 1;
  for (size_t i = 1; i < std::min<size_t>(line.size(), 4096); ++i) {
    const bool escaped = line[i - 1] == '\\';
    quotes += line[i] == '"' && !escaped ? 1 : 0;
    if (quotes % 2 != 0 || (i + 1 < line.size() && line[i + 1] != separator)) continue;
    return line[i] == '"' ? i + 1 : absl::string_view::npos;
  }
  return absl::string_view::npos;
}

// For a line that breaks the rules, such as one with 12" Mix or "Heroes" (Live) in it.
void SplitLoosely(absl::string_view line, char separator, std::vector<std::string>& cells) {
  while (cells.size() <= kMaxImportColumns) {
    while (absl::ConsumePrefix(&line, " ")) {
    }
    size_t end = QuotedCellEnd(line, separator);
    if (end != absl::string_view::npos) {
      Keep(absl::StrReplaceAll(line.substr(1, end - 2), {{"\"\"", "\""}, {"\\\"", "\""}}), cells);
    } else {
      end = line.find(separator);
      Keep(line.substr(0, end), cells);
    }
    if (end >= line.size()) return;
    line.remove_prefix(end + 1);
  }
}

Table Split(absl::string_view text, char separator) {
  Table table;
  std::vector<std::string> cells;
  // Bounds the reading ahead, in vain, for the ends of quotes that were never closed.
  size_t patience = text.size() + kSampleBytes;
  for (int number = 1; !text.empty() && table.status().ok(); ++number) {
    absl::string_view rest = text;
    const absl::string_view line = TakeLine(text);
    if (line.empty()) continue;
    cells.clear();
    if (StrictRecord(separator, cells).Take(rest, patience > 0 ? kMaxRecordLines : 1)) {
      text = rest;
    } else {
      patience -= std::min(patience, text.size() - rest.size());
      cells.clear();
      SplitLoosely(line, separator, cells);
    }
    for (size_t column = 0; column < cells.size(); ++column) table.AddCell(column, cells[column]);
    table.EndRow(number);
  }
  return table;
}

// The width that most rows of two or more cells share, and how many do.
std::pair<size_t, size_t> CommonWidth(const Table& table) {
  std::map<size_t, size_t> rows_by_width;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (table.Width(row) > 1) ++rows_by_width[table.WrittenWidth(row)];
  }
  std::pair<size_t, size_t> common = {0, 0};
  for (const auto& [width, rows] : rows_by_width) {
    if (rows >= common.second) common = {width, rows};
  }
  return common;
}

// A line feed if nothing parts most of the lines.
char FindSeparator(absl::string_view text, absl::FunctionRef<bool(const Table&)> has_header) {
  char best = '\n';
  std::tuple<bool, size_t, size_t> best_score = {false, 0, 0};
  for (const char separator : {'\t', ';', ',', '|'}) {
    const Table sample = Split(text.substr(0, kSampleBytes), separator);
    if (!sample.status().ok()) return separator;
    const auto [width, rows] = CommonWidth(sample);
    const std::tuple score = {has_header(sample), 2 * rows >= sample.rows() ? rows : 0, width};
    if (score > best_score && (std::get<0>(score) || std::get<1>(score) > 0)) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

// Splits "Artist - Title (1975)" in three. False if the line has no dash.
bool AddDashedLine(absl::string_view line, Table& table) {
  for (const absl::string_view dash : {" - ", " – ", " — "}) {
    const size_t at = line.find(dash);
    if (at == absl::string_view::npos) continue;
    absl::string_view second = line.substr(at + dash.size());
    absl::string_view year;
    for (const auto& [before, after] : {std::pair{" (", ")"}, {" [", "]"}, {dash.data(), ""}}) {
      absl::string_view rest = second;
      if (!year.empty() || !absl::ConsumeSuffix(&rest, after) || rest.size() < 4) continue;
      const absl::string_view digits = rest.substr(rest.size() - 4);
      rest.remove_suffix(4);
      if (IsDigits(digits) && absl::ConsumeSuffix(&rest, before)) {
        year = digits;
        second = rest;
      }
    }
    table.AddCell(0, line.substr(0, at));
    table.AddCell(1, second);
    table.AddCell(2, year);
    return true;
  }
  table.AddCell(0, line);
  return false;
}

}  // namespace

absl::StatusOr<Sheet> ReadDelimited(absl::string_view text,
                                    absl::FunctionRef<bool(const Table&)> has_header) {
  absl::string_view rest = text;
  absl::string_view hint = absl::StripPrefix(TakeLine(rest), "\"");
  char separator = 0;
  if (absl::StartsWithIgnoreCase(hint, "sep=") && hint.size() > 4 && absl::ascii_isascii(hint[4])) {
    separator = hint[4];
    text = rest;
  } else {
    separator = FindSeparator(text, has_header);
  }
  // No line has this byte, which is not UTF-8.
  Sheet sheet = {.table = Split(text, separator == '\n' ? '\xFF' : separator),
                 .format = separator == '\t' ? "TSV" : "CSV",
                 .cells_can_shift = true};
  RETURN_IF_ERROR(sheet.table.status());
  return sheet;
}

absl::StatusOr<Sheet> SplitSingleColumn(Sheet sheet,
                                        absl::FunctionRef<bool(const Table&)> has_header) {
  const Table& table = sheet.table;
  if (table.columns() != 1 || sheet.starts_with_header) return sheet;
  std::string start;
  for (size_t row = 0; row < table.rows() && start.size() < kSampleBytes; ++row) {
    absl::StrAppend(&start, table.At(row, 0).substr(0, kSampleBytes), "\n");
  }
  const char separator = FindSeparator(start, has_header);

  Table split;
  size_t dashed_rows = 0;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (separator == '\n') {
      dashed_rows += AddDashedLine(table.At(row, 0), split) ? 1 : 0;
    } else {
      std::vector<std::string> cells;
      SplitLoosely(table.At(row, 0), separator, cells);
      for (size_t column = 0; column < cells.size(); ++column) split.AddCell(column, cells[column]);
    }
    split.EndRow(table.Number(row));
  }
  RETURN_IF_ERROR(split.status());
  if (separator != '\n' || 2 * dashed_rows > table.rows()) {
    sheet.table = std::move(split);
    sheet.cells_can_shift = true;
  }
  return sheet;
}

}  // namespace yearworm::deck
