#include "client/deck/music/report.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/deck/deck_text.h"
#include "client/launcher/files.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

void PrintSection(absl::string_view heading, const FileNotes& notes, bool full) {
  if (notes.size() == 0) return;
  const int shown = full ? notes.size() : kShortListLength;
  absl::PrintF("%s (%d):\n", heading, notes.size());
  notes.Print(shown);
  if (shown < notes.size())
    absl::PrintF("  and %d more, which --full lists\n", notes.size() - shown);
  absl::PrintF("\n");
}

void PrintJsonList(absl::string_view key, const FileNotes& notes) {
  absl::PrintF(R"(,"%s":[)", key);
  notes.Print(notes.size());
  absl::PrintF("]");
}

}  // namespace

absl::Status FileNotes::Add(absl::string_view file, absl::string_view reason) {
  if (!lines_) lines_.reset(std::tmpfile());
  const std::string line =
      json_ ? absl::StrCat(size_ == 0 ? "" : ",", R"({"file":)", JsonString(file), R"(,"reason":)",
                           JsonString(reason), "}\n")
            : absl::StrCat("  ", SafeText(file), ": ", SafeText(reason), "\n");
  if (!lines_ || std::fputs(line.c_str(), lines_.get()) == EOF) {
    return SystemError("write the report to a temporary file");
  }
  ++size_;
  return absl::OkStatus();
}

void FileNotes::Print(int limit) const {
  if (!lines_ || std::fseek(lines_.get(), 0, SEEK_SET) != 0) return;
  for (int c = 0; limit > 0 && (c = std::getc(lines_.get())) != EOF;) {
    if (c == '\n') --limit;
    if (c != '\n' || !json_) std::putchar(c);
  }
}

void MusicReport::Print(const Output& output, bool full) const {
  if (!assumed_name.empty()) {
    output.Note(absl::StrCat("Tags in an old encoding were read as windows-1252. If ", assumed_name,
                             " looks wrong, run this again with another --encoding."));
  }
  if (output.json()) {
    absl::PrintF(R"({"files":%d,"imported":%d,"updated":%d,"unchanged":%d,"duplicates":%d,)"
                 R"("songs_without_file":%d,"songs_removed":%d)",
                 files(), imported, updated, unchanged, duplicates.size(), songs_without_file,
                 songs_removed);
    PrintJsonList("skipped", skipped);
    PrintJsonList("not_audio", not_audio);
    PrintJsonList("duplicate_files", duplicates);
    PrintJsonList("doubtful_years", doubtful_years);
    return output.Line("}");
  }
  PrintSection("Not audio", not_audio, full);
  PrintSection("Skipped files", skipped, /*full=*/true);
  PrintSection("Duplicates, of which the oldest year is kept", duplicates, full);
  PrintSection("Doubtful years", doubtful_years, full);
  output.Line(absl::StrCat(CountOf(files(), "file"), ": ", CountOf(imported, "new song"), ", ",
                           updated, " updated, ", unchanged, " unchanged, ",
                           CountOf(duplicates.size(), "duplicate"), ", ", skipped.size(),
                           " skipped, ", not_audio.size(), " not audio."));
  if (songs_without_file > 0) {
    output.Line(
        absl::StrCat("The deck keeps ", CountOf(songs_without_file, "song"),
                     " from files that are not among these. --replace takes such songs out."));
  }
  if (songs_removed > 0) {
    output.Line(absl::StrCat("Taken out: ", CountOf(songs_removed, "song"),
                             " that none of these files gave."));
  }
}

}  // namespace yearworm::client
