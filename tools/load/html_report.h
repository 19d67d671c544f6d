// A load run as one web page, which needs no script and no other file.
#ifndef YEARWORM_TOOLS_LOAD_HTML_REPORT_H_
#define YEARWORM_TOOLS_LOAD_HTML_REPORT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "tools/load/plan.h"

namespace yearworm::client {

// `summary` is plain text, and stands above the plots.
std::string HtmlReport(const LoadPlan& plan, const LoadResult& result, absl::string_view summary);

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_HTML_REPORT_H_
