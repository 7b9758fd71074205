#include "components/shared/files/table_source.hpp"

namespace rowturn {

void TableSource::set_types(std::vector<std::optional<TypeSpec>> specs) {
  specs_ = std::move(specs);
  const Schema& own = files.columns().schema();
  records = files.with_file_column(own);
  Schema output;
  for (const Field& field : own) output.add(specs_[output.size()] ? specs_[output.size()]->field(field.name) : field);
  output.explain_missing = records.explain_missing;
  outputs = {files.with_path_columns(std::move(output))};
}

Usage TableSource::wanted_of(size_t file, size_t columns) const {
  Usage of_file = files.columns().of_table(file, [&](size_t column) { return wanted[column] || specs_[column]; });
  of_file.resize(columns);
  return of_file;
}

bool TableSource::cut(Piece& piece, ChunkSize size) {
  if (window_.empty()) take_window();
  if (window_.empty()) {
    for (size_t file = 0; file < files.size(); ++file) files[file].check_not_rewritten();
    return false;
  }
  const Piece& whole = window_.front();
  const size_t left = whole.batch.rows - next_row_;
  const size_t count = left < size.rows + size.rows / 2 ? left : size.rows;
  piece = {whole.batch.slice(next_row_, count), whole.file, next_row_ == 0 ? whole.dropped : 0};
  next_row_ = count == left ? 0 : next_row_ + count;
  if (count == left) window_.pop_front();
  return true;
}

void TableSource::plan_ahead() {
  while (std::ranges::fold_left(shares_, 0.0, std::plus()) < 1) {
    Window window = plan_window();
    shares_.push_back(window.share);
    coming_.add(*context.run.workers, std::move(window.decode));
  }
}

void TableSource::take_window() {
  if (traits.blocks) return window_.append_range(plan_window().decode());
  plan_ahead();
  std::ranges::move(coming_.take(), std::back_inserter(window_));
  shares_.pop_front();
  if (!window_.empty()) plan_ahead();
}

void TableSource::process(Work& work, Piece& piece) const {
  work.dropped = piece.dropped;
  work.input = piece.batch.with(files.columns().arrange(piece.file, piece.batch.columns, piece.batch.rows));
  std::vector<Column> columns = work.input.columns;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (const auto& spec = specs_[i])
      columns[i] = convert(columns[i], records[i].type, *spec, work.faults, records[i].name);
  }
  files.append_path_columns(piece.file, work, columns);
  files.append_file_column(piece.file, piece.batch.rows, work.input.columns);
  work.emit(std::move(columns));
}

}  // namespace rowturn
