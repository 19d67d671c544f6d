#include "services/deck/import/records.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/deck/import/headings.h"
#include "services/deck/import/limits.h"
#include "services/deck/import/refusals.h"
#include "services/deck/import/xml.h"
#include "services/deck/song/links.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

using Json = nlohmann::json;
using Fields = std::vector<std::pair<std::string, std::string>>;

// Each level of nesting repeats a field's name, so long ones are cut.
constexpr size_t kMaxKeyBytes = 80;
// Of the tags that a list gives all its songs.
constexpr size_t kMaxTagsBytes = 300;

// A string that is not closed ends with its line, as it does when lines are parsed one by one.
size_t StringEnd(absl::string_view text, size_t start) {
  bool escaped = false;
  size_t i = start + 1;
  for (; i < text.size() && text[i] != '\n' && text[i] != '\r'; ++i) {
    if (text[i] == '"' && !escaped) break;
    escaped = text[i] == '\\' && !escaped;
  }
  return i;
}

// Checks the limits before any tree is built. On the way it blanks out what people and Python
// write though JSON forbids it: comments, a comma before a closing bracket, and NaN.
absl::Status Prepare(std::string& text) {
  size_t depth = 0;
  size_t values = 0;
  size_t previous = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (absl::ascii_isspace(c)) continue;
    if (c == '/' && (text[i + 1] == '/' || text[i + 1] == '*')) {
      const size_t end = text[i + 1] == '/' ? std::min(text.find('\n', i), text.size())
                                            : std::min(text.find("*/", i), text.size() - 2) + 2;
      for (; i < end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
      --i;
      continue;
    }
    if (c == '"') {
      i = StringEnd(text, i);
    } else if (c == '[' || c == '{') {
      if (++depth > kMaxNestingDepth) {
        return FileTooLarge("nests deeper than", kMaxNestingDepth, "levels");
      }
    } else if (c == ']' || c == '}') {
      depth -= depth > 0 ? 1 : 0;
      if (text[previous] == ',') text[previous] = ' ';
    } else if (c == 'N' && text.compare(i, 3, "NaN") == 0) {
      text.replace(i, 3, "\"\" ");
      ++i;
    }
    if ((c == ',' || c == '[' || c == '{') && ++values > kMaxJsonValues) {
      return FileTooLarge("has more than", kMaxJsonValues, "JSON values");
    }
    previous = i;
  }
  return absl::OkStatus();
}

// JSON Lines become one list, in which a line that is not JSON is a discarded value.
absl::StatusOr<Json> Parse(absl::string_view text) {
  const absl::string_view trimmed = absl::StripAsciiWhitespace(text);
  const absl::string_view first = trimmed.substr(0, trimmed.find_first_of("\r\n"));
  if (first.size() < trimmed.size() && Json::accept(first)) {
    Json lines = Json::array();
    for (const auto line : absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
      if (lines.size() > kMaxImportRows) break;
      lines.push_back(Json::parse(line, nullptr, /*allow_exceptions=*/false));
    }
    return lines;
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const absl::string_view read = text.substr(0, error.byte);
    return UnreadableFile(absl::StrCat(
        "The file is not valid JSON: it ", error.byte > text.size() ? "ends early" : "goes wrong",
        " in line ", std::count(read.begin(), read.end(), '\n') + 1, ", after ",
        Quoted(read.substr(read.size() - std::min<size_t>(read.size(), 30))), "."));
  } catch (const Json::exception&) {
    return UnreadableFile("The file is not valid JSON: it has a number that is too large.");
  }
}

// A value as a cell. An object stands for its name, as an artist or an album does.
std::string TextOf(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return value.dump();
  if (value.is_object()) {
    for (const char* key : {"name", "title", "#text"}) {
      if (const auto name = value.find(key); name != value.end()) return TextOf(*name);
    }
  }
  std::string text;
  if (!value.is_array()) return text;
  for (const Json& entry : value) {
    if (!text.empty()) text += kListSeparator;
    text += TextOf(entry);
  }
  return text;
}

bool IsWrapper(absl::string_view key) {
  return key == "track" || key == "item" || key == "song" || key == "attributes";
}

void Flatten(const Json& object, const std::string& prefix, int levels, Fields& fields) {
  for (const auto& field : object.items()) {
    if (fields.size() >= kMaxImportColumns) return;
    const std::string name = prefix + field.key().substr(0, kMaxKeyBytes);
    const Json& value = field.value();
    // The object itself stands for that.
    if (!prefix.empty() && field.key() == "name") continue;
    if (value.is_object() && prefix.empty() && IsWrapper(name)) {
      // What the song says of itself goes before what its wrapper says.
      Fields inner;
      Flatten(value, "", levels, inner);
      fields.insert(fields.begin(), inner.begin(), inner.end());
      continue;
    }
    // Any other true or false is left out, or Spotify's "track": true would pass for a title.
    const bool mark =
        value.is_boolean() && ContainsAny(absl::AsciiStrToLower(name), {"explicit", "clean"});
    fields.emplace_back(name, mark ? value.dump() : TextOf(value));
    if (value.is_object() && levels > 0) Flatten(value, name + ".", levels - 1, fields);
  }
}

