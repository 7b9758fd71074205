// The aggregates that remember every value, or every distinct one.

#include "components/shared/grouping/fixed_state.hpp"
#include "core/convert/format.hpp"
#include "core/convert/keys.hpp"
#include "core/data/gather.hpp"
#include "core/data/key_index.hpp"

namespace rowturn {
namespace {

struct Collection {
  int64_t count;
  int64_t distinct;
  size_t last_piece;  ///< counting from 1
};

class Collector : public FixedState<Collection> {
 public:
  Collector(Aggregate aggregate, Type type) : aggregate_(aggregate), type_(std::move(type)) {}

  void add(const Column& column, std::span<const Row> rows, Cells cells) override {
    const Column values = take(column, rows);
    const Mask fresh = aggregate_ == Aggregate::group_concat ? Mask(rows.size(), 1) : first_sightings(values, cells);
    const Column text = joins() ? to_text(values, type_) : make_text("");
    const Texts texts(text);
    for_each_value(values, row_range(0, rows.size()), cells, [&](Collection& state, bool, Row row) {
      ++state.count;
      state.distinct += fresh[row];
      if (fresh[row] == 0 || !joins()) return;
      bytes_.append(texts[row]);
      pieces_.push_back({state.last_piece, bytes_.size()});
      state.last_piece = pieces_.size();
    });
  }

  Column finish(Cells cells) const override {
    if (aggregate_ == Aggregate::count_distinct) {
      return results({Kind::int64}, cells, {}, [](const Collection& state) { return state.distinct; });
    }
    if (aggregate_ == Aggregate::selectivity) {
      return results({Kind::float64}, cells, with_value(cells), [](const Collection& state) {
        return 100 * static_cast<double>(state.distinct) / static_cast<double>(std::max<int64_t>(state.count, 1));
      });
    }
    RawVector<int32_t> offsets(1, 0);
    Bytes joined;
    for (const size_t cell : cells) {
      join(states_[cell].last_piece, joined);
      offsets.push_back(static_cast<int32_t>(joined.size()));
    }
    return make_texts(std::move(offsets), std::move(joined), with_value(cells));
  }

  size_t bytes() const override { return FixedState::bytes() + seen_.bytes() + pieces_.bytes() + bytes_.bytes(); }

 private:
  /// The texts of a cell are a list that runs backwards.
  struct Piece {
    size_t previous;
    size_t end;
  };

  bool joins() const { return aggregate_ == Aggregate::group_concat || aggregate_ == Aggregate::concat_distinct; }

  Mask first_sightings(const Column& values, Cells cells) {
    const std::array<KeyPart, 2> parts{
        {{make_column({Kind::int64}, RawVector<size_t>(cells)), {Kind::int64}}, {values, type_}}};
    Rows new_rows;
    seen_.insert(HashedKeys(encode_keys(parts, cells.size())), row_range(0, cells.size()), new_rows);
    Mask fresh(cells.size(), 0);
    for (const Row row : new_rows) fresh[row] = 1;
    return fresh;
  }

  std::string_view text_of(size_t piece) const {
    const size_t start = piece == 1 ? 0 : pieces_[piece - 2].end;
    return view(bytes_).substr(start, pieces_[piece - 1].end - start);
  }

  void join(size_t last, Bytes& out) const {
    if (last == 0) return;
    size_t size = 0;
    for (size_t piece = last; piece != 0; piece = pieces_[piece - 1].previous) size += text_of(piece).size() + 1;
    out.resize(out.size() + size - 1);
    char* end = out.end();
    for (size_t piece = last; piece != 0; piece = pieces_[piece - 1].previous) {
      if (piece != last) *--end = ',';
      end = std::ranges::copy_backward(text_of(piece), end).out;
    }
  }

  Aggregate aggregate_;
  Type type_;
  KeyIndex seen_;
  RawVector<Piece> pieces_;
  Bytes bytes_;
};

}  // namespace

std::unique_ptr<Accumulator> make_collector(Aggregate aggregate, const AggregateTypes& types) {
  return std::make_unique<Collector>(aggregate, types.input);
}

}  // namespace rowturn
