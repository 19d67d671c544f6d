// What became of each file of an import.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_REPORT_H_
#define YEARWORM_CLIENT_DECK_MUSIC_REPORT_H_

#include <cstdio>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/cli/output.h"

namespace yearworm::client {

// Files, each with a sentence about it. They wait in a temporary file, however many there are.
class FileNotes {
 public:
  explicit FileNotes(bool json) : json_(json) {}

  absl::Status Add(absl::string_view file, absl::string_view reason);
  int size() const { return size_; }

  // Writes the first `limit` to standard output: as indented lines, or as the inside of a JSON
  // list.
  void Print(int limit) const;

 private:
  const bool json_;
  int size_ = 0;
  // A line for each note.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lines_{nullptr, std::fclose};
};

// Every file is in exactly one of the first six counts and lists.
struct MusicReport {
  explicit MusicReport(bool json)
      : duplicates(json), skipped(json), not_audio(json), doubtful_years(json) {}

  // The files that gave a song, or that repeat one.
  int usable() const { return imported + updated + unchanged + duplicates.size(); }
  int files() const { return usable() + skipped.size() + not_audio.size(); }

  // Every skipped file is listed. As text, the other lists are cut short unless `full`.
  void Print(const Output& output, bool full) const;

  int imported = 0;
  int updated = 0;
  int unchanged = 0;
  FileNotes duplicates;
  FileNotes skipped;
  FileNotes not_audio;

  // Of the imported and updated files.
  FileNotes doubtful_years;
  // The deck's songs that none of the files gave: those with clips that stay, and those taken out.
  int songs_without_file = 0;
  int songs_removed = 0;
  // A song whose tags did not say their encoding, if there was one.
  std::string assumed_name;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_REPORT_H_