Fields FieldsOf(const Json& record) {
  Fields fields;
  if (record.is_object()) Flatten(record, "", 2, fields);
  return fields;
}

// The lists of one file that sit at the same path, such as the pages of a reply.
struct Lists {
  std::vector<const Json*> records;
  // For each record, the Spotify track that its key names, or nothing.
  std::vector<std::string> links;
  int64_t stated_tracks = 0;
  bool has_songs = false;
};

class ListFinder {
 public:
  // By path, the lists of records in `root`. A lone song counts as a list.
  std::map<std::string, Lists> Find(const Json& root) && {
    if (IsSong(root)) return {{"", {{&root}, {""}, 0, true}}};
    Visit(root, "", 0);
    return std::move(found_);
  }

 private:
  static int64_t StatedTracks(const Json& object) {
    for (const char* key : {"total", "total_tracks", "nb_tracks", "trackCount", "track_count"}) {
      const auto count = object.find(key);
      if (count != object.end() && count->is_number_integer()) return count->get<int64_t>();
    }
    return 0;
  }

  bool IsSong(const Json& value) {
    if (!value.is_object()) return false;
    // An album has a name and artists too.
    for (const char* key : {"tracks", "songs", "items"}) {
      if (value.contains(key) && value[key].is_structured()) return false;
    }
    bool title = false;
    bool artist = false;
    bool year = false;
    for (const auto& field : FieldsOf(value)) {
      if (roles_.size() == kMaxImportColumns && !roles_.contains(field.first)) continue;
      const auto [known, added] = roles_.try_emplace(field.first);
      if (added) known->second = ReadHeading(field.first).role;
      title = title || known->second == Role::kTitle;
      artist = artist || known->second == Role::kArtist;
      year = year || known->second == Role::kYear;
    }
    // So has a playlist its name and its author.
    const auto lists_songs = [&](const Json& field) {
      return field.is_array() && !field.empty() && IsSong(field.front());
    };
    return title && artist && (year || std::none_of(value.begin(), value.end(), lists_songs));
  }

  void Visit(const Json& value, const std::string& path, int64_t stated) {
    if (!value.is_structured() || found_.size() > kMaxImportColumns) return;
    if (value.is_object()) stated = std::max(stated, StatedTracks(value));
    const auto songs = static_cast<size_t>(std::count_if(
        value.begin(), value.end(), [&](const Json& entry) { return IsSong(entry); }));
    // An object can be a list too, of songs under their ids.
    const bool has_songs = value.is_array() ? songs > 0 : 2 * songs > value.size();
    if (has_songs || (value.is_array() && !value.empty() && value.front().is_structured())) {
      Lists& lists = found_[path];
      for (const auto& record : value.items()) {
        lists.records.push_back(&record.value());
        const std::string& key = record.key();
        lists.links.push_back(IsSpotifyId(key) ? absl::StrCat(kSpotifyTrackPrefix, key)
                              : absl::StrContains(key, "spotify") ? NormalizeLink(key).value_or("")
                                                                  : "");
      }
      lists.stated_tracks = std::max(lists.stated_tracks, stated);
      lists.has_songs = lists.has_songs || has_songs;
    }
    if (has_songs) return;
    for (const auto& child : value.items()) {
      if (!child.value().is_structured()) continue;
      const std::string step = value.is_array() ? "[]" : "." + child.key().substr(0, kMaxKeyBytes);
      Visit(child.value(), path + step, stated);
    }
  }

  std::map<std::string, Lists> found_;
  absl::flat_hash_map<std::string, Role> roles_;
};

// A data frame is saved by columns: {"title": ["A", "B"]}, or {"title": {"0": "A", "1": "B"}}.
Json WithColumnsAsRecords(Json root) {
  const auto is_column = [&](const Json& field) {
    return field.is_structured() && !field.empty() && field.size() == root.front().size() &&
           field.size() <= kMaxImportRows && field.front().is_primitive() &&
           (field.is_array() || IsDigits(field.begin().key()));
  };
  if (!root.is_object() || root.size() < 2 || !std::all_of(root.begin(), root.end(), is_column))
    return root;
  Json records(root.front().size(), Json::object());
  for (auto column = root.begin(); column != root.end(); ++column) {
    size_t row = 0;
    for (Json& cell : *column)
      records[row++][column.key().substr(0, kMaxKeyBytes)] = std::move(cell);
  }
  return records;
}

const char* FaultOf(const Json& record) {
  if (record.is_discarded()) return "The line is not valid JSON.";
  if (!record.is_object()) return "The entry is not a song.";
  return "The entry is empty: its track may have been removed.";
}

