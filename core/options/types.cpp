#include "core/options/types.hpp"

#include "core/base/unicode.hpp"
#include "core/convert/temporal.hpp"
#include "core/data/foreign_type.hpp"

namespace rowturn {
namespace {

struct SpeltType {
  std::string name;
  TypeSpec spec;

  void declare(Options& options) {
    options.optional("type", name,
                     "string, string(n), bool, int32, int64, float64, decimal(p,s), date, timestamp or infer.");
    options.optional("format", spec.format, "How a date or timestamp is written, in strptime's codes.");
    declare_marks(options, spec.marks);
    options.optional("null", spec.nulls, "More texts that mean null.");
    options.shorthand("type");
  }
};

}  // namespace

void declare_marks(Options& options, NumberFormat& marks) {
  options.optional("decimal", marks.decimal, "The decimal mark of numbers: a point or a comma.");
  options.optional("thousands", marks.thousands, "The mark that groups thousands.");
}

void check_marks(const NumberFormat& marks) {
  if (marks.decimal != 0 && marks.decimal != '.' && marks.decimal != ',')
    refuse(R"({} must be "." or ",")", Setting{"decimal"});
  if (marks.thousands == std::string(1, marks.decimal))
    refuse("{} and {} must differ", Setting{"decimal"}, Setting{"thousands"});
  if (count_characters(marks.thousands) > 1 || marks.thousands.find_first_of("0123456789eE+-") != std::string::npos) {
    refuse(R"({} must be one mark, such as "," or " ")", Setting{"thousands"});
  }
}

void read_option(const Json& json, TypeSpec& spec, OptionContext& reading) {
  SpeltType spelt;
  read_option(json, spelt, reading);
  spec = std::move(spelt.spec);
  spec.infer = spelt.name == "infer";
  reading.infers = reading.infers || spec.infer;
  if (!spec.infer && (!spelt.name.empty() || !json.is_object())) spec.type = Type::parse(spelt.name);
  check_marks(spec.marks);
  check_moment_format(spec.format);
  if (!spec.format.empty() && !spec.infer && !spec.type.is_moment() && spec.type.kind != Kind::string) {
    refuse("{} is for dates and timestamps; for numbers, set {} and {}", Setting{"format"}, Setting{"decimal"},
           Setting{"thousands"});
  }
}

Json option_schema(Of<TypeSpec>) { return option_schema(Of<SpeltType>()); }

void Types::Rule::declare(Options& options) {
  options.required("columns", columns, "The columns that get the type.");
  options.required("as", as, "Their type.");
}

void read_option(const Json& json, Types& types, OptionContext& reading) {
  if (json.is_array() || (json.is_object() && json.size() == 2 && json.contains("columns") && json.contains("as"))) {
    read_option(json, types.rules, reading);
    return;
  }
  if (!json.is_object()) {
    read_option(json, types.rules.emplace_back().as, reading);
    return;
  }
  Named<TypeSpec> named;
  read_option(json, named, reading);
  std::ranges::stable_partition(named, [](const auto& entry) { return entry.first != "*"; });
  for (auto& [name, spec] : named) {
    Types::Rule& rule = types.rules.emplace_back(std::nullopt, std::move(spec));
    if (name != "*") rule.columns.emplace().names = {{name}};
  }
}

Json option_schema(Of<Types>) {
  return {
      {"anyOf",
       {{{"type", "string"}}, option_schema(Of<Named<TypeSpec>>()), option_schema(Of<std::vector<Types::Rule>>())}}};
}

std::vector<std::optional<TypeSpec>> Types::of(const Schema& schema) const {
  std::vector<std::optional<TypeSpec>> specs(schema.size());
  Problems problems;
  for (const Rule& rule : rules) {
    problems.attempt("types", [&] {
      for (const Picked& picked : rule.columns ? rule.columns->pick(schema) : all_but(schema, {})) {
        std::optional<TypeSpec>& spec = specs[picked.column];
        if (!spec) spec = rule.as;
      }
    });
  }
  problems.raise();
  return specs;
}

Constant Constant::of(const Json& json) {
  if (!json.is_primitive()) refuse_value(json, "a text, a number, a bool or null");
  if (json.is_null()) return {make_nulls(Type::null(), 1), Type::null(), "null"};
  Type type{Kind::string};
  if (json.is_boolean()) type = {Kind::boolean};
  if (json.is_number()) type = {json.is_number_float() ? Kind::float64 : Kind::int64};
  if (json.is_number_unsigned() && json.get<uint64_t>() > INT64_MAX) type = Type::decimal(20, 0);
  return {widen(make_text(scalar_text(json)), {}, type), type, scalar_text(json)};
}

Column Constant::as(const TypeSpec& spec) const {
  if (has_no_values(column)) return make_nulls(spec.type, 1);
  if (spec.type.is_null()) refuse("only null fits a column of nulls, not {}", quote(text));
  if (spec.type.kind == Kind::other && !spec.type.is_clocked()) {
    const Type through = spec.type.native() == spec.type ? Type() : spec.type.native();
    return spec.type.foreign->cast(as({through}), through);
  }
  Faults faults;
  std::string spelt = text;
  if (type.is_number() && spec.type.marks) std::ranges::replace(spelt, '.', spec.type.marks->point());
  Column converted =
      spec.type.is_text() ? convert(make_text(spelt), {}, spec, faults, {}) : convert(column, type, spec, faults, {});
  if (!faults.empty()) refuse("{}", std::move(faults).decisive().front().message);
  return converted;
}

}  // namespace rowturn
