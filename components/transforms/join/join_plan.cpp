#include "components/transforms/join/join_plan.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "core/convert/convert.hpp"
#include "core/convert/format.hpp"

namespace rowturn {

std::span<const std::string_view> choices(JoinKind) {
  static constexpr auto kNames = std::to_array<std::string_view>({"inner", "left", "full", "semi", "anti"});
  return kNames;
}

void JoinPlan::mark_read(Side side, Usage& columns) const {
  for (const Key& key : keys) columns[side == Side::input ? key.input : key.reference] = true;
  if (side == Side::input) {
    for (const Range& range : ranges) columns[range.input] = true;
    return;
  }
  for (const Range& range : ranges) columns[range.from] = columns[range.to] = true;
  for (const Picked& picked : added) columns[picked.column] = true;
}

Column JoinPlan::keys_of(const Batch& rows, Side side) const {
  const Schema& schema = side == Side::input ? input : reference;
  std::vector<KeyPart> parts;
  for (const Key& key : keys) {
    const size_t column = side == Side::input ? key.input : key.reference;
    parts.push_back(
        {.column = widen(rows.columns[column], schema[column].type, key.type), .type = key.type, .folding = folding});
  }
  return identify_keys(parts, rows.rows);
}

std::string JoinPlan::describe(const Batch& rows, Side side, size_t row) const {
  const Schema& schema = side == Side::input ? input : reference;
  std::vector<std::string> parts;
  for (const Key& key : keys) {
    const size_t column = side == Side::input ? key.input : key.reference;
    parts.push_back(
        fmt::format("{} = {}", reference[key.reference].name, show(rows.columns[column], schema[column].type, row)));
  }
  for (const Range& range : side == Side::input ? std::span(ranges) : std::span<const Range>()) {
    parts.push_back(fmt::format("{} <= {} < {}", reference[range.from].name,
                                show(rows.columns[range.input], input[range.input].type, row),
                                reference[range.to].name));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string JoinPlan::describe_second_match(const Batch& rows, Side side, size_t row,
                                            const SourceNames& origins) const {
  return fmt::format(R"({}: the reference has a second row with {}; to use the first, set "duplicates": "first")",
                     origins.describe(rows.origins[row]), describe(rows, side, row));
}

void JoinPlan::report_miss(const Batch& rows, size_t row, Faults& faults) const {
  faults.add(row, Code::no_match, input[keys.empty() ? ranges[0].input : keys[0].input].name, [&] {
    const bool has_null = !nulls_match && std::ranges::any_of(keys, [&](const Key& key) {
      return valid_mask(rows.columns[key.input], row, 1)[0] == 0;
    });
    return diagnose("the reference has no row with {}{}", describe(rows, Side::input, row),
                    has_null ? diagnose("; a null key matches nothing, unless {} is set", Setting{"nulls_match"}) : "");
  });
}

Batch JoinPlan::joined(const Batch& input_rows, std::vector<Column> added_columns) const {
  Batch rows = input_rows.with({input_rows.columns.begin(), input_rows.columns.begin() + std::ssize(input)});
  for (const Key& key : kind == JoinKind::full ? std::span(keys) : std::span<const Key>()) {
    rows.columns[key.input] = widen(input_rows.columns[key.input], input[key.input].type, output[key.input].type);
  }
  std::ranges::move(added_columns, std::back_inserter(rows.columns));
  return rows;
}

Batch JoinPlan::without_reference(const Batch& input_rows) const {
  std::vector<Column> nulls;
  for (const Picked& picked : added) nulls.push_back(make_nulls(reference[picked.column].type, input_rows.rows));
  return joined(input_rows, std::move(nulls));
}

Batch JoinPlan::without_input(const Batch& reference_rows) const {
  Batch rows = reference_rows.with({});
  for (size_t column = 0; column < input.size(); ++column)
    rows.columns.push_back(make_nulls(output[column].type, rows.rows));
  for (const Key& key : keys | std::views::reverse) {
    rows.columns[key.input] =
        widen(reference_rows.columns[key.reference], reference[key.reference].type, output[key.input].type);
  }
  for (const Picked& picked : added) rows.columns.push_back(reference_rows.columns[picked.column]);
  return rows;
}

}  // namespace rowturn
