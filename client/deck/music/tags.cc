#include "client/deck/music/tags.h"

#include <fileref.h>
#include <id3v1tag.h>
#include <id3v2tag.h>
#include <infotag.h>
#include <mp4file.h>
#include <mpegfile.h>
#include <tbytevectorstream.h>
#include <tfilestream.h>
#include <tpropertymap.h>
#include <unknownframe.h>

#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/deck/music/file_list.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;
namespace v1 = deck::v1;

// These two keep a request small. A name that is cut here is still too long for a song.
constexpr size_t kMaxValueCharacters = 500;
constexpr size_t kMaxValues = 10;
constexpr int64_t kSampleBytes = 64 << 10;

// Taggers spell a tag's name in many ways: "ORIGINAL YEAR", "original_year", "OriginalYear".
std::string LettersAndDigits(std::string text) {
  std::erase_if(text, [](unsigned char c) { return !absl::ascii_isalnum(c); });
  return absl::AsciiStrToUpper(text);
}

std::string old_tags_encoding;
// Whether the file that this thread is reading has had text beyond ASCII in an old tag.
thread_local bool met_old_text = false;

// TagLib has a handler for each kind of tag that claims to be in Latin-1.
template <typename Handler>
class OldText final : public Handler {
 public:
  TagLib::String parse(const TagLib::ByteVector& data) const override {
    const std::string bytes(data.begin(), std::find(data.begin(), data.end(), '\0'));
    met_old_text |= !IsUtf8(bytes);
    return TagLib::String(Utf8OrElse(bytes, old_tags_encoding), TagLib::String::UTF8)
        .stripWhiteSpace();
  }
};

