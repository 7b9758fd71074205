#include "tools/runner/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "core/convert/table.hpp"

namespace rowturn {
namespace {

constexpr double kQuietSeconds = 0.3;
constexpr size_t kBarWidth = 24;

std::string progress_line(const Summary& summary) {
  size_t rows = 0;
  double done = 0;
  double total = 0;
  for (const NodeSummary& node : summary.nodes) {
    rows += node.from.empty() ? node.rows_in : 0;
    done += static_cast<double>(node.bytes_done);
    total += static_cast<double>(node.bytes_total);
  }
  if (done == 0) return fmt::format("{} rows  {:.0f} s", with_commas(rows), summary.seconds);
  const double share = std::min(done / total, 1.0);
  const std::string left =
      share > 0.999 ? "finishing" : fmt::format("{:.0f} s left", std::ceil(summary.seconds * (1 - share) / share));
  return fmt::format("[{:<{}}] {:3.0f}%  {} rows  {:.0f} MB/s  {}",
                     std::string(static_cast<size_t>(share * kBarWidth), '='), kBarWidth, 100 * share,
                     with_commas(rows), done / 1e6 / summary.seconds, left);
}

}  // namespace

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(const Summary& summary) {
  const bool running = summary.status == Summary::Status::running;
  if (!enabled_ || (!drawn_ && (!running || summary.seconds < kQuietSeconds))) return;
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  // The cursor goes back to the start, so that whatever else is printed covers the bar.
  fmt::print(stderr, "\r{}\x1B[K\r", running ? progress_line(summary).substr(0, window.ws_col - size_t{1}) : "");
  drawn_ = true;
}

std::string counts_table(const Summary& summary) {
  Table table{{false, false, true, true, true, true, true, true},
              {{"node", "type", "in", "out", "error", "ignored", "dropped", "seconds"}}};
  for (const NodeSummary& node : summary.nodes) {
    table.rows.push_back({node.id, node.type, with_commas(node.rows_in), with_commas(node.rows_out),
                          with_commas(node.rows_error), with_commas(node.rows_ignored), with_commas(node.rows_dropped),
                          fmt::format("{:.2f}", node.seconds)});
  }
  return fmt::format("{}succeeded in {:.2f} s\n", table.text(), summary.seconds);
}

}  // namespace rowturn
