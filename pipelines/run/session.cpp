#include "pipelines/run/session.hpp"

#include <spdlog/sinks/sink.h>

#include "core/runtime/trace.hpp"
#include "pipelines/load/loader.hpp"

namespace rowturn {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kProgressEvery{100};
/// The chunks and buffers of more threads than these must have room within the memory limit.
constexpr size_t kThreadsAtAnyLimit = 8;
constexpr size_t kMemoryPerThread = size_t{8} << 20U;

/// Stands between a run and the host's sinks.
class HidingSink : public spdlog::sinks::sink {
 public:
  HidingSink(std::shared_ptr<spdlog::logger> host, const Secrets& secrets)
      : host_(std::move(host)), secrets_(secrets) {}

  void log(const spdlog::details::log_msg& message) override {
    const std::string text = secrets_.hide({message.payload.begin(), message.payload.end()});
    spdlog::details::log_msg hidden = message;
    hidden.payload = text;
    for (const auto& sink : host_->sinks()) {
      if (sink->should_log(message.level)) sink->log(hidden);
    }
  }
  void flush() override { host_->flush(); }
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

 private:
  std::shared_ptr<spdlog::logger> host_;
  const Secrets& secrets_;
};

std::vector<FaultSummary> faults_of(const Counts& counts, const Context& context) {
  const auto shown = [&](const Diagnostic& text) { return context.run.words(context.node, text); };
  std::vector<FaultSummary> faults;
  for (size_t code = 0; code < kCodes; ++code) {
    if (counts.by_code[code] == 0) continue;
    FaultSummary& fault = faults.emplace_back(static_cast<Code>(code), counts.by_code[code]);
    for (const FaultSample& told : counts.samples) {
      if (told.code == fault.code) fault.samples.push_back({shown(told.column), shown(told.message), shown(told.row)});
    }
  }
  return faults;
}

NodeSummary summary_of(const BoundNode& node, const Flow& flow, const Secrets& secrets) {
  const Counts counts = node.stats.counts();
  NodeSummary summary{secrets.hide(node.declared.id), node.declared.type,  counts.rows_in,     0,
                      counts.rows_out.back(),         counts.rows_ignored, counts.rows_dropped};
  const bool splits = node.declared.outputs.size() > 2;
  for (size_t output = 0; output < node.declared.error_output(); ++output) {
    (splits && !node.context.outputs_read[output] ? summary.rows_dropped : summary.rows_out) += counts.rows_out[output];
  }
  for (const Port port : node.declared.ports_read()) {
    const BoundNode& from = flow.nodes()[port.node];
    summary.from.push_back({secrets.hide(from.declared.id), from.declared.outputs[port.output],
                            from.stats.counts().rows_out[port.output]});
  }
  summary.faults = faults_of(counts, node.context);
  summary.lines_skipped = node.context.lines_skipped;
  summary.bytes_done = node.context.bytes_done;
  summary.bytes_total = node.context.bytes_total;
  return summary;
}

void add_costs(const BoundNode& node, NodeSummary& summary) {
  const double serial = static_cast<double>(node.stats.serial_nanos) / 1e9;
  summary.serial_seconds += serial;
  summary.seconds += serial + static_cast<double>(node.stats.parallel_nanos) / 1e9;
  summary.peak_bytes += node.context.memory.peak();
  summary.scratch_bytes += node.context.scratch_bytes;
}

}  // namespace

Session::Session(const Package& package, const RunOptions& options)
    : package_(package),
      options_(options),
      problems_(package.definition_->problems),
      host_stop_(options.stop, [this] { run_.stopping.request_stop(); }) {
  run_.memory_limit = options.memory > 0 ? options.memory : default_memory_limit();
  run_.threads = std::min(options.threads > 0 ? options.threads : default_threads(),
                          std::max(kThreadsAtAnyLimit, run_.memory_limit / kMemoryPerThread));
  if (options.batch_rows > 0) run_.batch_rows = std::min(options.batch_rows, Run::kMostBatchRows);
  std::error_code no_folder;  // a spill will say so
  run_.scratch = options.scratch.empty() ? std::filesystem::temp_directory_path(no_folder) : options.scratch;

  run_.strict = options.strict;
  run_.spell_setting = options.spell_setting;
  run_.log = std::make_shared<spdlog::logger>("", std::make_shared<HidingSink>(options.logger, run_.secrets));
  run_.log->set_level(options.logger ? options.logger->level() : spdlog::level::off);
  if (options.logger) run_.log->flush_on(options.logger->flush_level());

  const Package::Definition& definition = *package.definition_;
  problems_.attempt({}, [&] {
    graph_ = load_graph(definition.json, definition.folder, definition.registry, options, run_, problems_);
  });
  if (!options.budget) return;
  size_t free = options.budget->free_;
  while (!options.budget->free_.compare_exchange_weak(free, free - std::min(free, run_.threads - 1))) {
  }
  run_.threads = 1 + std::min(free, run_.threads - 1);
}

