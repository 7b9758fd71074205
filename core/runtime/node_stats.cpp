#include "core/runtime/node_stats.hpp"

#include "core/convert/format.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

constexpr size_t kShownColumns = 12;

Batch error_rows(const Batch& input, const std::vector<Fault>& faults, const Context& context) {
  Rows rows;
  TextBuilder codes;
  TextBuilder columns;
  TextBuilder messages;
  Origin file = -1;
  std::string lead;
  std::string message;
  for (const Fault& fault : faults) {
    if (context.policy[fault.code] != Disposition::redirect) continue;
    rows.push_back(fault.row);
    codes.add(name_of(fault.code));
    fault.column.empty() ? columns.add_null() : columns.add(fault.column);
    const Origin origin = input.origins[fault.row];
    if (origin - line_of(origin) != file) lead = context.run.origins.before_line(file = origin - line_of(origin));
    const fmt::format_int line(line_of(origin));
    messages.add(message.assign(lead).append(line.data(), line.size()).append(": ").append(fault.message.text));
  }
  if (rows.empty()) return {};
  Batch batch = input.take(rows);
  RawVector<int64_t> lines(rows.size());
  for (size_t row = 0; row < lines.size(); ++row) lines[row] = line_of(batch.origins[row]);
  batch.columns.insert(batch.columns.end(),
                       {std::move(codes).finish(), std::move(columns).finish(), std::move(messages).finish(),
                        repeat(make_text(context.node), rows.size()), make_column({Kind::int64}, std::move(lines))});
  return batch;
}

Diagnostic describe(const FaultSample& fault) {
  return diagnose("{}{}: {}", name_of(fault.code), fault.column.empty() ? "" : " in column " + quote(fault.column),
                  fault.message);
}

[[noreturn]] void fail_with_samples(const Counts& counts, const Diagnostic& reason) {
  Diagnostic message = diagnose("{}. The first:", reason);
  for (const FaultSample& fault : std::span(counts.samples).first(std::min(counts.samples.size(), Faults::kSamples))) {
    message = diagnose("{}\n  {}", message, describe(fault));
  }
  throw RunError(message);
}

}  // namespace

Schema error_schema(const Schema& records) {
  Schema schema(records.fields());
  for (const char* name : {"error_code", "error_column", "error_message", "error_node"}) {
    schema.add({schema.free_name(name), {Kind::string}});
  }
  schema.add({schema.free_name("error_line"), {Kind::int64}});
  return schema;
}

BatchStats BatchStats::of(Work& work, const Context& context) {
  BatchStats batch{.rows_in = work.input.rows, .dropped = work.dropped};
  batch.checks = std::move(work.checks);
  std::vector<MarkSighting> sightings = std::move(work.faults.sightings);
  const std::vector<Fault> faults = std::move(work.faults).decisive();
  Row failing_row = std::numeric_limits<Row>::max();
  ByCode sampled{};
  for (const Fault& fault : faults) {
    const Disposition disposition = context.policy[fault.code];
    const auto code = static_cast<size_t>(fault.code);
    const bool fails = disposition == Disposition::fail;
    if (!batch.fails && (fails || (!fault.message.text.empty() && sampled[code]++ < Faults::kSamples))) {
      const Origin origin = work.input.origins[fault.row];
      batch.samples.push_back({fault.code, fault.column,
                               diagnose("{}: {}", context.run.origins.describe(origin), fault.message), line_of(origin),
                               show_row(work.input, *context.error_columns, fault.row, kShownColumns)});
    }
    if (fails) failing_row = std::min(failing_row, fault.row);
    batch.fails = batch.fails || fails;
    batch.before_failure += batch.fails ? 0 : 1;
    batch.by_code[code] += fails ? 0 : 1;
    batch.ignored += disposition == Disposition::ignore ? 1 : 0;
  }
  std::ranges::stable_sort(sightings, {}, &MarkSighting::row);
  for (const MarkSighting& sighting : sightings) {
    const Origin origin = work.input.origins[sighting.row];
    if (sighting.row < failing_row)
      batch.sightings.push_back({sighting, context.run.origins.describe(origin), line_of(origin)});
  }
  work.outputs.push_back(error_rows(work.input, faults, context));
  for (const Batch& output : work.outputs) batch.rows_out.push_back(output.rows);
  return batch;
}

