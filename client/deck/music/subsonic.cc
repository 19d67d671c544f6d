#include "client/deck/music/subsonic.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/cli/output.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

constexpr char kScheme[] = "subsonic+";
constexpr char kPasswordVariable[] = "YEARWORM_SUBSONIC_PASSWORD";
// The most that the API allows.
constexpr int kAlbumsPerPage = 500;
constexpr off_t kMaxListBytes = 64 << 20;
constexpr off_t kMaxSongBytes = 1 << 30;
constexpr int kNotFound = 70;

// Servers differ in which fields they leave out, and in whether an id is a number.
const nlohmann::json& FieldOf(const nlohmann::json& object, const char* name) {
  static const nlohmann::json kNothing;
  const auto found = object.find(name);
  return found == object.end() ? kNothing : *found;
}

std::string TextIn(const nlohmann::json& object, const char* name) {
  constexpr size_t kLongest = 2000;
  const nlohmann::json& field = FieldOf(object, name);
  const std::string text = field.is_string() ? field.get<std::string>()
                           : field.is_null() ? ""
                                             : field.dump();
  return text.size() > kLongest ? "" : text;
}

int NumberIn(const nlohmann::json& object, const char* name) {
  return FieldOf(object, name).is_number() ? FieldOf(object, name).get<int>() : 0;
}

std::string UrlPart(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owned(text, curl_free);
  return owned ? owned.get() : "";
}

size_t WriteToFile(char* data, size_t /*one*/, size_t size, void* target) {
  const int file = static_cast<const File*>(target)->descriptor();
  return lseek(file, 0, SEEK_CUR) > kMaxSongBytes ? 0
                                                  : std::max<ssize_t>(write(file, data, size), 0);
}

nlohmann::json AnswerIn(const File& file) {
  if (lseek(file.descriptor(), 0, SEEK_END) > kMaxListBytes) return {};
  return FieldOf(nlohmann::json::parse(ReadFile(file.path()), nullptr, /*allow_exceptions=*/false),
                 "subsonic-response");
}

}  // namespace

bool IsSubsonicSource(const std::string& source) {
  return absl::StartsWithIgnoreCase(source, kScheme);
}

absl::StatusOr<SubsonicServer> SubsonicServer::Open(const std::string& source) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  curl_url_set(url.get(), CURLUPART_URL, source.substr(std::strlen(kScheme)).c_str(), 0);
  SubsonicServer server;
  server.user_ = UrlPart(url.get(), CURLUPART_USER, CURLU_URLDECODE);
  if (server.user_.empty() || !UrlPart(url.get(), CURLUPART_PASSWORD).empty() ||
      !UrlPart(url.get(), CURLUPART_QUERY).empty() ||
      !absl::StartsWith(UrlPart(url.get(), CURLUPART_SCHEME), "http")) {
    return UsageError(absl::StrCat(
        "Name a music server like subsonic+http://USER@HOST:PORT, and put the password in ",
        kPasswordVariable, "."));
  }
  curl_url_set(url.get(), CURLUPART_USER, nullptr, 0);
  server.url_ = std::string(absl::StripSuffix(UrlPart(url.get(), CURLUPART_URL), "/"));
  const char* password = std::getenv(kPasswordVariable);
  if (password == nullptr)
    return UsageError(absl::StrCat("Put the music server's password in ", kPasswordVariable, "."));
  server.password_ = password;
  unsetenv(kPasswordVariable);
  RETURN_IF_ERROR(server.Ask("ping", {}).status());
  return server;
}

absl::Status SubsonicServer::Failure(const std::string& what) const {
  return Refusal(absl::StatusCode::kUnavailable, "MUSIC_SERVER_FAILED",
                 absl::StrCat("The music server at ", SafeText(url_), " ", SafeText(what)));
}

