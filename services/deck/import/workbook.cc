#include "services/deck/import/workbook.h"

#include <zip.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "services/deck/import/limits.h"
#include "services/deck/import/refusals.h"
#include "services/deck/import/xml.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxSheets = 256;

absl::Status UnpacksTooFar() {
  return FileTooLarge("unpacks to more than", kMaxUnpackedBytes >> 20, "MiB");
}

absl::Status Damaged() {
  return UnreadableFile("The workbook is damaged or cut short. Save it again, as xlsx or CSV.");
}

// A zip file that gives up no more than kMaxUnpackedBytes, whatever sizes it claims.
class Archive {
 public:
  absl::Status Open(absl::string_view bytes) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    if (source == nullptr) return Damaged();
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (zip_ == nullptr) {
      zip_source_free(source);
      return Damaged();
    }
    size_t room = kMaxUnpackedBytes;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
      zip_stat_t entry;
      if (zip_stat_index(zip_.get(), i, 0, &entry) != 0) return Damaged();
      if (entry.size > room) return UnpacksTooFar();
      room -= entry.size;
    }
    return absl::OkStatus();
  }

  bool Has(const std::string& name) const {
    return zip_name_locate(zip_.get(), name.c_str(), ZIP_FL_NOCASE) >= 0;
  }

  absl::Status Read(const std::string& name, absl::FunctionRef<void(const XmlTag&)> on_start,
                    absl::FunctionRef<void(absl::string_view, absl::string_view)> on_end) {
    zip_stat_t entry;
    if (zip_stat(zip_.get(), name.c_str(), ZIP_FL_NOCASE, &entry) != 0) return Damaged();
    if (entry.size > room_) return UnpacksTooFar();
    room_ -= entry.size;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(zip_.get(), entry.index, 0), zip_fclose);
    if (file == nullptr) return Damaged();
    std::string xml(entry.size, '\0');
    char excess = 0;
    // Reading on to the end checks the checksum, and the size that was claimed.
    if (zip_fread(file.get(), xml.data(), xml.size()) != static_cast<zip_int64_t>(xml.size()) ||
        zip_fread(file.get(), &excess, 1) != 0) {
      return Damaged();
    }
    return ReadXml(xml, on_start, on_end);
  }

  absl::Status ReadTags(const std::string& name, absl::FunctionRef<void(const XmlTag&)> on_start) {
    return Read(name, on_start, [](absl::string_view, absl::string_view) {});
  }

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
  size_t room_ = kMaxUnpackedBytes;
};

// Gathers the runs of a string, without the readings that Japanese Excel adds to it.
class RichText {
 public:
  void Start(absl::string_view tag) { in_reading_ = in_reading_ || tag == "rPh"; }
  void End(absl::string_view tag, absl::string_view text) {
    if (tag == "rPh") in_reading_ = false;
    if ((tag == "t" || tag == "v") && !in_reading_) absl::StrAppend(&text_, text);
  }
  std::string Take() {
    std::string text = std::exchange(text_, {});
    if (!absl::StrContains(text, "_x0")) return text;
    return absl::StrReplaceAll(text, {{"_x000D_", " "}, {"_x000A_", " "}, {"_x005F_", "_"}});
  }

 private:
  std::string text_;
  bool in_reading_ = false;
};

// 0 if `text` is none.
size_t ToIndex(absl::string_view text) {
  uint32_t index = 0;
  return absl::SimpleAtoi(text, &index) ? index : 0;
}

// Whether a number format shows a year or a day, outside its quotes and brackets.
bool IsDateFormat(absl::string_view code) {
  char closer = 0;
  for (const char c : code) {
    if (closer != 0) {
      closer = c == closer ? 0 : closer;
    } else if (c == '"' || c == '[') {
      closer = c == '[' ? ']' : c;
    } else if (absl::StrContains("yYdD", c)) {
      return true;
    }
  }
  return false;
}

class Workbook {
 public:
  struct Tab {
    std::string name;
    std::string part;
    bool hidden;
  };

