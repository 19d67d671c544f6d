#include "services/deck/import/delimited.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

constexpr size_t kSampleBytes = size_t{64} << 10;
// Enough for a song's lyrics in one cell.
constexpr int kMaxCellLines = 500;

bool EndsLine(char c) { return c == '\n' || c == '\r'; }

// Takes one line end off `text`, if it starts with one.
void SkipLineEnd(absl::string_view& text) {
  for (const absl::string_view end : {"\r\r\n", "\r\n", "\n", "\r"}) {
    if (absl::ConsumePrefix(&text, end)) return;
  }
}

// The size of the quoted cell that starts `text`: up to the first separator or line end outside
// quotes. npos if the quotes are part of the cell's text, as in `"Heroes" (Live)`, or never close.
size_t QuotedSize(absl::string_view text, char separator) {
  if (!absl::StartsWith(text, "\"")) return std::string::npos;
  const auto ends_cell = [&](size_t at) {
    return at == text.size() || text[at] == separator || EndsLine(text[at]);
  };
  bool inside = true;
  // Whether the cell has a quote that is not doubled, and whether it writes a quote as \".
  bool stray = false;
  bool backslashes = false;
  int lines = 1;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      const bool plain_next = !ends_cell(i + 1) && text[i + 1] != '"';
      backslashes = backslashes || (text[i - 1] == '\\' && plain_next);
      if (backslashes && text[i - 1] == '\\') continue;
      inside = !inside;
      if (inside) continue;
      size_t next = i + 1;
      while (!ends_cell(next) && text[next] == ' ') ++next;
      if (ends_cell(next)) return i + 1;
      stray = stray || plain_next;
    } else if (!inside && ends_cell(i)) {
      return std::string::npos;
    } else if (EndsLine(text[i]) && text[i - 1] != '\r') {
      ++lines;
    }
    // Only a cell that keeps the rules may go on in other lines: a stray quote spoils no other row.
    if (lines > (stray ? 1 : kMaxCellLines)) return std::string::npos;
  }
  return std::string::npos;
}

// Takes a cell off `text`, up to its separator or line end, and adds it to the table's open row.
void TakeCell(absl::string_view& text, char separator, size_t column, Table& table) {
  while (separator != ' ' && absl::ConsumePrefix(&text, " ")) {
  }
  const size_t quoted = QuotedSize(text, separator);
  const size_t size =
      std::find_if(text.begin() + (quoted == std::string::npos ? 0 : quoted), text.end(),
                   [&](char c) { return c == separator || EndsLine(c); }) -
      text.begin();
  if (quoted == std::string::npos) {
    table.AddCell(column, text.substr(0, size));
  } else {
    const absl::string_view inner = text.substr(1, quoted - 2);
    const absl::string_view quote = absl::StrContains(inner, "\"\"") ? "\"\"" : "\\\"";
    table.AddCell(column, absl::StrReplaceAll(inner, {{quote, "\""}}));
  }
  text.remove_prefix(size);
}

// Takes a record and its line end off `text`, and adds its cells to the table's open row.
void TakeRecord(absl::string_view& text, char separator, Table& table) {
  size_t column = 0;
  do {
    TakeCell(text, separator, column++, table);
  } while (table.status().ok() && absl::ConsumePrefix(&text, {&separator, 1}));
  SkipLineEnd(text);
}

// A spreadsheet that was given a row in one cell saves it as one quoted cell, and then blank ones.
// If `text` starts with such a row, takes it off and returns what the cell holds.
std::optional<std::string> TakeWrappedRow(absl::string_view& text, char separator) {
  const size_t quoted = QuotedSize(text, separator);
  if (quoted == std::string::npos) return std::nullopt;
  const size_t end = std::min(text.find_first_not_of(separator, quoted), text.size());
  const absl::string_view inner = text.substr(1, quoted - 2);
  if ((end < text.size() && !EndsLine(text[end])) || std::ranges::count(inner, separator) < 2 ||
      std::ranges::any_of(inner, EndsLine)) {
    return std::nullopt;
  }
  text.remove_prefix(end);
  SkipLineEnd(text);
  return absl::StrReplaceAll(inner, {{"\"\"", "\""}});
}

Table Split(absl::string_view text, char separator) {
  Table table;
  for (int number = 1; !text.empty() && table.status().ok(); ++number) {
    const auto wrapped = table.columns() > 2 ? TakeWrappedRow(text, separator) : std::nullopt;
    absl::string_view inner = wrapped ? absl::string_view(*wrapped) : "";
    TakeRecord(wrapped ? inner : text, separator, table);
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
  const absl::string_view first_line = text.substr(0, text.find_first_of("\r\n"));
  const absl::string_view hint = absl::StripPrefix(first_line, "\"");
  char separator = 0;
  if (absl::StartsWithIgnoreCase(hint, "sep=") && hint.size() > 4 && absl::ascii_isascii(hint[4])) {
    separator = hint[4];
    text.remove_prefix(first_line.size());
    SkipLineEnd(text);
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
      const std::string line = absl::StrReplaceAll(table.At(row, 0), {{"\r", " "}, {"\n", " "}});
      absl::string_view rest = line;
      TakeRecord(rest, separator, split);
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
