#include "components/shared/expression/functions.hpp"

namespace rowturn {
namespace {

Term replace_null(const Terms& arguments, const Run& /*run*/) {
  require_arguments(arguments, 2);
  const Type type = type_of_either(arguments[0], arguments[1]);
  const auto replaced = [value = arguments[0].as(type), other = arguments[1].as(type)](const Scope& scope) {
    Column values = value.run(scope);
    if (!has_nulls(values)) return values;
    Mask missing = valid_mask(values);
    const auto rows = static_cast<Row>(missing.size());
    Rows picks(rows);
    for (Row row = 0; row < rows; ++row) picks[row] = missing[row] != 0 ? row : rows + row;
    std::ranges::transform(missing, scope.active, missing.begin(), std::less());
    return take(concatenate(std::array{values, other.run(scope.within(missing))}), picks);
  };
  return {type, replaced, arguments[0].name};
}

Functions all_functions() {
  Functions all{
      {"ISNULL",
       [](const Terms& arguments, const Run&) {
         require_arguments(arguments, 1);
         return is_null(arguments[0]);
       }},
      {"REPLACENULL", replace_null},
  };
  for (Functions more : {text_functions(), number_functions(), date_functions()}) all.merge(more);
  return all;
}

}  // namespace

Term is_null(const Term& term) {
  return {{Kind::boolean}, [term](const Scope& scope) {
            Mask missing = valid_mask(term.run(scope));
            for (uint8_t& row : missing) row ^= 1U;
            return make_bools(missing);
          }};
}

Term apply_function(const std::string& name, const Terms& arguments, const Run& run) {
  static const Functions kFunctions = all_functions();
  if (const auto found = kFunctions.find(name); found != kFunctions.end()) return found->second(arguments, run);
  std::vector<std::string_view> names;
  for (const auto& entry : kFunctions) names.push_back(entry.first);
  refuse("there is no function {}{}", quote(name), suggest(name, names));
}

}  // namespace rowturn