void NodeStats::compare_marks(const PlacedSighting& sighting) {
  using enum MarkSighting::Shows;
  first_sightings_.try_emplace({sighting.column, sighting.shows}, sighting);
  const auto doubtful = first_sightings_.find({sighting.column, either});
  const auto plain = first_sightings_.find({sighting.column, decimal_comma});
  if (doubtful == first_sightings_.end() || plain == first_sightings_.end()) return;
  RunError error(
      diagnose("the column {} is written in two ways: the point in {} ({}) could start decimals, but that would not "
               "fit {} ({}); "
               "set {} if points group thousands, or else set {}",
               quote(sighting.column), quote(doubtful->second.text), doubtful->second.place, quote(plain->second.text),
               plain->second.place, Setting{"thousands", R"(".")"}, Setting{"decimal", R"(".")"}));
  error.line = doubtful->second.line;
  throw RunError(error);
}

void NodeStats::add(const BatchStats& batch, const ErrorPolicy& policy) {
  for (const auto& check : batch.checks) check();
  for (const PlacedSighting& sighting : batch.sightings) compare_marks(sighting);
  const std::scoped_lock lock(mutex_);
  const bool past_limit = policy.max_rows && counts_.faulty() + batch.before_failure > *policy.max_rows;
  counts_.rows_in += batch.rows_in;
  counts_.rows_dropped += batch.dropped;
  counts_.rows_ignored += batch.ignored;
  std::ranges::transform(counts_.rows_out, batch.rows_out, counts_.rows_out.begin(), std::plus());
  std::ranges::transform(counts_.by_code, batch.by_code, counts_.by_code.begin(), std::plus());
  for (const FaultSample& fault : batch.samples) {
    if (std::cmp_less(std::ranges::count(counts_.samples, fault.code, &FaultSample::code), Faults::kSamples)) {
      counts_.samples.push_back(fault);
    }
  }
  if (past_limit)
    fail_with_samples(counts_, diagnose("more rows have faults than {} ({}) allows", Diagnostic::bare("max_errors"),
                                        *policy.max_rows));
  if (!batch.fails) return;

  const FaultSample& fault = batch.samples.back();
  counts_.by_code[static_cast<size_t>(fault.code)] += 1;
  RunError error(describe(fault));
  error.hint = fmt::format(R"(To go on, read this node's error output and set "on_error": {{"{0}": "redirect"}}, )"
                           R"(or set "on_error": {{"{0}": "ignore"}}.)",
                           name_of(fault.code));
  error.code = fault.code;
  error.line = fault.line;
  throw RunError(error);
}

void NodeStats::close(const ErrorPolicy& policy, bool is_source) const {
  const Counts all = counts();
  const auto read = static_cast<double>(is_source ? all.rows_in - all.rows_dropped : all.rows_in);
  if (policy.max_percent && static_cast<double>(all.faulty()) * 100 > *policy.max_percent * read) {
    fail_with_samples(all, diagnose("{} of {} rows have faults, more than {} ({}%) allows", all.faulty(), read,
                                    Diagnostic::bare("max_errors"), *policy.max_percent));
  }
  // Only a sink reports `rejected`. One that takes no row would replace its destination with nothing.
  const bool lost_rows = is_source ? all.faulty() > 0 : all.by_code[static_cast<size_t>(Code::rejected)] > 0;
  if (lost_rows && !policy.max_rows && !policy.max_percent && all.rows_out.front() == 0) {
    fail_with_samples(
        all, diagnose("every row was rejected; if that is expected, set {}", Setting{"max_errors", R"("100%")"}));
  }
}

Counts NodeStats::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

}  // namespace rowturn
