#include "services/deck/import/xml.h"

#include <expat.h>

#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/deck/import/limits.h"
#include "services/deck/import/refusals.h"

namespace yearworm::deck {
namespace {

// Expat copies what it is given, so it gets a little at a time.
constexpr size_t kChunkBytes = size_t{1} << 20;
// Expat holds a whole tag, and many times its size for the attributes.
constexpr XML_Index kMaxTagBytes = XML_Index{2} << 20;

absl::string_view LocalName(absl::string_view name) { return name.substr(name.rfind(':') + 1); }

struct XmlParse {
  XML_Parser parser;
  absl::FunctionRef<void(const XmlTag&)> on_start;
  absl::FunctionRef<void(absl::string_view, absl::string_view)> on_end;
  std::string text;
  size_t depth = 0;
  XML_Index last_event = 0;
  absl::Status status;

  static XmlParse& Advance(void* self) {
    XmlParse& parse = *static_cast<XmlParse*>(self);
    parse.last_event = XML_GetCurrentByteIndex(parse.parser);
    return parse;
  }

  void Stop(absl::Status refusal) {
    status = std::move(refusal);
    XML_StopParser(parser, XML_FALSE);
  }
};

void OnStart(void* self, const char* name, const char** attributes) {
  XmlParse& parse = XmlParse::Advance(self);
  if (++parse.depth > kMaxNestingDepth) {
    parse.Stop(FileTooLarge("nests deeper than", kMaxNestingDepth, "levels"));
  }
  parse.text.clear();
  parse.on_start({LocalName(name), attributes});
}

void OnEnd(void* self, const char* name) {
  XmlParse& parse = XmlParse::Advance(self);
  --parse.depth;
  parse.on_end(LocalName(name), parse.text);
  parse.text.clear();
}

void OnText(void* self, const char* text, int size) {
  XmlParse::Advance(self).text.append(text, size);
}

void OnDoctype(void* self, const char*, const char*, const char*, int has_declarations) {
  if (has_declarations != 0) {
    XmlParse::Advance(self).Stop(UnreadableFile("The file's XML declares entities of its own."));
  }
}

}  // namespace

absl::string_view XmlTag::Attribute(absl::string_view wanted) const {
  for (const char** attribute = attributes; *attribute != nullptr; attribute += 2) {
    if (LocalName(attribute[0]) == wanted) return attribute[1];
  }
  return {};
}

absl::Status ReadXml(absl::string_view xml, absl::FunctionRef<void(const XmlTag&)> on_start,
                     absl::FunctionRef<void(absl::string_view, absl::string_view)> on_end) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(
      XML_ParserCreate(nullptr), XML_ParserFree);
  XmlParse parse = {parser.get(), on_start, on_end};
  XML_SetUserData(parser.get(), &parse);
  XML_SetElementHandler(parser.get(), OnStart, OnEnd);
  XML_SetCharacterDataHandler(parser.get(), OnText);
  XML_SetStartDoctypeDeclHandler(parser.get(), OnDoctype);
  XML_Index given = 0;
  do {
    const absl::string_view chunk = xml.substr(0, kChunkBytes);
    xml.remove_prefix(chunk.size());
    if (XML_Parse(parser.get(), chunk.data(), chunk.size(), xml.empty()) != XML_STATUS_OK) {
      RETURN_IF_ERROR(parse.status);
      return UnreadableFile(absl::StrCat("The file's XML is damaged in line ",
                                         XML_GetCurrentLineNumber(parser.get()), ": ",
                                         XML_ErrorString(XML_GetErrorCode(parser.get())), "."));
    }
    given += chunk.size();
    if (given - parse.last_event > kMaxTagBytes) {
      return FileTooLarge("has a tag of more than", kMaxTagBytes >> 20, "MiB");
    }
  } while (!xml.empty());
  return absl::OkStatus();
}

}  // namespace yearworm::deck
