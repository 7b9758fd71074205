#include "pipelines/inspect/report.hpp"

#include "core/base/unicode.hpp"
#include "core/convert/table.hpp"

namespace rowturn {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --ink: #1c2430; --soft: #5b6676; --line: #d5dae2; --paper: #fff; --box: #f4f6f9;
        --good: #17753a; --bad: #c0272d; --slow: #b76100 }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ee; --soft: #9aa5b4; --line: #39424f; --paper: #14181e;
        --box: #1f252e; --good: #5cc983; --bad: #ff7b80; --slow: #f0a443 } }
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 1140px; margin: 24px auto; padding: 0 20px }
h1 { font-size: 22px; margin-bottom: 4px } h2 { font-size: 17px; margin: 26px 0 8px } h3 { font-size: 15px; margin: 16px 0 4px }
.succeeded { color: var(--good) } h1 .failed, td.faulty { color: var(--bad) } .soft { color: var(--soft) } .scroll { overflow-x: auto }
pre { white-space: pre-wrap; overflow-wrap: anywhere; border-left: 3px solid var(--bad); background: var(--box); padding: 10px 14px }
table { border-collapse: collapse; width: 100% } th { color: var(--soft); font-weight: 500 }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; overflow-wrap: anywhere }
#nodes :is(th, td):nth-child(n+3) { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.bar { height: 10px; margin-top: 6px; background: var(--soft) } .slowest .bar { background: var(--slow) } code { font-size: 13px }
svg text { font-size: 12px; fill: var(--soft) } svg .id { font-size: 14px; font-weight: 600; fill: var(--ink) }
.node rect { fill: var(--box); stroke: var(--line); stroke-width: 1.5 } .node.slowest rect { stroke: var(--slow) } .node.failed rect { stroke: var(--bad) }
.edge { color: var(--soft) } .edge.error { color: var(--bad) } .edge path { fill: none; stroke: currentColor; stroke-width: 1.4 }
.edge.error path { stroke-dasharray: 5 3 } .edge path.tip { fill: currentColor; stroke: none }
.edge text { text-anchor: end; fill: currentColor; paint-order: stroke; stroke: var(--paper); stroke-width: 4px }
</style>
)";

/// How long the node would take by itself: its ordered steps cannot be shared between threads.
double least_seconds(const NodeSummary& node, size_t threads) {
  return node.serial_seconds + (node.seconds - node.serial_seconds) / static_cast<double>(std::max<size_t>(threads, 1));
}

std::string seconds_text(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1000) : fmt::format("{:.2f} s", seconds);
}
std::string bytes_text(size_t bytes) {
  return bytes == 0 ? "" : fmt::format("{:.1f} MB", static_cast<double>(bytes) / (1 << 20));
}

std::string nodes_table(const Summary& summary, const NodeSummary& slowest, double all_seconds) {
  std::string html =
      R"(<table id="nodes"><tr><th>node<th>type<th>in<th>out<th>error<th>ignored<th>dropped<th>held<th>scratch<th>time<th>of that serial<th style="width:12%">)";
  for (const NodeSummary& node : summary.nodes) {
    html += fmt::format(
        R"(<tr{}><td>{}<td>{}<td>{}<td>{}<td{}>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td>{}<td><div class="bar" style="width:{:.0f}%"></div>)"
        "\n",
        &node == &slowest ? R"( class="slowest")" : "", html_escaped(node.id), html_escaped(node.type),
        with_commas(node.rows_in), with_commas(node.rows_out), node.rows_error > 0 ? R"( class="faulty")" : "",
        with_commas(node.rows_error), with_commas(node.rows_ignored), with_commas(node.rows_dropped),
        bytes_text(node.peak_bytes), bytes_text(node.scratch_bytes), seconds_text(node.seconds),
        seconds_text(node.serial_seconds), 100 * node.seconds / all_seconds);
  }
  return html + "</table>";
}

std::string warnings_section(const Summary& summary) {
  if (summary.warnings.empty()) return "";
  std::string html = R"(<h2>Warnings</h2><table id="warnings"><tr><th width="12%">node<th width="16%">code<th>message)";
  for (const Warning& warning : summary.warnings) {
    html += fmt::format("<tr><td>{}<td>{}<td>{}\n", html_escaped(warning.node), name_of(warning.code),
                        html_escaped(warning.message));
  }
  return html + "</table>";
}

std::string faults_section(const Summary& summary) {
  std::map<Code, std::pair<size_t, std::string>> by_code;
  for (const NodeSummary& node : summary.nodes) {
    for (const FaultSummary& fault : node.faults) {
      auto& [rows, samples] = by_code[fault.code];
      rows += fault.rows;
      for (const FaultSummary::Sample& sample : fault.samples) {
        samples += fmt::format("<tr><td>{}<td>{}<td>{}<td><code>{}</code>\n", html_escaped(node.id),
                               html_escaped(sample.column), html_escaped(sample.message), html_escaped(sample.row));
      }
    }
  }
  std::string html = by_code.empty() ? R"(<h2>Faults</h2><p class="soft">No row had a fault.</p>)" : "<h2>Faults</h2>";
  for (const auto& [code, found] : by_code) {
    html += fmt::format(
        R"(<h3>{}: {} {}</h3><table class="faults"><tr><th width="12%">node<th width="12%">column<th>message<th width="30%">row{}</table>)",
        name_of(code), with_commas(found.first), found.first == 1 ? "row" : "rows", found.second);
  }
  return html;
}

}  // namespace

std::string html_escaped(std::string_view text) {
  std::string safe;
  for (const char byte : escape_bad_bytes(text)) {
    safe += std::string_view(R"(<>&"')").find(byte) == std::string_view::npos
                ? std::string(1, byte)
                : fmt::format("&#{};", static_cast<int>(byte));
  }
  return safe;
}

std::string html_report(const Summary& summary) {
  const bool failed = summary.status == Summary::Status::failed;
  std::string html =
      fmt::format(R"({0}<title>{1} {2}</title><h1>{1} <span class="{2}">{2}</span></h1>)", kHead,
                  html_escaped(summary.name.empty() ? "The run" : summary.name), name_of(summary.status));
  const std::string error = failed ? fmt::format(R"(<pre id="error">{}</pre>)", html_escaped(summary.error)) : "";
  if (summary.nodes.empty()) return html + error;

  const NodeSummary& slowest = *std::ranges::max_element(
      summary.nodes, {}, [&](const NodeSummary& node) { return least_seconds(node, summary.threads); });
  double all_seconds = 1e-9;
  for (const NodeSummary& node : summary.nodes) all_seconds += node.seconds;
  html += fmt::format(
      R"(<p class="soft">{} on {} {}. The node that limits the run is <b id="slowest">{}</b>, with {:.0f}% of the work.</p>{})",
      seconds_text(summary.seconds), summary.threads, summary.threads == 1 ? "thread" : "threads",
      html_escaped(slowest.id), 100 * slowest.seconds / all_seconds, error);
  return html + fmt::format(R"(<div class="scroll">{}</div><h2>Nodes</h2><div class="scroll">{}</div>{})"
                            "\n",
                            graph_svg(summary, slowest.id), nodes_table(summary, slowest, all_seconds),
                            warnings_section(summary) + faults_section(summary));
}

}  // namespace rowturn
