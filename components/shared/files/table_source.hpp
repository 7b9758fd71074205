#pragma once

#include <deque>

#include "components/shared/files/file_set.hpp"
#include "core/convert/convert.hpp"
#include "core/operator/component.hpp"
#include "core/options/types.hpp"

namespace rowturn {

struct TablePiece {
  Batch batch;  ///< with the columns of its own file
  size_t file = 0;
  size_t dropped = 0;  ///< blank rows that were left out of it
};

/// A source whose rows arrive as whole columns. A subclass decodes a window of them at a time, in parallel if it can;
/// this cuts the window into chunks, lines up the columns of several files, and applies `types`.
class TableSource : public StatefulSource<TablePiece> {
 protected:
  using Piece = TablePiece;

  struct Window {
    /// Gives no rows at the end.
    std::move_only_function<std::vector<Piece>()> decode;
    /// Of what may be decoded ahead. After one that takes all, the next is planned only when it has been decoded.
    double share = 1;
  };

  /// Unless decoding `blocks`, each window is a task, which runs while those before it are on their way.
  TableSource(FileSet all, Context& of_node, bool blocks = false)
      : StatefulSource({.blocks = blocks}), files(std::move(all)), context(of_node) {}

  void process(Work& work, Piece& piece) const override;

  /// The subclass's constructor calls this when it has added the columns of every file.
  void set_types(std::vector<std::optional<TypeSpec>> specs);
  /// Which of a file's own columns must be read; the others may be pruned.
  Usage wanted_of(size_t file, size_t columns) const;

  virtual Window plan_window() = 0;

  FileSet files;
  Context& context;

 private:
  bool cut(Piece& piece, ChunkSize size) final;
  void take_window();
  void plan_ahead();

  std::vector<std::optional<TypeSpec>> specs_;
  std::deque<Piece> window_;
  TaskQueue<std::vector<Piece>> coming_;
  std::deque<double> shares_;  ///< of those
  size_t next_row_ = 0;
};

/// The component of a source that takes only files and `types`. `Reader` is made from those and the node's context.
template <class Reader>
class TableFiles : public Component {
 public:
  void declare(Options& options) override {
    files_.declare(options);
    options.optional("types", types_, "Column to the type that it is converted to.");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    return std::make_unique<Reader>(files_, types_, binding.context);
  }

 private:
  FileOptions files_;
  Types types_;
};

}  // namespace rowturn
