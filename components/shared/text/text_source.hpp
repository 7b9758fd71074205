#pragma once

#include "components/shared/files/file_set.hpp"
#include "components/shared/text/scanner.hpp"
#include "components/shared/text/text_input.hpp"

namespace rowturn {

/// Whole records of one file, each with its line end.
struct TextChunk {
  size_t file = 0;
  Origin first = 0;
  Bytes bytes;
  size_t start = 0;
  size_t size = 0;
  Structure found;

  std::string_view text() const { return view(bytes).substr(start, size); }
};

/// Some bytes of a file, which become a chunk.
struct TextBlock : TextChunk {
  std::shared_ptr<const File> unread;  ///< set if the bytes are still to be read from it
  size_t offset = 0;
  bool starts_file = false;
  bool ends_file = false;
  size_t first_line_size = 0;  ///< 0 if there is no guess
  Structure guess;             ///< of what follows the first line
};

/// Cuts text files into chunks of whole records, for a subclass to decode.
///
/// Blocks are read, and scanned on the guess that their first line end lies outside quotes, in parallel. The ordered
/// step checks the guess on the one record that spans two blocks, and starts again only if it was wrong.
class TextSource : public StatefulSource<TextBlock> {
 protected:
  /// Where the rows of one file are.
  struct Body {
    Dialect dialect;
    size_t lines_above = 0;
    size_t footer = 0;
    std::unique_ptr<TextInput> input;  ///< has consumed all above the rows
  };

  /// One that `builds` gives no rows, and yields the source that does.
  TextSource(FileSet all, const Encoding& of_files, Context& of_node, bool builds = false);
  /// The subclass's constructor calls this for each file in turn.
  void add_body(Body body);
  /// Opens a file, and passes over its first lines.
  std::unique_ptr<TextInput> open(size_t file, size_t skip, size_t longest) const;
  const Dialect& dialect_of(size_t file) const { return bodies_[file].dialect; }

  /// The lines of a chunk without their ends, each a record. Blank ones are dropped, and bad bytes reported.
  std::vector<std::string_view> lines_of(const TextChunk& chunk, Work& work) const;

  /// Reports faults by record, and sets the rows and origins of `work.input`, whose column is filled in later.
  /// Returns where each of those records starts and ends, if there are faults.
  virtual std::vector<std::string_view> decode(TextChunk& chunk, Work& work) const = 0;
  /// Called after the `Work::checks` of a file's last chunk.
  virtual void end_file(size_t /*file*/) const {}

  FileSet files;
  const Encoding& encoding;
  Context& context;

 private:
  using Block = TextBlock;
  struct OpenBody : Body {
    size_t consumed = 0;
  };
  bool cut(Block& block, ChunkSize size) final;
  void process(Work& work, Block& block) const final;
  void in_order(Work& work, Block& block) final;
  void complete(Work& work, Block& block) const final;
  void resume(Work& work, Block& block) const final;

  std::unique_ptr<TextInput> reopen(size_t file) const;
  void open_next();
  void join(Block& block);
  void decode_chunk(TextChunk& chunk, Work& work) const;
  void note_end(const Block& block, Work& work) const;
  std::string_view above_footer(const Block& block, std::string_view text) const;

  std::vector<OpenBody> bodies_;
  // The state of `cut`.
  size_t next_file_ = 0;
  TaskQueue<std::unique_ptr<TextInput>> opening_;  ///< the files from `next_file_` on
  std::unique_ptr<TextInput> input_;
  size_t offset_ = 0;
  size_t end_ = 0;
  bool at_start_ = false;
  std::atomic<size_t> record_bytes_ = 64;
  // The state of `in_order`.
  Bytes carry_;
  size_t carry_skimmed_ = 0;
  Origin next_line_ = 0;
};

}  // namespace rowturn
