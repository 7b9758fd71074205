// rowturn._native, whose types are in _native.pyi. JSON crosses as text.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "core/base/unicode.hpp"
#include "pipelines/load/json_text.hpp"
#include "pipelines/load/parameters.hpp"
#include "tools/python/native/job.hpp"

namespace rowturn::python {
namespace {

using Names = std::vector<std::string>;
using Capsules = std::map<std::string, nb::capsule>;

RunOptions options_of(std::string_view parameters, const Capsules& inputs) {
  RunOptions options{.parameters = parse_json(parameters)};
  for (const auto& [id, capsule] : inputs) options.inputs[id] = import_stream(capsule);
  return options;
}

void start(Job* job, const Package& package, std::string_view parameters, const Capsules& inputs, const Names& outputs,
           const Names& discarded, bool streamed, int log_level, size_t threads, std::string_view memory,
           std::optional<std::filesystem::path> scratch, size_t batch_rows, bool strict) {
  RunOptions options = options_of(parameters, inputs);
  options.threads = threads;
  if (!memory.empty()) options.memory = for_option("memory", [&] { return ByteSize::parse(memory).bytes; });
  options.scratch = std::move(scratch).value_or("");
  options.batch_rows = batch_rows;
  options.strict = strict;
  new (job) Job(package, std::move(options), outputs, discarded, streamed, log_level);
}

RunOptions options_to_check(std::string_view parameters, const Capsules& inputs, const Names& outputs) {
  RunOptions options = options_of(parameters, inputs);
  for (const std::string& name : outputs) options.outputs[name] = {[](const auto&) {}};
  return options;
}

Names validate(const Package& package, std::string_view parameters, const Capsules& inputs, const Names& outputs) {
  const RunOptions options = options_to_check(parameters, inputs, outputs);
  const nb::gil_scoped_release released;
  return package.validate(options);
}

std::string planned_nodes(const Package& package, std::string_view parameters, const Capsules& inputs,
                          const Names& outputs) {
  const RunOptions options = options_to_check(parameters, inputs, outputs);
  const nb::gil_scoped_release released;
  const Plan plan = package.plan(options);
  const auto edge_of = [&](const Plan::Edge& edge) {
    return Json::array({plan.nodes[edge.node].position, edge.output});
  };
  Json nodes = Json::array();
  for (const Plan::Node& node : plan.nodes) {
    Json inputs_read = Json::array();
    std::ranges::transform(node.inputs, std::back_inserter(inputs_read), edge_of);
    nodes.push_back({{"position", node.position},
                     {"type", node.type},
                     {"inputs", inputs_read},
                     {"reference", node.reference ? Json::array({edge_of(*node.reference)}) : Json::array()},
                     {"is_sink", node.is_sink},
                     {"row_scope", name_of(node.row_scope)},
                     {"infers_types", node.infers_types}});
  }
  return nodes.dump();
}

void resolve_within(Json& json, const Parameters& parameters) {
  if (auto resolved = parameters.resolve(json, false)) {
    json = std::move(resolved->value);
  } else if (json.is_structured()) {
    for (const auto& entry : json.items()) {
      if (!json.is_object() || entry.key() != "expr") resolve_within(entry.value(), parameters);
    }
  }
}

/// An option's value with its parameters and property expressions worked out.
std::string resolve(std::string_view option, std::string_view declared, std::string_view given) {
  Run run;
  Problems problems;
  const Parameters parameters(parse_json(declared), {.parameters = parse_json(given)}, run, problems);
  problems.raise();
  Json json = parse_json(option);
  resolve_within(json, parameters);
  return json.dump();
}

template <class... Fields>
void set_error(const char* type, const std::exception& error, const Fields&... fields) {
  const nb::object made = nb::module_::import_("rowturn._errors").attr(type)(escape_bad_bytes(error.what()), fields...);
  PyErr_SetObject(made.type().ptr(), made.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const PackageError& error) {
    std::vector<std::tuple<std::string, std::string, std::string>> problems;
    problems.reserve(error.problems.size());
    for (const Problem& one : error.problems)
      problems.emplace_back(one.node, one.option, escape_bad_bytes(one.message));
    set_error("PackageError", error, problems);
  } catch (const RunError& error) {
    set_error("RunError", error, error.node, error.code ? name_of(*error.code) : "", error.line);
  }
}

void define(nb::module_& module) {
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);  // other libraries may hold our streams until the process ends
  module.attr("version") = ROWTURN_VERSION;
  module.def("resolve", resolve);
  module.def("plain_json", [](const nb::bytes& text) { return parse_json({text.c_str(), text.size()}).dump(); });

  nb::class_<Package>(module, "Package")
      .def("__init__",
           [](Package* package, std::string_view json, const std::filesystem::path& folder) {
             new (package) Package(Package::from_json(parse_json(json), folder));
           })
      .def("validate", validate)
      .def("planned_nodes", planned_nodes);

  nb::class_<Batches>(module, "Batches")
      .def("rows", &Batches::rows)
      .def("names", [](const Batches& batches) { return batches.schema->field_names(); })
      .def("head", &Batches::head)
      .def("export_schema", [](const Batches& batches) { return export_schema(*batches.schema); })
      .def("export_stream", [](const Batches& batches) { return export_stream(batches); })
      .def("export_calls",
           [](const Batches& batches, nb::callable more) { return export_stream(batches.schema, std::move(more)); });

  using nb::arg;
  nb::class_<Job>(module, "Job")
      .def("__init__", start, arg("package"), arg("parameters"), arg("inputs"), arg("outputs"), arg("discarded"),
           arg("streamed"), arg("log_level"), arg("threads"), arg("memory"), arg("scratch").none(), arg("batch_rows"),
           arg("strict"))
      .def("wait", &Job::wait)
      .def("ended", &Job::ended)
      .def("columns", &Job::columns)
      .def("take", &Job::take)
      .def("take_records", &Job::take_records)
      .def("take_summary", &Job::take_summary)
      .def("check", &Job::check)
      .def("close", &Job::close);
}

}  // namespace
}  // namespace rowturn::python

NB_MODULE(_native, module) { rowturn::python::define(module); }  // NOLINT(performance-unnecessary-value-param)
