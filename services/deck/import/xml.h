// Reads XML as a stream of elements, so that memory does not grow with their number.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_XML_H_
#define YEARWORM_SERVICES_DECK_IMPORT_XML_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace yearworm::deck {

// A start tag, valid during the call that it is passed to. Names have no namespace prefix.
struct XmlTag {
  absl::string_view name;
  // Names and values in turn, up to a null.
  const char** attributes;

  // Empty if the tag has no such attribute.
  absl::string_view Attribute(absl::string_view wanted) const;
};

// `on_end` gets an element's name and the text since the tag before. Refuses XML that is malformed,
// nests too deeply or declares entities. Thread-safe.
absl::Status ReadXml(absl::string_view xml, absl::FunctionRef<void(const XmlTag&)> on_start,
                     absl::FunctionRef<void(absl::string_view, absl::string_view)> on_end);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_XML_H_