void AddRecords(const Lists& lists, Table& table) {
  const auto fields_at = [&](size_t index) {
    Fields fields = FieldsOf(*lists.records[index]);
    if (!lists.links[index].empty()) fields.emplace_back("spotify_url", lists.links[index]);
    return fields;
  };
  absl::flat_hash_map<std::string, size_t> columns;
  for (size_t index = 0; index < lists.records.size(); ++index) {
    for (const auto& field : fields_at(index)) {
      if (columns.size() < kMaxImportColumns &&
          columns.try_emplace(field.first, columns.size()).second) {
        table.AddCell(columns.size() - 1, field.first);
      }
    }
  }
  table.EndRow(0, "The header.");
  int number = 0;
  for (const Json* record : lists.records) {
    std::map<size_t, std::string> cells;
    for (auto& field : fields_at(number)) {
      const auto column = columns.find(field.first);
      if (column != columns.end()) cells.try_emplace(column->second, std::move(field.second));
    }
    const size_t before = table.cells();
    for (const auto& [column, text] : cells) table.AddCell(column, text);
    table.EndRow(++number, table.cells() == before ? FaultOf(*record) : nullptr);
  }
}

void AddArrays(const Lists& lists, Table& table) {
  int number = 0;
  for (const Json* row : lists.records) {
    size_t column = 0;
    for (const Json& cell : *row) table.AddCell(column++, TextOf(cell));
    table.EndRow(++number);
  }
}

}  // namespace

bool LooksLikeJson(absl::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(text);
  if (absl::StartsWith(text, "//") || absl::StartsWith(text, "/*")) {
    return ContainsAny(text.substr(0, 4096), {"\":"});
  }
  if (!absl::StartsWith(text, "{") && !absl::StartsWith(text, "[")) return false;
  // A line of CSV can start with "[Untitled]".
  text = absl::StripLeadingAsciiWhitespace(text.substr(1));
  return text.empty() || absl::StrContains("{}[]\"/", text[0]) || absl::StartsWith(text, "null");
}

absl::StatusOr<Sheet> ReadJson(std::string text) {
  RETURN_IF_ERROR(Prepare(text));
  ASSIGN_OR_RETURN(Json root, Parse(text));
  std::string().swap(text);
  root = WithColumnsAsRecords(std::move(root));
  const std::map<std::string, Lists> found = ListFinder().Find(root);
  const auto best = std::max_element(found.begin(), found.end(), [](const auto& a, const auto& b) {
    return std::pair(a.second.has_songs, a.second.records.size()) <
           std::pair(b.second.has_songs, b.second.records.size());
  });
  if (best == found.end()) {
    return NoSongs(
        "The JSON has no list of songs. One looks like "
        R"([{"title": "Waterloo", "artist": "ABBA", "year": 1974}].)");
  }

  const Lists& lists = best->second;
  Sheet sheet = {.format = "JSON",
                 .starts_with_header = lists.has_songs || !lists.records.front()->is_array(),
                 .from_program = true,
                 .stated_tracks = lists.stated_tracks};
  if (root.is_object() && root.contains("tags")) {
    sheet.tags = TextOf(root["tags"]).substr(0, kMaxTagsBytes);
  }
  (sheet.starts_with_header ? AddRecords : AddArrays)(lists, sheet.table);
  RETURN_IF_ERROR(sheet.table.status());
  for (const auto& [path, other] : found) {
    if (!other.has_songs || &other == &lists) continue;
    sheet.warnings.push_back(absl::StrCat("Only the longest list of songs was read, not the ",
                                          other.records.size(), " under ", Quoted(path), "."));
  }
  return sheet;
}

absl::StatusOr<Sheet> ReadItunesXml(absl::string_view text) {
  const std::vector<std::string> keys = {"Name",  "Artist", "Album Artist", "Album",
                                         "Genre", "Year",   "Explicit",     "Clean"};
  Sheet sheet = {.format = "iTunes XML", .starts_with_header = true};
  std::vector<std::string> cells = keys;
  int number = 0;
  const auto end_row = [&](const char* fault) {
    for (size_t column = 0; column < cells.size(); ++column) {
      sheet.table.AddCell(column, std::exchange(cells[column], {}));
    }
    sheet.table.EndRow(number++, fault);
  };
  end_row(nullptr);

  // A track is a dictionary in the dictionary that the outermost one has under "Tracks".
  int depth = 0;
  bool in_tracks = false;
  std::string key;
  const char* fault = nullptr;
  const auto on_start = [&](const XmlTag& tag) { depth += tag.name == "dict" ? 1 : 0; };
  const auto on_end = [&](absl::string_view tag, absl::string_view value) {
    if (tag == "key") {
      key = std::string{value};
      if (depth == 1) in_tracks = key == "Tracks";
    } else if (tag == "dict") {
      if (depth-- == 3 && in_tracks) end_row(std::exchange(fault, nullptr));
    } else if (depth == 3 && in_tracks) {
      const size_t column = std::find(keys.begin(), keys.end(), key) - keys.begin();
      if (column < keys.size()) cells[column] = std::string{tag == "true" ? tag : value};
      if (tag == "true" && (key == "Podcast" || key == "Movie" || key == "TV Show")) {
        fault = "It is a podcast or a film, not a song.";
      }
    }
  };
  RETURN_IF_ERROR(ReadXml(text, on_start, on_end));
  RETURN_IF_ERROR(sheet.table.status());
  return sheet;
}

}  // namespace yearworm::deck