  absl::Status Open(absl::string_view zip) {
    RETURN_IF_ERROR(archive_.Open(zip));
    if (!archive_.Has("xl/workbook.xml")) {
      return UnreadableFile(
          "The file is a zip archive, but not an xlsx workbook. Unpack it, or if it is from "
          "Numbers or LibreOffice, save it as xlsx or CSV.");
    }
    absl::flat_hash_map<std::string, std::string> parts;
    std::string strings = "xl/sharedStrings.xml";
    RETURN_IF_ERROR(archive_.ReadTags("xl/_rels/workbook.xml.rels", [&](const XmlTag& tag) {
      const absl::string_view target = tag.Attribute("Target");
      const std::string part = absl::StartsWith(target, "/") ? std::string(target.substr(1))
                                                             : absl::StrCat("xl/", target);
      if (absl::EndsWith(tag.Attribute("Type"), "/sharedStrings")) strings = part;
      if (absl::EndsWith(tag.Attribute("Type"), "/worksheet") && parts.size() < kMaxSheets) {
        parts[tag.Attribute("Id")] = part;
      }
    }));
    RETURN_IF_ERROR(archive_.ReadTags("xl/workbook.xml", [&](const XmlTag& tag) {
      if (tag.Attribute("date1904") == "1" || tag.Attribute("date1904") == "true") {
        day_zero_ = absl::CivilDay(1904, 1, 1);
      }
      if (auto part = parts.find(tag.Attribute("id")); tag.name == "sheet" && part != parts.end()) {
        tabs_.push_back({TidyText(tag.Attribute("name")), part->second,
                         absl::EndsWith(tag.Attribute("state"), "idden")});
        parts.erase(part);
      }
    }));
    if (archive_.Has(strings)) RETURN_IF_ERROR(ReadStrings(strings));
    return archive_.Has("xl/styles.xml") ? ReadStyles() : absl::OkStatus();
  }

  const std::vector<Tab>& tabs() const { return tabs_; }

  absl::StatusOr<Sheet> Read(const Tab& tab) {
    Sheet sheet = {.format = absl::StrCat("xlsx, sheet ", Quoted(tab.name))};
    RichText value;
    std::string type;
    size_t style = 0;
    size_t row = 0;
    size_t next_column = 0;
    const auto on_start = [&](const XmlTag& tag) {
      value.Start(tag.name);
      if (tag.name == "row") {
        row = std::max(row + 1, std::min<size_t>(ToIndex(tag.Attribute("r")), 1 << 24));
        next_column = 0;
      } else if (tag.name == "c") {
        type = std::string(tag.Attribute("t"));
        style = ToIndex(tag.Attribute("s"));
        next_column = std::max(next_column + 1, ColumnNumber(tag.Attribute("r")));
      }
    };
    const auto on_end = [&](absl::string_view tag, absl::string_view text) {
      value.End(tag, text);
      if (tag == "row") sheet.table.EndRow(static_cast<int>(row));
      if (tag == "c" && sheet.table.status().ok()) {
        sheet.table.AddCell(next_column - 1, CellText(value.Take(), type, style));
      }
    };
    RETURN_IF_ERROR(archive_.Read(tab.part, on_start, on_end));
    RETURN_IF_ERROR(sheet.table.status());
    return sheet;
  }

 private:
  // 3 for "C7".
  static size_t ColumnNumber(absl::string_view reference) {
    size_t number = 0;
    for (const char c : reference.substr(0, 3)) {
      if (absl::ascii_isupper(c)) number = number * 26 + (c - 'A' + 1);
    }
    return number;
  }

  absl::Status ReadStrings(const std::string& part) {
    RichText value;
    return archive_.Read(
        part, [&](const XmlTag& tag) { value.Start(tag.name); },
        [&](absl::string_view tag, absl::string_view text) {
          value.End(tag, text);
          if (tag != "si") return;
          // Trimmed once here, or a long blank would be scanned for each cell that shares it.
          absl::StrAppend(&strings_, absl::StripAsciiWhitespace(value.Take()));
          string_starts_.push_back(strings_.size());
        });
  }

