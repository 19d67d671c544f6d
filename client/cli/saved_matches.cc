#include "client/cli/saved_matches.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "client/launcher/files.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

constexpr char kTokensFile[] = "tokens";
constexpr char kLastFile[] = "last-match";

int NumberOrZero(absl::string_view text) {
  int number = 0;
  return absl::SimpleAtoi(text, &number) ? number : 0;
}

std::vector<SavedToken> TokensIn(Record record) {
  std::vector<SavedToken> tokens;
  for (int i = 0; record.contains(absl::StrCat(i, ".token")); ++i) {
    tokens.push_back({.token = record[absl::StrCat(i, ".token")],
                      .access_id = NumberOrZero(record[absl::StrCat(i, ".access_id")]),
                      .bot = record.contains(absl::StrCat(i, ".bot"))});
  }
  return tokens;
}

}  // namespace

fs::path SavedMatches::FolderOf(const std::string& match_id) const {
  // An id comes from a server or a command line, and must not lead out of the home.
  const bool plain = std::all_of(match_id.begin(), match_id.end(),
                                 [](char c) { return absl::ascii_isalnum(c) || c == '-'; });
  if (!plain || match_id.empty() || match_id.size() > 64) return {};
  return home_ / "matches" / absl::AsciiStrToLower(match_id);
}

absl::Status SavedMatches::Save(const std::string& match_id, const SavedToken& token) const {
  const fs::path folder = FolderOf(match_id);
  if (folder.empty()) return absl::InvalidArgumentError("That is not the id of a match.");
  RETURN_IF_ERROR(MakeFolders(folder));
  ASSIGN_OR_RETURN(const File lock, File::Open(folder, O_RDONLY));
  lock.Lock(LOCK_EX);
  Record record = ReadRecord(folder / kTokensFile);
  const std::vector<SavedToken> known = TokensIn(record);
  for (const SavedToken& other : known) {
    if (other.token == token.token) return absl::OkStatus();
  }
  record["server"] = server_;
  record[absl::StrCat(known.size(), ".token")] = token.token;
  record[absl::StrCat(known.size(), ".access_id")] = absl::StrCat(token.access_id);
  if (token.bot) record[absl::StrCat(known.size(), ".bot")] = "true";
  return WriteRecord(folder / kTokensFile, record, Durability::kOnDisk);
}

std::vector<SavedToken> SavedMatches::Tokens(const std::string& match_id) const {
  const fs::path folder = FolderOf(match_id);
  return TokensIn(folder.empty() ? Record() : ReadRecord(folder / kTokensFile));
}

absl::Status SavedMatches::CarryOver(const std::string& match_id,
                                     const std::string& rematch_id) const {
  for (const SavedToken& token : Tokens(match_id)) RETURN_IF_ERROR(Save(rematch_id, token));
  return absl::OkStatus();
}

std::vector<SavedMatch> SavedMatches::All() const {
  std::multimap<fs::file_time_type, SavedMatch, std::greater<>> by_time;
  std::error_code error;
  for (const fs::path& folder : fs::directory_iterator(home_ / "matches", error)) {
    const Record record = ReadRecord(folder / kTokensFile);
    if (!record.contains("server")) continue;
    by_time.emplace(fs::last_write_time(folder / kTokensFile, error),
                    SavedMatch{folder.filename(), record.at("server")});
  }
  std::vector<SavedMatch> matches;
  matches.reserve(by_time.size());
  for (auto& [time, match] : by_time) matches.push_back(std::move(match));
  return matches;
}

std::vector<std::string> SavedMatches::MatchIds() const {
  std::vector<std::string> ids;
  for (SavedMatch& match : All()) {
    if (match.server == server_) ids.push_back(std::move(match.match_id));
  }
  return ids;
}

absl::Status SavedMatches::SetLast(const LastMatch& last) const {
  return WriteRecord(home_ / kLastFile,
                     {{"match_id", last.match_id},
                      {"server", last.server},
                      {"access_ids", absl::StrJoin(last.access_ids, ",")}},
                     Durability::kOnDisk);
}

std::optional<LastMatch> SavedMatches::Last() const {
  Record record = ReadRecord(home_ / kLastFile);
  if (record["match_id"].empty()) return std::nullopt;
  LastMatch last = {.match_id = record["match_id"], .server = record["server"]};
  for (const absl::string_view id : absl::StrSplit(record["access_ids"], ',', absl::SkipEmpty())) {
    last.access_ids.push_back(NumberOrZero(id));
  }
  return last;
}

std::vector<SavedToken> SavedMatches::TokensOf(const LastMatch& last) const {
  std::vector<SavedToken> tokens = Tokens(last.match_id);
  std::erase_if(tokens, [&](const SavedToken& token) {
    return !last.access_ids.empty() && token.access_id != last.access_ids.front();
  });
  return tokens;
}

}  // namespace yearworm::client