absl::StatusOr<File> SubsonicServer::Post(const std::string& method, Fields fields) const {
  // Each thread keeps its connection.
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(),
                                                                                curl_easy_cleanup);
  CURL* curl = handle.get();
  // In the body, since servers and proxies log addresses. Not every server takes a salted token.
  fields.insert(fields.end(), {{"u", user_},
                               {"p", "enc:" + absl::BytesToHexString(password_)},
                               {"v", "1.10.2"},
                               {"c", "yearworm"},
                               {"f", "json"}});
  const std::string form = absl::StrJoin(fields, "&", [curl](std::string* out, const auto& field) {
    const std::unique_ptr<char, decltype(&curl_free)> value(
        curl_easy_escape(curl, field.second.c_str(), 0), curl_free);
    absl::StrAppend(out, field.first, "=", value.get());
  });
  std::error_code error;
  File answer(open(std::filesystem::temp_directory_path(error).c_str(),
                   O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (!answer.is_open()) return SystemError("make a temporary file");
  curl_easy_setopt(curl, CURLOPT_URL, absl::StrCat(url_, "/rest/", method, ".view").c_str());
  curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, form.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, WriteToFile);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
  const CURLcode result = curl_easy_perform(curl);
  if (result == CURLE_WRITE_ERROR)
    return absl::ResourceExhaustedError(
        "It has over 1 GiB, or the folder for temporary files is full.");
  if (result != CURLE_OK) {
    return Failure(absl::StrCat("did not answer: ", curl_easy_strerror(result),
                                ". When it is back, run this again."));
  }
  long code = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
  if (code == 200) return answer;
  // A server may fail so for one song whose file has gone.
  if (method == "stream" && (code == 404 || code == 500))
    return absl::NotFoundError("The music server cannot send it.");
  return Failure(
      absl::StrCat("answered HTTP ", code, ". Check the address, and whether it needs https."));
}

absl::StatusOr<nlohmann::json> SubsonicServer::Ask(const std::string& method, Fields fields) const {
  ASSIGN_OR_RETURN(const File file, Post(method, std::move(fields)));
  Json answer = AnswerIn(file);
  // What was deleted a moment ago is just empty.
  if (TextIn(answer, "status") == "ok" || NumberIn(FieldOf(answer, "error"), "code") == kNotFound)
    return answer;
  if (!answer.contains("error"))
    return Failure("does not answer like a Subsonic server. Check the address.");
  return Failure(absl::StrCat("says: ", absl::StripSuffix(TextIn(answer["error"], "message"), "."),
                              ". Check the user, and ", kPasswordVariable, "."));
}

absl::StatusOr<File> SubsonicServer::Stream(const std::string& id) const {
  ASSIGN_OR_RETURN(File file, Post("stream", {{"id", id}, {"format", "raw"}}));
  char first = 0;
  if (pread(file.descriptor(), &first, 1, 0) == 1 && first != '{') return file;
  return absl::NotFoundError("The music server cannot send it: " +
                             TextIn(FieldOf(AnswerIn(file), "error"), "message"));
}

absl::StatusOr<nlohmann::json> SubsonicServer::Playlist(const std::string& name) const {
  ASSIGN_OR_RETURN(const Json all, Ask("getPlaylists", {}));
  std::vector<std::string> ids, names;
  for (const Json& playlist : FieldOf(FieldOf(all, "playlists"), "playlist")) {
    const std::string id = TextIn(playlist, "id");
    names.push_back(absl::StrCat("\"", TextIn(playlist, "name"), "\" (", id, ")"));
    if (id == name || absl::EqualsIgnoreCase(TextIn(playlist, "name"), name)) ids.push_back(id);
  }
  if (ids.size() != 1) {
    return UsageError(
        SafeText(absl::StrCat(ids.empty() ? "No playlist has" : "Several playlists have",
                              " that name. Give --playlist one of these names or ids: ",
                              names.empty() ? "none" : absl::StrJoin(names, ", "), ".")));
  }
  ASSIGN_OR_RETURN(const Json answer, Ask("getPlaylist", {{"id", ids[0]}}));
  return FieldOf(FieldOf(answer, "playlist"), "entry");
}