  absl::Status ReadStyles() {
    absl::flat_hash_map<size_t, bool> own_formats;
    bool in_cell_styles = false;
    return archive_.ReadTags("xl/styles.xml", [&](const XmlTag& tag) {
      const size_t id = ToIndex(tag.Attribute("numFmtId"));
      if (tag.name == "numFmt") own_formats[id] = IsDateFormat(tag.Attribute("formatCode"));
      if (absl::EndsWith(tag.name, "Xfs")) in_cell_styles = tag.name == "cellXfs";
      if (tag.name != "xf" || !in_cell_styles) return;
      const bool built_in_date = (id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31);
      date_styles_.push_back(own_formats.contains(id) ? own_formats[id] : built_in_date);
    });
  }

  std::string CellText(std::string value, absl::string_view type, size_t style) const {
    if (value.empty() || type == "e") return "";
    if (type == "b") return value == "1" ? "TRUE" : "FALSE";
    if (type == "s") {
      const size_t index = ToIndex(value);
      if (index + 1 >= string_starts_.size()) return "";
      return strings_.substr(string_starts_[index],
                             string_starts_[index + 1] - string_starts_[index]);
    }
    double number = 0;
    if ((!type.empty() && type != "n") || !absl::SimpleAtod(value, &number) ||
        !(std::abs(number) < 1e6)) {
      return value;
    }
    // A year typed into a cell that is formatted as a date would be a day in 1905.
    const bool typed_year = number >= 1800 && number <= 2100;
    if (style < date_styles_.size() && date_styles_[style] && !typed_year && number != 0) {
      return absl::FormatCivilTime(day_zero_ + static_cast<int>(std::floor(number)));
    }
    return absl::StrCat(number);
  }

  Archive archive_;
  std::vector<Tab> tabs_;
  std::string strings_;
  std::vector<uint32_t> string_starts_ = {0};
  std::vector<bool> date_styles_;
  absl::CivilDay day_zero_{1899, 12, 30};
};

absl::StatusOr<Sheet> ReadChosenSheet(Workbook& workbook, absl::string_view choice) {
  std::vector<std::string> names;
  for (const Workbook::Tab& tab : workbook.tabs()) {
    if (LowerCase(tab.name) == LowerCase(TidyText(choice))) return workbook.Read(tab);
    names.push_back(Quoted(tab.name));
  }
  if (const size_t number = ToIndex(choice); number >= 1 && number <= names.size()) {
    return workbook.Read(workbook.tabs()[number - 1]);
  }
  return BadImportOption(absl::StrCat("The workbook has no sheet ", Quoted(choice),
                                      ". Give --sheet one of ", absl::StrJoin(names, ", "), "."));
}

}  // namespace

absl::StatusOr<Sheet> ReadWorkbook(absl::string_view zip, absl::string_view choice,
                                   absl::FunctionRef<bool(const Table&)> has_header) {
  Workbook workbook;
  RETURN_IF_ERROR(workbook.Open(zip));
  if (!choice.empty()) return ReadChosenSheet(workbook, choice);

  Sheet best;
  std::vector<std::string> with_songs;
  for (const Workbook::Tab& tab : workbook.tabs()) {
    if (tab.hidden) continue;
    ASSIGN_OR_RETURN(Sheet sheet, workbook.Read(tab));
    const bool lists_songs = sheet.table.rows() > 1 && has_header(sheet.table);
    if (with_songs.empty() && (lists_songs || sheet.table.rows() > best.table.rows())) {
      best = std::move(sheet);
    }
    if (lists_songs) with_songs.push_back(Quoted(tab.name));
  }
  if (with_songs.size() > 1) {
    best.warnings.push_back(absl::StrCat("The sheets ", absl::StrJoin(with_songs, ", "),
                                         " list songs, and only the first was read. Choose "
                                         "another with --sheet."));
  }
  return best;
}

}  // namespace yearworm::deck
