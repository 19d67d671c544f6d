#include "tools/load/html_report.h"

#include <cmath>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace yearworm::client {
namespace {

constexpr char kHead[] = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Yearworm load report</title>
<style>
body { font: 16px system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
pre { white-space: pre-wrap; background: #f3f3f6; padding: 1rem }
h2 { margin-bottom: 0 } h2 span { font-size: 1rem; margin-left: 1rem }
svg { font-size: 13px } line { stroke: #ddd } polyline { fill: none; stroke-width: 2 }
</style>
<h1>Yearworm load report</h1>
)";

// The size of a plot, without the labels around it.
constexpr double kWidth = 800;
constexpr double kHeight = 200;
constexpr int kGridSteps = 5;

struct Line {
  const char* name;
  const char* colour;
  // One for each interval. NaN where there is nothing to show.
  std::vector<double> values;
};

std::string Escaped(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

// The next number that the grid divides into round ones.
double TopOfScale(const std::vector<Line>& lines) {
  double most = 1;
  for (const Line& line : lines) {
    for (const double value : line.values) most = std::fmax(most, value);
  }
  const double step = std::pow(10, std::floor(std::log10(most))) / 2;
  return std::ceil(most / step) * step;
}

std::string Plot(absl::string_view title, double seconds, const std::vector<Line>& lines) {
  const double top = TopOfScale(lines);
  std::string legend, drawing;
  for (int step = 0; step <= kGridSteps; ++step) {
    const double share = 1.0 * step / kGridSteps;
    absl::StrAppendFormat(&drawing,
                          R"(<line x2="%g" y1="%g" y2="%g"/>)"
                          R"(<text x="-8" y="%g" dy="4" text-anchor="end">%g</text>)"
                          R"(<text x="%g" y="%g" dy="22" text-anchor="middle">%g s</text>)",
                          kWidth, kHeight * share, kHeight * share, kHeight * (1 - share),
                          top * share, kWidth * share, kHeight, seconds * share);
  }
  for (const Line& line : lines) {
    absl::StrAppendFormat(&legend, R"( <span style="color: %s">— %s</span>)", line.colour,
                          line.name);
    absl::StrAppendFormat(&drawing, R"(<polyline stroke="%s" points=")", line.colour);
    for (size_t i = 0; i < line.values.size(); ++i) {
      if (std::isnan(line.values[i])) continue;
      absl::StrAppendFormat(&drawing, "%.1f,%.1f ", kWidth * (i + 0.5) / line.values.size(),
                            kHeight * (1 - line.values[i] / top));
    }
    drawing += "\"/>\n";
  }
  return absl::StrFormat(
      "<h2>%s%s</h2>\n<svg role=\"img\" aria-label=\"%s\" viewBox=\"-64 -16 %g %g\">%s</svg>\n",
      title, legend, title, kWidth + 100, kHeight + 50, drawing);
}

}  // namespace

std::string HtmlReport(const LoadPlan& plan, const LoadResult& result, absl::string_view summary) {
  const double seconds = absl::ToDoubleSeconds(plan.duration);
  const double per_second = result.intervals.size() / seconds;
  Line done{"done", "#0b6bcb"}, refused{"refused", "#c62828"};
  Line median{"p50", "#0b6bcb"}, high{"p99", "#b35900"}, worst{"worst", "#777"};
  for (const LoadResult::Interval& interval : result.intervals) {
    done.values.push_back(interval.moves * per_second);
    refused.values.push_back(interval.refusals * per_second);
    const auto latency = [&](double fraction) {
      return interval.moves > 0 ? interval.latencies.Milliseconds(fraction) : NAN;
    };
    median.values.push_back(latency(0.5));
    high.values.push_back(latency(0.99));
    worst.values.push_back(latency(1));
  }
  const std::string run = absl::StrFormat(
      "%d matches of %d players on %s, over %s, routed %s, %s.", plan.matches, plan.players,
      absl::StrJoin(plan.addresses, ", "), plan.over_websocket() ? "WebSocket" : "gRPC",
      plan.routed ? "by match" : "at random",
      plan.rate ? absl::StrCat("offering ", *plan.rate, " moves a second") : "as fast as they can");
  return absl::StrCat(
      kHead, "<p>", Escaped(run), "</p>\n<pre>", Escaped(summary), "</pre>\n",
      Plot("Moves a second", seconds, {done, refused}),
      Plot("Latency in milliseconds", seconds, {median, high, worst}),
      "<p>A move is done when every player has its update. Half of the moves took no longer than "
      "p50, and 99 in 100 no longer than p99.</p>\n");
}

}  // namespace yearworm::client
