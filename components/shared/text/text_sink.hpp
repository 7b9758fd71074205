#pragma once

#include "components/shared/files/sink_file.hpp"
#include "components/shared/text/encoding.hpp"
#include "core/convert/format.hpp"
#include "core/operator/component.hpp"

namespace rowturn {

/// Writes rows as lines of text, and passes them on. A subclass says how values are spelt, and what stands between
/// them.
class TextSink : public Stateful<Bytes> {
 protected:
  TextSink(const OutputPath& path, Encoding encoding, Binding& binding);

  /// Memory for spelt values that stays in place until the lines are put together.
  class Arena {
   public:
    /// Room for `bytes`, padded. Call `used_up_to` with the end of what was written.
    char* room(size_t bytes) {
      if (blocks_.empty() || next_ + bytes > blocks_.back().end()) add_block(bytes);
      return next_;
    }
    void used_up_to(char* end) { next_ = end; }
    void reset();

   private:
    void add_block(size_t bytes);

    std::vector<Bytes> blocks_;
    char* next_ = nullptr;
  };

  /// Changes the plain texts of some of a column's values to what the file holds; a piece that is `null` stays.
  virtual void escape(size_t column, Pieces pieces, Arena& arena) const = 0;
  /// False if `escape` would change no value of this type; for text, none that is made of `bytes`.
  virtual bool may_escape(size_t column, std::string_view bytes) const = 0;

  bool is_null(std::string_view piece) const { return piece.data() == null_.data(); }
  void set_null(std::string_view text) { null_.append(text); }

  std::string heading;              ///< stands before the first row
  std::vector<std::string> joints;  ///< what stands before each value, and after the last
  std::vector<TextStyle> styles;    ///< one for each column

 private:
  class Speller;

  void start() final;
  void process(Work& work, Bytes& lines) const final;
  void in_order(Work& work, Bytes& lines) final;
  Bytes lines_of(const Batch& batch) const;
  void reject_unencodable(Work& work) const;

  const OutputPath& path_;
  Encoding encoding_;
  Context& context_;
  Bytes null_;
  Bytes padded_joints_;
  std::vector<std::string_view> joint_views_;
  std::unique_ptr<SinkFile> file_;
};

}  // namespace rowturn