class Tags {
 public:
  explicit Tags(TagLib::File& file) {
    for (const auto& [name, values] : file.properties()) Add(name, values);
    if (auto* mp3 = dynamic_cast<TagLib::MPEG::File*>(&file)) AddHiddenTags(*mp3);
    const auto* mp4 = dynamic_cast<const TagLib::MP4::File*>(&file);
    if (mp4 == nullptr || mp4->tag() == nullptr) return;
    // Of MP4's free-form tags, TagLib's properties have only those that it knows by name.
    for (const auto& [name, item] : mp4->tag()->itemMap()) {
      if (name.startsWith("----:")) Add(name.substr(name.rfind(":")), item.toStringList());
      if (name == "stik") Add("MEDIAKIND", TagLib::String::number(item.toByte()));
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
    for (const char* name : names) {
      if (const int year = YearIn(First({name}))) return year;
    }
    return 0;
  }

 private:
  // TagLib's properties have neither ID3v2.3's original date, nor ID3v1 beside a newer tag.
  void AddHiddenTags(TagLib::MPEG::File& mp3) {
    if (mp3.hasID3v2Tag()) {
      for (const TagLib::ID3v2::Frame* frame : mp3.ID3v2Tag()->frameList("XDOR")) {
        const auto* unknown = dynamic_cast<const TagLib::ID3v2::UnknownFrame*>(frame);
        if (unknown == nullptr) continue;
        std::string digits(unknown->data().data(), unknown->data().size());
        std::erase_if(digits, [](unsigned char c) { return !absl::ascii_isdigit(c); });
        Add("XDOR", TagLib::String(digits));
      }
      if (!mp3.ID3v2Tag()->frameList("PCST").isEmpty()) Add("PODCAST", TagLib::String("1"));
    }
    if (!mp3.hasID3v1Tag()) return;
    for (const auto& [name, values] : mp3.ID3v1Tag()->properties()) Add(name, values);
  }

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
  song.set_main_artist(tags.First({"ARTISTS"}));
  if (song.main_artist().empty() && artists.size() > 1) song.set_main_artist(artists.front());
  audio.set_encoding_is_assumed(met_old_text && old_tags_encoding.empty());

  int original_year = tags.Year({"ORIGINALDATE", "ORIGINALYEAR", "ORIGINALRELEASEDATE",
                                 "ORIGINALRELEASEYEAR", "ORIGYEAR", "TDOR", "TORY", "XDOR"});
  audio.set_album(tags.First({"ALBUM"}));
  audio.set_album_artist(album_artist);
  audio.set_album_type(tags.First({"COMPILATION"}) == "1"
                           ? "compilation"
                           : absl::StrJoin(tags.All({"RELEASETYPE", "MUSICBRAINZALBUMTYPE"}), ";"));
  // Downloaders keep the video's address, and its description.
  const std::string origin = tags.First({"PURL"}) + tags.First({"COMMENT"});
  if (original_year == 0 &&
      (absl::StrContains(origin, "youtube.com/watch") || absl::StrContains(origin, "youtu.be/"))) {
    audio.set_album_type("video");
    const std::string about = tags.First({"SYNOPSIS", "DESCRIPTION", "COMMENT"});
    original_year = YearIn(about.substr(std::min(about.find("Released on:"), about.size())));
  }
  SetYears(tags.Year({"DATE", "YEAR", "RELEASEDATE"}), original_year, audio);

  // In MP4, kind 2 is an audiobook, and 21 a podcast.
  const std::string kind = tags.First({"MEDIAKIND"});
  if (tags.First({"PODCAST"}) == "1" || kind == "2" || kind == "21") song.add_tags("podcast");
  AddGenres(absl::StrJoin(tags.All({"GENRE"}), ";"), song);
  static const std::regex kIsrc("[A-Z]{2}[A-Z0-9]{3}[0-9]{7}");
  const std::string isrc = LettersAndDigits(tags.First({"ISRC", "TSRC"}));
  if (std::regex_match(isrc, kIsrc)) song.set_isrc(isrc);
  // 0 means "inoffensive", and 2 "cleaned". Old versions of iTunes wrote 4 for "explicit".
  const std::string advisory = tags.First({"ITUNESADVISORY"});
  song.set_explicit_lyrics(advisory == "1" || advisory == "4");
  song.set_clean_lyrics(advisory == "0" || advisory == "2");
  return audio;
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
  return FingerprintOf(sample);
}

// Without a name, TagLib goes by what a file holds.
class NamelessStream final : public TagLib::FileStream {
 public:
  using FileStream::FileStream;
  TagLib::FileName name() const override { return ""; }
};

absl::StatusOr<TaggedFile> ReadFrom(TagLib::FileStream&& stream) {
  if (!stream.isOpen()) return absl::PermissionDeniedError("It cannot be opened for reading.");
  met_old_text = false;
  const TagLib::FileRef file(&stream);
  const TagLib::AudioProperties* sound = file.isNull() ? nullptr : file.audioProperties();
  if (sound == nullptr || sound->lengthInMilliseconds() <= 0) {
    return absl::DataLossError("It is damaged, or is not audio.");
  }
  const Tags tags(*file.file());
  if (absl::StrContains(tags.First({"CUESHEET"}), "TRACK 02"))
    return absl::UnimplementedError(kCueAlbum);
  TaggedFile tagged{SongFrom(tags), absl::Milliseconds(sound->lengthInMilliseconds())};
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

void SetEncodingOfOldTags(const std::string& encoding) {
  static const OldText<TagLib::ID3v1::StringHandler> kId3v1;
  static const OldText<TagLib::ID3v2::Latin1StringHandler> kId3v2;
  static const OldText<TagLib::RIFF::Info::StringHandler> kRiff;
  old_tags_encoding = encoding;
  TagLib::ID3v1::Tag::setStringHandler(&kId3v1);
  TagLib::ID3v2::Tag::setLatin1StringHandler(&kId3v2);
  TagLib::RIFF::Info::Tag::setStringHandler(&kRiff);
}

absl::StatusOr<TaggedFile> ReadTags(const fs::path& path) {
  absl::StatusOr<TaggedFile> tagged = ReadFrom(TagLib::FileStream(path.c_str(), true));
  if (!tagged.ok()) {
    // The extension may be the wrong one.
    absl::StatusOr<TaggedFile> by_content = ReadFrom(NamelessStream(path.c_str(), true));
    if (!by_content.ok()) return tagged;
    tagged = std::move(by_content);
  }
  std::error_code error;
  tagged->audio.mutable_fingerprint()->set_path(FingerprintOf(fs::weakly_canonical(path, error)));
  return tagged;
}

absl::Duration LengthOfClip(const std::string& clip) {
  TagLib::ByteVectorStream stream(TagLib::ByteVector(clip.data(), clip.size()));
  const TagLib::MP4::File file(&stream);
  const TagLib::AudioProperties* sound = file.audioProperties();
  return absl::Milliseconds(sound == nullptr ? 0 : sound->lengthInMilliseconds());
}

}  // namespace yearworm::client
