#include "client/deck/music/tags.h"

#include <fileref.h>
#include <mp4file.h>
#include <sodium.h>
#include <tbytevectorstream.h>
#include <tfilestream.h>
#include <tpropertymap.h>

#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;
namespace v1 = deck::v1;

// These two keep a request small. A name that is cut here is still too long for a song.
constexpr size_t kMaxValueCharacters = 500;
constexpr size_t kMaxValues = 10;
constexpr size_t kMaxGenreBytes = 60;
constexpr int64_t kSampleBytes = 64 << 10;

// Taggers spell a tag's name in many ways: "ORIGINAL YEAR", "original_year", "OriginalYear".
std::string LettersAndDigits(std::string text) {
  std::erase_if(text, [](unsigned char c) { return !absl::ascii_isalnum(c); });
  return absl::AsciiStrToUpper(text);
}

class Tags {
 public:
  explicit Tags(const TagLib::File& file) {
    for (const auto& [name, values] : file.properties()) Add(name, values);
    const auto* mp4 = dynamic_cast<const TagLib::MP4::File*>(&file);
    if (mp4 == nullptr || mp4->tag() == nullptr) return;
    // Of MP4's free-form tags, TagLib's properties have only those that it knows by name.
    for (const auto& [name, item] : mp4->tag()->itemMap()) {
      if (name.startsWith("----:")) Add(name.substr(name.rfind(":")), item.toStringList());
      if (name == "rtng") Add("ITUNESADVISORY", TagLib::String::number(item.toByte()));
    }
  }

  // The values of the first of these tags that the file has.
  std::vector<std::string> All(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = values_.find(name); found != values_.end()) return found->second;
    }
    return {};
  }

  std::string First(std::initializer_list<const char*> names) const {
    const std::vector<std::string> all = All(names);
    return all.empty() ? "" : all.front();
  }

  // From the first of these tags that has one. 0 if none has.
  int Year(std::initializer_list<const char*> names) const {
    static const std::regex kYear("[12][0-9]{3}");
    for (const char* name : names) {
      const std::string date = First({name});
      if (std::smatch year; std::regex_search(date, year, kYear)) return std::stoi(year.str());
    }
    return 0;
  }

 private:
  void Add(const TagLib::String& name, const TagLib::StringList& values) {
    std::vector<std::string> kept;
    for (const TagLib::String& value : values) {
      const std::string text = value.stripWhiteSpace().substr(0, kMaxValueCharacters).to8Bit(true);
      if (!text.empty() && IsUtf8(text) && kept.size() < kMaxValues) kept.push_back(text);
    }
    if (!kept.empty()) values_.emplace(LettersAndDigits(name.to8Bit(true)), std::move(kept));
  }

  std::map<std::string, std::vector<std::string>> values_;
};

v1::AudioFile SongFrom(const Tags& tags) {
  v1::AudioFile audio;
  v1::Song& song = *audio.mutable_song();
  song.set_title(tags.First({"TITLE"}));
  const std::string album_artist = tags.First({"ALBUMARTIST"});
  std::vector<std::string> artists = tags.All({"ARTIST", "ARTISTS"});
  if (artists.empty() && !absl::StartsWithIgnoreCase(album_artist, "various")) {
    artists = tags.All({"ALBUMARTIST"});
  }
  song.set_artist(absl::StrJoin(artists, ", "));
  if (artists.size() > 1) song.set_main_artist(artists.front());

  const int album_year = tags.Year({"DATE", "YEAR", "RELEASEDATE"});
  const int original_year = tags.Year({"ORIGINALDATE", "ORIGINALYEAR", "ORIGINALRELEASEDATE",
                                       "ORIGINALRELEASEYEAR", "ORIGYEAR", "TDOR", "TORY"});
  song.set_year(original_year != 0 ? original_year : album_year);
  if (song.year() == album_year) {
    audio.set_album(tags.First({"ALBUM"}));
    audio.set_album_artist(album_artist);
    audio.set_album_type(tags.First({"COMPILATION"}) == "1" ? "compilation" : "");
  }

  const std::string genres = absl::StrJoin(tags.All({"GENRE"}), ";");
  for (const absl::string_view genre : absl::StrSplit(genres, ';', absl::SkipWhitespace())) {
    if (genre.size() <= kMaxGenreBytes && song.tags_size() < static_cast<int>(kMaxValues)) {
      song.add_tags(std::string(genre));
    }
  }
  static const std::regex kIsrc("[A-Z]{2}[A-Z0-9]{3}[0-9]{7}");
  const std::string isrc = LettersAndDigits(tags.First({"ISRC", "TSRC"}));
  if (std::regex_match(isrc, kIsrc)) song.set_isrc(isrc);
  // 0 means "inoffensive", and 2 "cleaned". Old versions of iTunes wrote 4 for "explicit".
  const std::string advisory = tags.First({"ITUNESADVISORY"});
  song.set_explicit_lyrics(advisory == "1" || advisory == "4");
  song.set_clean_lyrics(advisory == "0" || advisory == "2");
  return audio;
}

