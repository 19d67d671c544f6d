// Makes zip files and workbooks in memory.
#ifndef YEARWORM_TESTS_IMPORT_WORKBOOKS_H_
#define YEARWORM_TESTS_IMPORT_WORKBOOKS_H_

#include <zip.h>

#include <map>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace yearworm::deck {

// Contents by path.
using ZipParts = std::map<std::string, std::string>;

inline std::string Zip(const ZipParts& parts, int method = ZIP_CM_DEFLATE) {
  zip_source_t* buffer = zip_source_buffer_create(nullptr, 0, 0, nullptr);
  zip_source_keep(buffer);
  zip_t* zip = zip_open_from_source(buffer, ZIP_TRUNCATE, nullptr);
  for (const auto& [path, content] : parts) {
    const zip_int64_t index = zip_file_add(
        zip, path.c_str(), zip_source_buffer(zip, content.data(), content.size(), 0), 0);
    zip_set_file_compression(zip, index, method, 1);
  }
  zip_close(zip);
  zip_stat_t written;
  zip_source_stat(buffer, &written);
  std::string bytes(written.size, '\0');
  zip_source_open(buffer);
  zip_source_read(buffer, bytes.data(), bytes.size());
  zip_source_close(buffer);
  zip_source_free(buffer);
  return bytes;
}

// Sheets named "Sheet1" and so on, each given as its <row> elements.
inline ZipParts WorkbookParts(std::initializer_list<absl::string_view> sheets) {
  ZipParts parts;
  std::string tabs;
  std::string relations;
  for (const absl::string_view rows : sheets) {
    const size_t number = parts.size() + 1;
    absl::StrAppend(&tabs, "<sheet name='Sheet", number, "' r:id='r", number, "'/>");
    absl::StrAppend(&relations, "<Relationship Id='r", number, "' Type='x/worksheet' Target='s",
                    number, ".xml'/>");
    parts[absl::StrCat("xl/s", number, ".xml")] =
        absl::StrCat("<worksheet><sheetData>", rows, "</sheetData></worksheet>");
  }
  parts["xl/workbook.xml"] = absl::StrCat("<workbook><sheets>", tabs, "</sheets></workbook>");
  parts["xl/_rels/workbook.xml.rels"] =
      absl::StrCat("<Relationships>", relations, "</Relationships>");
  return parts;
}

}  // namespace yearworm::deck

#endif  // YEARWORM_TESTS_IMPORT_WORKBOOKS_H_