absl::Status SubsonicServer::ForEachAlbum(
    const std::function<absl::Status(const Json&)>& visit) const {
  std::string last_start;
  for (size_t offset = 0;;) {
    ASSIGN_OR_RETURN(const Json page, Ask("getAlbumList2", {{"type", "alphabeticalByName"},
                                                            {"size", absl::StrCat(kAlbumsPerPage)},
                                                            {"offset", absl::StrCat(offset)}}));
    const Json& albums = FieldOf(FieldOf(page, "albumList2"), "album");
    if (albums.empty()) return absl::OkStatus();
    const std::string start = TextIn(albums.front(), "id");
    if (std::exchange(last_start, start) == start)
      return Failure("gives the same page again and again.");
    for (const Json& album : albums) RETURN_IF_ERROR(visit(album));
    offset += albums.size();
  }
}

absl::StatusOr<int> SubsonicServer::CountSongs(const std::string& playlist) const {
  if (!playlist.empty()) {
    ASSIGN_OR_RETURN(const Json songs, Playlist(playlist));
    return static_cast<int>(songs.size());
  }
  int count = 0;
  RETURN_IF_ERROR(ForEachAlbum([&](const Json& album) {
    count += NumberIn(album, "songCount");
    return absl::OkStatus();
  }));
  return count;
}

absl::Status SubsonicServer::ForEachSong(const std::string& playlist,
                                         const VisitTrack& visit) const {
  Json album;
  const auto load_album = [&](const std::string& id) -> absl::Status {
    if (id == TextIn(album, "id")) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Json answer, id.empty() ? Json() : Ask("getAlbum", {{"id", id}}));
    album = FieldOf(answer, "album");
    return absl::OkStatus();
  };
  if (playlist.empty()) {
    return ForEachAlbum([&](const Json& listed) -> absl::Status {
      RETURN_IF_ERROR(load_album(TextIn(listed, "id")));
      for (const Json& song : FieldOf(album, "song")) RETURN_IF_ERROR(visit(TrackOf(song, album)));
      return absl::OkStatus();
    });
  }
  ASSIGN_OR_RETURN(const Json songs, Playlist(playlist));
  for (const Json& song : songs) {
    // Only the album says whether it is a compilation.
    RETURN_IF_ERROR(load_album(TextIn(song, "albumId")));
    RETURN_IF_ERROR(visit(TrackOf(song, album)));
  }
  return absl::OkStatus();
}

// The fields beyond the song's names and year are OpenSubsonic's, which only newer servers have.
Track SubsonicServer::TrackOf(const Json& song, const Json& album) const {
  const std::string id = TextIn(song, "id");
  TaggedFile tagged = {.length = absl::Seconds(std::max(NumberIn(song, "duration"), 1))};
  deck::v1::AudioFile& audio = tagged.audio;
  deck::v1::Song& card = *audio.mutable_song();
  card.set_title(TextIn(song, "title"));
  card.set_artist(TextIn(song, "artist"));
  if (const Json& artists = FieldOf(song, "artists"); !artists.empty())
    card.set_main_artist(TextIn(artists.front(), "name"));
  card.set_explicit_lyrics(TextIn(song, "explicitStatus") == "explicit");
  card.set_clean_lyrics(TextIn(song, "explicitStatus") == "clean");
  AddGenres(absl::StrCat(TextIn(song, "genre"),
                         TextIn(song, "type") == "podcast" || TextIn(song, "type") == "audiobook"
                             ? ";podcast"
                             : ""),
            card);
  SetYears(YearIn(TextIn(song, "year")),
           YearIn(TextIn(FieldOf(album, "originalReleaseDate"), "year")), audio);
  audio.set_album(TextIn(song, "album"));
  audio.set_album_artist(TextIn(album, "artist"));
  audio.set_album_type(TextIn(album, "isCompilation") == "true" ? "compilation"
                                                                : TextIn(album, "releaseTypes"));
  audio.mutable_fingerprint()->set_path(FingerprintOf(absl::StrCat(url_, "\n", id)));
  // Without the id, which a server may give anew when it scans again.
  audio.mutable_fingerprint()->set_content(
      FingerprintOf(absl::StrJoin({card.title(), card.artist(), absl::StrCat(card.year()),
                                   TextIn(song, "size"), TextIn(song, "duration")},
                                  "\n")));
  return {.name = absl::StrCat(card.artist(), " / ", audio.album(), " / ", card.title()),
          .read_tags = [tagged] { return tagged; },
          .open = [this, id] { return Stream(id); }};
}

}  // namespace yearworm::client
