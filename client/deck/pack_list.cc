#include "client/deck/pack_list.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/deck/files.h"
#include "client/launcher/process.h"

namespace yearworm::client {

std::vector<absl::string_view> PackListFiles();

namespace {

constexpr size_t kSha256Digits = 64;

absl::Status BadList(absl::string_view message) {
  return Refusal(absl::StatusCode::kInvalidArgument, "BAD_PACK_LIST", message);
}

std::optional<Pack> PackFrom(const std::vector<std::string>& cells) {
  if (cells.size() != 6 || cells[0] != "pack") return std::nullopt;
  Pack pack{.name = std::filesystem::path(cells[1]).stem().string(),
            .about = cells[5],
            .path = cells[1],
            .sha256 = absl::AsciiStrToLower(cells[4])};
  const bool complete = !pack.name.empty() && absl::SimpleAtoi(cells[2], &pack.songs) &&
                        absl::SimpleAtoi(cells[3], &pack.bytes) &&
                        pack.sha256.size() == kSha256Digits;
  return complete ? std::optional(pack) : std::nullopt;
}

absl::StatusOr<PackList> Parse(absl::string_view text) {
  absl::ConsumePrefix(&text, "\uFEFF");
  PackList list;
  absl::flat_hash_set<std::string> names;
  int number = 0;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    absl::ConsumeSuffix(&line, "\r");
    if (line.empty()) continue;
    const std::vector<std::string> cells = absl::StrSplit(line, '\t');
    if (cells.size() == 2 && cells[0] == "source") {
      list.source = cells[1];
    } else if (cells.size() == 2 && cells[0] == "credit") {
      list.credit = cells[1];
    } else if (cells.size() == 2 && cells[0] == "licence") {
      list.licence = cells[1];
    } else if (const std::optional<Pack> pack = PackFrom(cells)) {
      if (!names.insert(absl::AsciiStrToLower(pack->name)).second) {
        return BadList(absl::StrCat("Line ", number,
                                    " of the list of packs repeats a name. Rename its file."));
      }
      list.packs.push_back(*pack);
    } else {
      return BadList(absl::StrCat("Line ", number,
                                  " of the list of packs cannot be read. A pack's line has, with "
                                  "tabs between: pack, its file, songs, bytes, SHA-256, subject."));
    }
  }
  if (list.source.empty() || list.credit.empty() || list.licence.empty()) {
    return BadList("A list of packs needs a line each for its source, credit and licence.");
  }
  std::ranges::sort(list.packs, {}, &Pack::name);
  return list;
}

}  // namespace

absl::StatusOr<PackList> ReadPackList(const std::string& file) {
  if (file.empty()) return Parse(PackListFiles().front());
  ASSIGN_OR_RETURN(const std::string text, ReadPlaylist(file));
  return Parse(text);
}

absl::StatusOr<PackList> UsualPackList() {
  Variables variables = CurrentVariables();
  ASSIGN_OR_RETURN(PackList list, ReadPackList(variables[kListVariable]));
  if (variables.contains(kSourceVariable)) list.source = variables[kSourceVariable];
  return list;
}

}  // namespace yearworm::client