std::string Hash(const std::string& bytes) {
  std::string hash(crypto_generichash_BYTES_MIN, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(hash.data()), hash.size(),
                     reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), nullptr,
                     0);
  return hash;
}

// Covers the names and the year, the size, and the start, the middle and the end of the file. So a
// file that is moved or copied keeps its hash, and a second run reads little of a large folder.
std::string ContentHash(TagLib::IOStream& stream, const v1::Song& song) {
  const int64_t size = stream.length();
  std::string sample =
      absl::StrCat(song.title(), "\n", song.artist(), "\n", song.year(), "\n", size);
  for (const int64_t offset : {int64_t{0}, size / 2, std::max<int64_t>(size - kSampleBytes, 0)}) {
    stream.seek(offset);
    const TagLib::ByteVector block = stream.readBlock(kSampleBytes);
    sample.append(block.begin(), block.end());
  }
  return Hash(sample);
}

// Without a name, TagLib goes by what a file holds.
class NamelessStream final : public TagLib::FileStream {
 public:
  using FileStream::FileStream;
  TagLib::FileName name() const override { return ""; }
};

absl::StatusOr<TaggedFile> ReadFrom(TagLib::FileStream&& stream) {
  if (!stream.isOpen()) return absl::PermissionDeniedError("It cannot be opened for reading.");
  const TagLib::FileRef file(&stream);
  const TagLib::AudioProperties* sound = file.isNull() ? nullptr : file.audioProperties();
  if (sound == nullptr || sound->lengthInMilliseconds() <= 0) {
    return absl::DataLossError("It is damaged, or is not audio.");
  }
  TaggedFile tagged{SongFrom(Tags(*file.file())),
                    absl::Milliseconds(sound->lengthInMilliseconds())};
  const v1::Song& song = tagged.audio.song();
  if (song.title().empty() || song.artist().empty()) {
    return absl::NotFoundError(absl::StrCat("Its tags have no ",
                                            song.title().empty() ? "title" : "artist",
                                            ". A tag editor can add one."));
  }
  tagged.audio.mutable_fingerprint()->set_content(ContentHash(stream, song));
  return tagged;
}

}  // namespace

absl::Status CheckTagLib() { return absl::OkStatus(); }

absl::StatusOr<TaggedFile> ReadTags(const fs::path& path) {
  absl::StatusOr<TaggedFile> tagged = ReadFrom(TagLib::FileStream(path.c_str(), true));
  if (!tagged.ok()) {
    // The extension may be the wrong one.
    absl::StatusOr<TaggedFile> by_content = ReadFrom(NamelessStream(path.c_str(), true));
    if (!by_content.ok()) return tagged;
    tagged = std::move(by_content);
  }
  std::error_code error;
  tagged->audio.mutable_fingerprint()->set_path(Hash(fs::weakly_canonical(path, error)));
  return tagged;
}

absl::Duration LengthOfClip(const std::string& clip) {
  TagLib::ByteVectorStream stream(TagLib::ByteVector(clip.data(), clip.size()));
  const TagLib::MP4::File file(&stream);
  const TagLib::AudioProperties* sound = file.audioProperties();
  return absl::Milliseconds(sound == nullptr ? 0 : sound->lengthInMilliseconds());
}

}  // namespace yearworm::client