Session::~Session() {
  if (pool_) pool_->wait_for_tasks();
  if (options_.budget) options_.budget->free_ += run_.threads - 1;
}

const Registry& Session::registry() const { return package_.definition_->registry; }

void Session::guarded(const std::function<void()>& step) {
  try {
    step();
  } catch (const PackageError& error) {
    std::vector<Problem> problems = error.problems;
    for (Problem& problem : problems) {
      problem.message = run_.words(problem.node, {problem.message, std::exchange(problem.mentions, {})});
    }
    throw PackageError(std::move(problems));
  } catch (const RunError& error) {
    const bool named = !error.node.empty() && error.cause == RunError::Cause::failure;
    const std::string words = run_.words(error.node, error.diagnostic);
    const std::string lead = named ? run_.secrets.hide(fmt::format("node {}: ", quote(error.node))) : "";
    RunError told = error.reworded(lead + words + (error.hint.empty() ? "" : "\n") + error.hint);
    told.diagnostic = words;
    throw RunError(told);
  }
}

const Flow& Session::bind(bool read_standard_input) {
  Flow& flow = flow_.emplace(graph_, run_);
  guarded([&] {
    flow.bind(problems_, read_standard_input);
    problems_.raise();
  });
  return flow;
}

Summary Session::execute() {
  run_.executes = true;
  auto next_report = started_ + kProgressEvery;
  const auto report_progress = [&] {
    if (!options_.progress || Clock::now() < next_report) return;
    next_report = Clock::now() + kProgressEvery;
    options_.progress(summary(Summary::Status::running));
  };
  try {
    if (!options_.trace.empty()) guarded([&] { trace_.emplace(options_.trace, run_.secrets); });
    ThreadPool& pool = pool_.emplace(run_.threads, trace_ ? &*trace_ : nullptr);
    run_.workers = &pool;
    const Trace::Task whole(pool.trace, {}, "run", {});
    pool.execute([&] {
      bind(true);
      guarded([&] { flow_->execute(pool, report_progress); });
    });
    guarded([&] {
      if (trace_) trace_->flush();
      run_.commit.prepare();
      run_.check_stop();
      run_.commit.commit();
    });
  } catch (const std::exception& error) {
    Summary failed = summary(Summary::Status::failed);
    failed.error = error.what();
    if (const auto* of_run = dynamic_cast<const RunError*>(&error))
      failed.failed_node = run_.secrets.hide(of_run->node);
    if (options_.progress) options_.progress(failed);
    throw;
  }
  Summary done = summary(Summary::Status::succeeded);
  if (options_.progress) options_.progress(done);
  return done;
}

Summary Session::summary(Summary::Status status) const {
  Summary summary{status, std::chrono::duration<double>(Clock::now() - started_).count()};
  summary.threads = run_.threads;
  const Json& package = package_.definition_->json;
  if (package.contains("name")) summary.name = scalar_text(package["name"]);
  std::map<size_t, NodeSummary> in_package_order;
  for (const BoundNode& node : flow_->nodes()) {
    for (const Warning& warning : node.context.warnings()) {
      summary.warnings.push_back({run_.secrets.hide(warning.node), warning.code, warning.message});
    }
    if (!node.declared.internal) in_package_order[node.declared.position] = summary_of(node, *flow_, run_.secrets);
    // The node that infers types has the position of the one that it serves.
    const auto served = in_package_order.find(node.declared.position);
    if (served != in_package_order.end() && !node.declared.observes) add_costs(node, served->second);
  }
  for (auto& entry : in_package_order) summary.nodes.push_back(std::move(entry.second));
  return summary;
}

}  // namespace rowturn
