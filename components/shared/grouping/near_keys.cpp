#include "components/shared/grouping/near_keys.hpp"

#include "core/convert/format.hpp"
#include "core/data/gather.hpp"

namespace rowturn {
namespace {

constexpr size_t kMostWatchedKeys = 10'000;

}  // namespace

std::shared_ptr<NearKeys> NearKeys::make(std::vector<Field> fields, Context& context) {
  if (std::ranges::none_of(fields, &Type::is_text, &Field::type)) return nullptr;
  return std::make_shared<NearKeys>(std::move(fields), context);
}

HashedKeys NearKeys::hashed(const Batch& rows, KeyFolding folding) const {
  std::vector<KeyPart> parts;
  for (const Field& field : fields_)
    parts.push_back({.column = rows.columns[parts.size()], .type = field.type, .folding = folding});
  return HashedKeys(identify_keys(parts, rows.rows));
}

std::string NearKeys::describe(const Batch& keys, Row row) const {
  const Origin origin = keys.origins[row];
  return fmt::format("{} ({})", show_row(keys, Schema(fields_), row, fields_.size()),
                     origin == 0 ? "listed" : context_.run.origins.describe(origin));
}

void NearKeys::watch(const Batch& rows, Work& work) {
  if (!watching_ || rows.rows == 0) return;
  Batch keys = rows.with({rows.columns.begin(), rows.columns.begin() + std::ssize(fields_)});
  Rows firsts;
  KeyIndex().insert(hashed(keys, {}), row_range(0, keys.rows), firsts);
  work.checks.emplace_back([this, distinct = keys.take(firsts)] { add(distinct); });
}

void NearKeys::add(const Batch& rows, bool listed) {
  if (!watching_) return;
  const size_t room = kMostWatchedKeys - exact_.size();
  Rows new_rows;
  exact_.insert(hashed(rows, {}), row_range(0, rows.rows), new_rows);
  if (new_rows.empty()) return;
  watching_ = new_rows.size() < room;
  new_rows.resize(std::min(new_rows.size(), room));
  const Batch& keys = kept_.emplace_back(rows.take(new_rows).compact());
  Rows firsts;
  const Rows ids =
      folded_.insert(hashed(keys, {.letter_case = true, .outer_spaces = true}), row_range(0, keys.rows), firsts);
  for (const Row row : firsts) spellings_.push_back({kept_.size() - 1, row});
  if (listed || firsts.size() == keys.rows) return;
  Row row = 0;
  while (std::cmp_less(row, firsts.size()) && firsts[row] == row) ++row;
  const FirstSpelling first = spellings_[ids[row]];
  watching_ = false;
  context_.warn(Warning::Code::near_keys,
                diagnose("the keys {} and {} differ only in case or outer spaces, and are kept apart; to join them, "
                         "set {}, or else set {}",
                         describe(kept_[first.batch], first.row), describe(keys, row),
                         Setting{"ignore_in_keys", R"(["case", "spaces"])"}, Setting{"ignore_in_keys", "[]"}));
}

}  // namespace rowturn
