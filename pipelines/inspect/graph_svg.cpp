#include <set>

#include "core/base/unicode.hpp"
#include "core/convert/table.hpp"
#include "pipelines/inspect/report.hpp"

namespace rowturn {
namespace {

constexpr int kBoxWidth = 150;
constexpr int kBoxHeight = 50;
constexpr int kColumnStep = 270;
constexpr int kRowStep = 78;
constexpr int kMargin = 8;
constexpr size_t kLongestLabel = 18;

struct Spot {
  int column = 0;
  int row = 0;

  int x() const { return kMargin + column * kColumnStep; }
  int y() const { return kMargin + row * kRowStep; }
};

/// Each node stands one column after the last that it reads. An edge across columns takes a place of its own in each,
/// so that it passes behind no box.
class GraphLayout {
 public:
  explicit GraphLayout(const Summary& summary) {
    for (const NodeSummary& node : summary.nodes) nodes_.emplace(node.id, &node);
    for (const NodeSummary& node : summary.nodes) place(node.id);
  }

  std::map<std::string, Spot> boxes;
  std::map<const EdgeSummary*, std::vector<Spot>> routes;
  Spot corner;

 private:
  Spot take(int column, int row) {
    while (!taken_.emplace(column, row).second) ++row;
    corner = {std::max(corner.column, column), std::max(corner.row, row)};
    return {column, row};
  }

  Spot place(const std::string& id) {
    // Entered first, so that a cycle in a package that was refused ends here.
    if (const auto [known, added] = boxes.emplace(id, Spot()); !added || !nodes_.contains(id)) return known->second;
    const std::vector<EdgeSummary>& edges = nodes_[id]->from;
    int column = 0;
    for (const EdgeSummary& edge : edges) column = std::max(column, place(edge.node).column + 1);
    for (const EdgeSummary& edge : edges) {
      std::vector<Spot>& route = routes[&edge] = {boxes[edge.node]};
      while (route.back().column + 1 < column) route.push_back(take(route.back().column + 1, route.back().row));
    }
    return boxes[id] =
               take(column, edges.empty() ? 0 : routes[edges.data()].back().row + (edges[0].output == "error" ? 1 : 0));
  }

  std::map<std::string, const NodeSummary*> nodes_;
  std::set<std::pair<int, int>> taken_;
};

std::string label(std::string_view text) {
  const std::string_view shown = first_characters(text, kLongestLabel);
  return html_escaped(shown) + (shown.size() < text.size() ? "…" : "");
}

/// `arrival` is how far below its box's top the edge ends.
std::string edge_svg(const EdgeSummary& edge, const std::vector<Spot>& route, Spot to, int arrival) {
  constexpr int kBend = (kColumnStep - kBoxWidth) / 2;
  const bool is_error = edge.output == "error";
  std::string path = fmt::format("M{},{}", route[0].x() + kBoxWidth, route[0].y() + kBoxHeight / 2);
  for (size_t i = 0; i < route.size(); ++i) {
    const bool last = i + 1 == route.size();
    const Spot next = last ? to : route[i + 1];
    const int y = next.y() + (last ? arrival : kBoxHeight / 2);
    path += fmt::format(" C{0},{1} {0},{2} {3},{2}", next.x() - kBend - 30, route[i].y() + kBoxHeight / 2, y,
                        next.x() - (last ? 7 : 0));
    if (!last) path += fmt::format(" h{}", kBoxWidth);
  }
  return fmt::format(
      R"(<g class="edge{0}"><path d="{1}"/><path class="tip" d="M{2},{3} l-8,-4 v8 z"/><text x="{4}" y="{5}">{6}{7}</text></g>)"
      "\n",
      is_error ? " error" : "", path, to.x(), to.y() + arrival, to.x() - 10, to.y() + arrival - 5,
      edge.output.empty() ? "" : label(edge.output) + " ", with_commas(edge.rows));
}

}  // namespace

std::string graph_svg(const Summary& summary, const std::string& marked) {
  GraphLayout layout(summary);
  std::string edges;
  std::string boxes;
  for (const NodeSummary& node : summary.nodes) {
    const Spot spot = layout.boxes[node.id];
    for (size_t i = 0; i < node.from.size(); ++i) {
      edges += edge_svg(node.from[i], layout.routes[&node.from[i]], spot,
                        static_cast<int>(kBoxHeight * (2 * i + 1) / (2 * node.from.size())));
    }
    boxes += fmt::format(
        R"svg(<g class="node{}" transform="translate({},{})"><title>{}</title><rect width="{}" height="{}" rx="6"/>)svg"
        R"(<text class="id" x="10" y="21">{}</text><text x="10" y="39">{}</text></g>)"
        "\n",
        node.id == summary.failed_node ? " failed"
        : node.id == marked            ? " slowest"
                                       : "",
        spot.x(), spot.y(), html_escaped(node.id), kBoxWidth, kBoxHeight, label(node.id), label(node.type));
  }
  const int width = layout.corner.x() + kBoxWidth + kMargin;
  return fmt::format(
      R"(<svg role="img" aria-label="The flow" viewBox="0 0 {0} {1}" style="max-width:{0}px;min-width:{2}px">{3}{4}</svg>)",
      width, layout.corner.y() + kBoxHeight + kMargin, width / 2, edges, boxes);
}

}  // namespace rowturn
