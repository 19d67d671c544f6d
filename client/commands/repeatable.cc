#include "client/commands/repeatable.h"

#include <sodium.h>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/launcher/files.h"

namespace yearworm::client {
namespace {

std::string Hash(const std::string& text) {
  std::string hash(crypto_generichash_BYTES, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(hash.data()), hash.size(),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(), nullptr, 0);
  return absl::BytesToHexString(hash);
}

}  // namespace

absl::StatusOr<int> ResolveRepeatably(const Arguments& arguments, const SavedMatches& saved,
                                      const std::string& match_id, const std::string& names,
                                      google::protobuf::Message& request,
                                      const std::function<absl::StatusOr<Resolution>()>& resolve) {
  const std::string request_id = arguments.Text("--request-id");
  const std::filesystem::path folder = saved.FolderOf(match_id);
  const bool keep = !request_id.empty() && !folder.empty();
  const std::filesystem::path file = folder / ("request-" + absl::WebSafeBase64Escape(request_id));
  const std::string typed = absl::StrCat(request.SerializeAsString(), "\n", names);

  Record earlier = keep ? ReadRecord(file) : Record();
  int earlier_access_id = 0;
  const bool is_repeat = absl::SimpleAtoi(earlier["access_id"], &earlier_access_id);
  if (is_repeat && earlier["hash"] == Hash(typed)) {
    std::ignore = request.MergeFromString(earlier["fields"]);
    return earlier_access_id;
  }
  ASSIGN_OR_RETURN(const Resolution found, resolve());
  std::ignore = request.MergeFromString(found.fields);
  // With the same token, the server can tell that the id was used for something else.
  if (is_repeat) return arguments.Has("--as") ? found.access_id : earlier_access_id;
  if (keep) {
    WriteRecord(file,
                {{"hash", Hash(typed)},
                 {"fields", found.fields},
                 {"access_id", absl::StrCat(found.access_id)}},
                Durability::kUntilReboot)
        .IgnoreError();
  }
  return found.access_id;
}

}  // namespace yearworm::client
