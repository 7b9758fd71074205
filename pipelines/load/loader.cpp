#include "pipelines/load/loader.hpp"

#include <deque>

#include "components/transforms/infer/infer.hpp"
#include "core/io/output_file.hpp"
#include "pipelines/load/node_options.hpp"
#include "pipelines/load/ordering.hpp"
#include "pipelines/load/parameters.hpp"

namespace rowturn {
namespace {

class Loader {
 public:
  Loader(const std::filesystem::path& folder, const Registry& registry, const Parameters& parameters, Run& run,
         Problems& problems)
      : folder_(folder), registry_(registry), parameters_(parameters), run_(run), problems_(problems) {}

  Graph load(const Json& nodes, const RunOptions& options) {
    for (const Json& node : nodes) read_node(node, std::bind_front(&Parameters::resolve, &parameters_));
    connect_host(options);
    for (size_t index = 0; index < drafts_.size(); ++index) {
      if (drafts_[index].reading.infers) {
        graph_.push_back({.id = graph_[index].id,
                          .type = "infer",
                          .component = make_infer(),
                          .inputs = {{index, 0}},
                          .position = index,
                          .internal = true});
      }
    }
    for (size_t index = 0; index < drafts_.size(); ++index) link(index);
    for (size_t index = 0; index < drafts_.size(); ++index) settle_policy(index);
    claim_files(&OptionContext::files_read, false);
    claim_files(&OptionContext::files_written, true);
    reveal_paths();
    return in_running_order(std::move(graph_), problems_);
  }

 private:
  /// What is known of a node beside its place in the graph.
  struct Draft {
    NodeOptions common;
    OptionContext reading;
    bool outputs_known = false;
  };

  /// A node that fails a step is not bound.
  template <class Step>
  void attempt(size_t index, std::string_view option, Step step) {
    try {
      step();
    } catch (const PackageError& error) {
      problems_.absorb(error, graph_[index].id, option);
      graph_[index].component = nullptr;
    }
  }

  const Registry::Entry& find_type(const Json& node, OptionContext& reading) const {
    if (!node.is_object()) refuse_value(node, "an object");
    std::string type;
    if (node.contains("type")) read_value(node["type"], type, reading);
    return registry_.find(type);
  }

  void read_node(const Json& json, decltype(OptionContext::resolve) resolve) {
    const size_t index = graph_.size();
    GraphNode& node = graph_.emplace_back(fmt::format("#{}", index + 1));
    node.position = index;
    Draft& draft = drafts_.emplace_back();
    draft.reading = {folder_, std::move(resolve)};
    // Even a node that cannot be read keeps its place in the graph, so that its neighbours are not blamed.
    if (json.is_object()) {
      Problems told_below;
      if (json.contains("id")) told_below.attempt({}, [&] { read_value(json["id"], node.id, draft.reading); });
      if (json.contains("from"))
        told_below.attempt({}, [&] { read_value(json["from"], draft.common.from, draft.reading); });
    }
    const Registry::Entry* entry = nullptr;
    attempt(index, json.is_object() ? "type" : "", [&] { entry = &find_type(json, draft.reading); });
    if (entry != nullptr) attempt(index, {}, [&] { read_component(json, *entry, node, draft); });
    for (std::string& secret : draft.reading.secrets) run_.secrets.add(std::move(secret), "***");
    attempt(index, "id", [&] {
      if (node.id.empty()) refuse("it is empty");
      if (std::ranges::count(graph_, node.id, &GraphNode::id) > 1) refuse("an earlier node has the same");
    });
  }

  /// An output that the host takes gets a `host_sink`, unless it is one.
  void connect_host(const RunOptions& options) {
    const auto is_a = [&](const std::string& id, std::string_view type) {
      return std::ranges::any_of(
          graph_, [&](const GraphNode& node) { return node.id == id && (node.type == type || !node.component); });
    };
    run_.host_inputs = options.inputs;
    for (const auto& entry : options.inputs) {
      if (!is_a(entry.first, "host_source"))
        problems_.add("inputs", fmt::format("the package has no host_source {}", quote(entry.first)));
    }
    for (const auto& [name, output] : options.outputs) {
      const std::string id = is_a(name, "host_sink") ? name : "host of " + name;
      run_.host_outputs[id] = output;
      if (id == name) continue;
      read_node({{"id", id}, {"type", "host_sink"}, {"from", name}}, {});
      graph_.back().internal = true;
    }
  }

  static void read_component(const Json& json, const Registry::Entry& entry, GraphNode& node, Draft& draft) {
    std::shared_ptr<Component> component = entry.make();
    Options options;
    draft.common.declare(options, entry.inputs);
    component->declare(options);
    options.read(json, draft.reading);
    node.type = draft.common.type;
    node.is_sink = entry.is_sink;
    const std::vector<std::string> named = component->named_outputs();
    node.outputs.insert(node.outputs.begin() + 1, named.begin(), named.end());
    draft.outputs_known = true;
    if (entry.inputs == Inputs::one ? draft.common.from.size() != 1
                                    : entry.inputs == Inputs::several && draft.common.from.empty()) {
      refuse("from: it must name {} output", entry.inputs == Inputs::one ? "exactly one" : "at least one");
    }
    component->check();
    node.component = std::move(component);
  }

  void link(size_t index) {
    const auto connect = [&](const std::string& option, const std::string& name, auto use) {
      const auto unread = [&](const GraphNode& other) {
        return !drafts_[other.position].outputs_known && name.starts_with(other.id + ".");
      };
      if (!name.ends_with(".error") && std::ranges::any_of(graph_, unread)) {
        graph_[index].component = nullptr;
      } else {
        attempt(index, option, [&] { use(find_output(graph_, name)); });
      }
    };
    for (const std::string& name : drafts_[index].common.from)
      connect("from", name, [&](Port port) { graph_[index].inputs.push_back(port); });
    if (const auto& reference = drafts_[index].reading.reference) {
      connect(reference->option, reference->name, [&](Port port) { graph_[index].reference = port; });
    }
  }

