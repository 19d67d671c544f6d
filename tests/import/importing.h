// Short ways to import a file and to say what came of it.
#ifndef YEARWORM_TESTS_IMPORT_IMPORTING_H_
#define YEARWORM_TESTS_IMPORT_IMPORTING_H_

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/import/importer.h"

namespace yearworm::deck {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// `options` is in protobuf's text format.
inline absl::StatusOr<ImportedPlaylist> TryImport(absl::string_view file,
                                                  const std::string& options) {
  v1::ImportOptions parsed;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(options, &parsed));
  return ImportPlaylist(file, parsed);
}

// Fails the test on a refusal, or if a row is not accounted for.
inline ImportedPlaylist Import(absl::string_view file, const std::string& options = "") {
  absl::StatusOr<ImportedPlaylist> playlist = TryImport(file, options);
  EXPECT_TRUE(playlist.ok()) << playlist.status();
  if (!playlist.ok()) return {};
  const v1::ImportReport& report = playlist->report;
  EXPECT_EQ(report.data_rows(), report.imported() + report.duplicates() + report.skipped_size() +
                                    report.undated_size());
  return *std::move(playlist);
}

// "REASON: Message."
inline std::string RefusalOf(absl::string_view file, const std::string& options = "") {
  const absl::Status status = TryImport(file, options).status();
  return absl::StrCat(ReasonOf(status), ": ", status.message());
}

// Each as "Title/Artist/1975".
inline std::vector<std::string> Cards(absl::string_view file, const std::string& options = "") {
  std::vector<std::string> cards;
  for (const v1::Song& song : Import(file, options).songs) {
    cards.push_back(absl::StrCat(song.title(), "/", song.artist(), "/", song.year()));
  }
  return cards;
}

// Each as "ROW: Sentence."
inline std::vector<std::string> Warnings(const ImportedPlaylist& playlist) {
  std::vector<std::string> lines;
  for (const v1::ImportWarning& warning : playlist.report.warnings()) {
    lines.push_back(absl::StrCat(warning.row(), ": ", warning.message()));
  }
  return lines;
}

template <typename Entries>
std::vector<std::string> Reasons(const Entries& entries) {
  std::vector<std::string> lines;
  for (const auto& entry : entries)
    lines.push_back(absl::StrCat(entry.row(), ": ", entry.reason()));
  return lines;
}

inline std::string Repeated(absl::string_view text, size_t times) {
  std::string repeated;
  for (size_t i = 0; i < times; ++i) absl::StrAppend(&repeated, text);
  return repeated;
}

}  // namespace yearworm::deck

#endif  // YEARWORM_TESTS_IMPORT_IMPORTING_H_
