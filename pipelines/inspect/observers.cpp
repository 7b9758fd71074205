#include "pipelines/inspect/observers.hpp"

#include "components/shared/expression/syntax.hpp"
#include "components/shared/expression/value.hpp"
#include "core/base/unicode.hpp"
#include "core/convert/format.hpp"
#include "pipelines/load/loader.hpp"
#include "pipelines/run/file_nodes.hpp"

namespace rowturn {
namespace {

using Look = std::function<void(const Batch&)>;

/// Passes its rows on, and shows them in order to what `prepare` gave for their columns.
class Observer : public Component {
 public:
  explicit Observer(std::function<Look(Binding&)> prepare) : prepare_(std::move(prepare)) {}

  void declare(Options& /*options*/) override {}

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    const auto look = std::make_shared<const Look>(prepare_ ? prepare_(binding) : nullptr);
    auto observing = row_wise(binding.input(), [look](Work& work) {
      work.outputs[0] = work.input;
      if (*look) work.checks.emplace_back([look, rows = work.input] { (*look)(rows); });
    });
    if (!*look) observing->reads.emplace();
    return observing;
  }

 private:
  std::function<Look(Binding&)> prepare_;
};

void renumber(Graph& graph, const std::function<size_t(size_t)>& place_of) {
  for (GraphNode& node : graph) {
    for (Port& port : node.inputs) port.node = place_of(port.node);
    if (node.reference) node.reference->node = place_of(node.reference->node);
  }
}

/// It stands right behind the node that it watches, so it sees even the rows at which a later node fails.
void observe(Graph& graph, Port port, const std::string& id, std::shared_ptr<const Component> component) {
  renumber(graph, [&](size_t node) { return node > port.node ? node + 1 : node; });
  graph.insert(graph.begin() + static_cast<ptrdiff_t>(port.node) + 1,
               {.id = id, .component = std::move(component), .inputs = {port}, .internal = true, .observes = true});
}

/// Leaves out the nodes that `last` does not depend on, and returns its new place.
size_t keep_ancestors(Graph& graph, size_t last) {
  std::vector<bool> needed(graph.size());
  needed[last] = true;
  for (size_t node = last + 1; node-- > 0;) {
    if (!needed[node]) continue;
    for (const Port& port : graph[node].ports_read()) needed[port.node] = true;
  }
  Graph kept;
  std::vector<size_t> places(graph.size());
  for (size_t node = 0; node < graph.size(); ++node) {
    places[node] = kept.size();
    if (needed[node]) kept.push_back(std::move(graph[node]));
  }
  renumber(graph = std::move(kept), [&](size_t node) { return places[node]; });
  return places[last];
}

}  // namespace

void add_tap(Session& session, const std::string& output, const std::string& file) {
  if (!session.sound()) return;
  const Port port = find_output(session.graph(), output);
  claim_file(session, file);

  Json node = node_for_file(file, "sink");
  std::shared_ptr<Component> sink = session.registry().find(node["type"]).make();
  node.erase("type");
  Options options;
  sink->declare(options);
  OptionContext reading{.writes_at_once = true};
  options.read(node, reading);
  observe(session.graph(), port, "tap on " + output, std::move(sink));
}

std::shared_ptr<const Following> add_follower(Session& session, const std::string& condition,
                                              const std::function<void(const std::string&)>& show) {
  const auto following = std::make_shared<Following>();
  const auto prepare = [=](const std::string& name, Binding& binding) -> Look {
    const Run& run = binding.context.run;
    std::optional<BoundValue> test;
    try {
      test = BoundValue::of_condition(condition, binding.input(), run);
      ++following->outputs_fitting;
    } catch (const PackageError& error) {
      // A fault in the types says more than a missing column.
      const auto is_missing = [](std::string_view said) { return said.starts_with("there is no column"); };
      if (following->refusal.empty() || (is_missing(following->refusal) && !is_missing(error.what())))
        following->refusal = error.what();
    }
    if (--following->outputs_left == 0 && following->outputs_fitting == 0)
      refuse("it fits no output: {}", following->refusal);
    if (!test) return nullptr;
    return [=, &run, schema = binding.input()](const Batch& batch) {
      Faults of_no_account;
      for (const Row row : rows_where(true_rows(test->evaluate(batch, of_no_account)))) {
        ++following->rows;
        show(run.secrets.hide(fmt::format("{} ({}): {}", name, run.origins.describe(batch.origins[row]),
                                          show_row(batch, schema, row, SIZE_MAX))));
      }
    };
  };
  Syntax::parse(condition);
  Graph& graph = session.graph();
  for (size_t node = session.sound() ? graph.size() : 0; node-- > 0;) {
    for (size_t output = graph[node].outputs.size(); output-- > 0;) {
      const std::string name = graph[node].output_name(output);
      if (graph[node].observes || find_output(graph, name) != Port{node, output}) continue;
      observe(graph, {node, output}, "--follow", std::make_shared<Observer>(std::bind_front(prepare, name)));
      ++following->outputs_left;
    }
  }
  return following;
}

Preview preview(Session& session, const std::string& output, size_t rows, bool to_the_end) {
  if (!session.sound()) session.bind(false);
  Graph& graph = session.graph();
  Port port = find_output(graph, output);
  port.node = keep_ancestors(graph, port.node);
  if (port.output == graph[port.node].error_output()) {
    graph[port.node].policy.by_code.fill(Disposition::redirect);
    graph[port.node].policy.max_percent.reset();
    graph[port.node].policy.max_rows = SIZE_MAX;
  }
  for (GraphNode& node : graph) {
    if (node.is_sink) node.component = std::make_shared<Observer>(nullptr);
  }

  Preview seen;
  observe(graph, port, "preview", std::make_shared<Observer>([&](Binding& binding) -> Look {
            seen.schema = binding.input();
            return [&](const Batch& batch) {
              seen.complete = to_the_end || batch.rows <= rows;
              if (rows > 0) rows -= seen.batches.emplace_back(batch.slice(0, std::min(rows, batch.rows))).rows;
              if (!seen.complete) throw RunError("enough rows", RunError::Cause::cancelled);
            };
          }));
  graph[port.node + 1].observes = false;
  try {
    session.execute();
  } catch (const RunError&) {
    if (seen.complete) throw;
  }
  return seen;
}

}  // namespace rowturn