  /// Whether the rows of an output reach a sink, the host or a reference. `seen` guards against a cycle.
  bool is_kept(Port port, std::vector<bool>& seen) const {
    for (size_t index = 0; index < graph_.size(); ++index) {
      const GraphNode& node = graph_[index];
      if (node.reference == port) return true;
      if (seen[index] || !std::ranges::contains(node.inputs, port)) continue;
      seen[index] = true;
      if (node.is_sink) return true;
      for (size_t output = 0; output < node.error_output(); ++output) {
        if (is_kept({index, output}, seen)) return true;
      }
    }
    return false;
  }

  void settle_policy(size_t index) {
    const Port errors{index, graph_[index].error_output()};
    const auto reads_them = [&](const GraphNode& node) {
      return node.reference == errors || std::ranges::count(node.inputs, errors) > 0;
    };
    try {
      std::vector<bool> seen(graph_.size());
      graph_[index].policy =
          drafts_[index].common.policy(std::ranges::any_of(graph_, reads_them), is_kept(errors, seen));
    } catch (const PackageError& error) {
      problems_.absorb(error, graph_[index].id, "on_error");
    }
  }

  /// An environment variable that names a file or its folder is no secret, and a message about that file must show it.
  void reveal_paths() {
    for (const auto& [shown_as, value] : parameters_.environment()) {
      const auto starts_with_it = [&](const OptionContext::Mention& file) {
        const auto lies_in = [&](const std::filesystem::path& start) {
          return file.name == start || file.name.starts_with((start / "").string());
        };
        return lies_in(value) || lies_in(folder_ / value);
      };
      const auto names_a_file = [&](const Draft& draft) {
        return std::ranges::any_of(draft.reading.files_read, starts_with_it) ||
               std::ranges::any_of(draft.reading.files_written, starts_with_it);
      };
      const bool is_plain = !value.contains("://") && value.find_first_of(";@") == std::string::npos;
      if (is_plain && std::ranges::any_of(drafts_, names_a_file)) run_.secrets.reveal(shown_as);
    }
  }

  /// Files may be read any number of times, but a standard stream only once.
  void claim_files(std::vector<OptionContext::Mention> OptionContext::* mentions, bool writing) {
    std::map<std::filesystem::path, size_t> owners;
    for (size_t index = 0; index < drafts_.size(); ++index) {
      for (const OptionContext::Mention& file : drafts_[index].reading.*mentions) {
        const bool standard = file.name == "-";
        if (!writing) graph_[index].files_read.push_back(file.name);
        if (!standard && (!writing || file.name == "/dev/null")) continue;
        if (!writing) graph_[index].reads_standard_input = true;
        const std::filesystem::path target = standard ? "-" : resolve_target(file.name);
        if (writing) run_.files_written.push_back(target);
        attempt(index, file.option, [&] {
          const auto [owner, first] = owners.emplace(target, index);
          const std::string what = !standard ? "writes " + file.name
                                   : writing ? "writes standard output"
                                             : "reads standard input";
          if (!first) refuse("node {} already {}", quote(graph_[owner->second].id), what);
        });
      }
    }
    for (const auto& [file, index] : owners) {
      const auto inner = owners.lower_bound(file / "");
      if (inner == owners.end() || !inner->first.native().starts_with((file / "").native())) continue;
      attempt(index, "path", [&] { refuse("node {} needs a folder of that name", quote(graph_[inner->second].id)); });
    }
  }

  const std::filesystem::path& folder_;
  const Registry& registry_;
  const Parameters& parameters_;
  Run& run_;
  Problems& problems_;
  Graph graph_;
  std::deque<Draft> drafts_;
};

}  // namespace

Port find_output(const Graph& graph, std::string_view name) {
  std::optional<Port> found;
  for (size_t node = 0; node < graph.size(); ++node) {
    for (size_t output = 0; name.starts_with(graph[node].id) && output < graph[node].outputs.size(); ++output) {
      // An internal node stands in for the regular output of the node that it follows.
      if (graph[node].output_name(output) == name && (graph[node].internal ? output == 0 : !found))
        found = {node, output};
    }
  }
  if (found) return *found;
  std::vector<std::string> names;
  for (const GraphNode& node : graph) {
    for (size_t output = 0; !node.internal && output < node.outputs.size(); ++output)
      names.push_back(node.output_name(output));
  }
  refuse("there is no output {}{}", quote(name),
         suggest(name, std::vector<std::string_view>(names.begin(), names.end())));
}

Graph load_graph(const Json& package, const std::filesystem::path& folder, const Registry& registry,
                 const RunOptions& options, Run& run, Problems& problems) {
  PackageOptions top;
  OptionContext reading;
  problems.attempt({}, [&] { read_option(package, top, reading); });
  if (top.version != PackageOptions::kVersion) {
    refuse("version: this rowturn reads version {} of the package format, not {}", PackageOptions::kVersion,
           top.version);
  }
  const Json* declared = top.parameters.json;
  if (declared != nullptr && !declared->is_object())
    problems.add("parameters", "must be an object from name to default");
  const Parameters parameters(declared != nullptr && declared->is_object() ? *declared : Json::object(), options, run,
                              problems);
  const Json* nodes = top.nodes.json;
  if (nodes == nullptr) return {};
  if (nodes->empty()) problems.add("nodes", "there are none");
  return Loader(folder, registry, parameters, run, problems)
      .load(nodes->is_array() ? *nodes : Json::array({*nodes}), options);
}

}  // namespace rowturn
