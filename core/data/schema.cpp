#include "core/data/schema.hpp"

#include <algorithm>

#include "core/base/errors.hpp"
#include "core/base/unicode.hpp"

namespace rowturn {

Schema::Schema(std::vector<Field> fields) {
  for (Field& field : fields) add(std::move(field));
}

void Schema::add(Field field) {
  exact_.emplace(field.name, fields_.size());
  loose_.emplace(fold_case(trim(field.name)), fields_.size());
  fields_.push_back(std::move(field));
}

std::vector<std::string_view> Schema::names() const {
  std::vector<std::string_view> all(size());
  std::ranges::transform(fields_, all.begin(), &Field::name);
  return all;
}

std::optional<size_t> Schema::find_exactly(std::string_view name) const {
  const auto found = exact_.find(std::string(name));
  return found == exact_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> Schema::find(std::string_view name) const {
  if (const auto exact = find_exactly(name)) return exact;
  const auto [first, last] = loose_.equal_range(fold_case(trim(name)));
  return std::distance(first, last) == 1 ? std::optional(first->second) : std::nullopt;
}

size_t Schema::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  if (loose_.contains(fold_case(trim(name)))) {
    refuse("{} matches several columns that differ only in case; spell one exactly", quote(name));
  }
  const Diagnostic reason = explain_missing ? explain_missing(name) : "";
  refuse("there is no column {}{}", quote(name), reason.text.empty() ? suggest(name, names()) : reason);
}

std::string Schema::free_name(const std::string& name) const {
  std::string free = name;
  for (int number = 2; exact_.contains(free); ++number) free = fmt::format("{}_{}", name, number);
  return free;
}

void Schema::check_names() const {
  for (size_t column = 0; column < size(); ++column) {
    const std::string& name = fields_[column].name;
    if (name.empty()) refuse("column {} would have an empty name", column + 1);
    if (find_exactly(name) != column) refuse("two columns would be called {}", quote(name));
  }
}

void require_declared(const Field& field, std::string_view action) {
  if (field.type.kind != Kind::undeclared) return;
  refuse(R"(cannot {} {}, whose type is undeclared; add {}, or another type)"
         R"( ("string" orders it as text; == compares it with a text in quotes))",
         action, quote(field.name), Setting{"types", fmt::format(R"({{{}: "int64"}})", quote(field.name)), true});
}

}  // namespace rowturn
