#include "components/components.hpp"
#include "components/transforms/join/join_options.hpp"

namespace rowturn {
namespace {

class Join : public Component {
 public:
  void declare(Options& options) override {
    options_.declare(options);
    options.optional(
        "kind", kind_,
        "Which rows without a match are kept. semi keeps the input rows that have one, and anti the others.");
  }

  void check() const override {
    options_.check();
    if (kind_ != JoinKind::semi && kind_ != JoinKind::anti) return;
    if (options_.columns || !options_.prefix.empty())
      refuse("{}: the kind {} adds no columns", options_.columns ? "columns" : "prefix", name_of(kind_));
  }

  RowScope row_scope() const override { return kind_ == JoinKind::full ? RowScope::whole_input : RowScope::each_row; }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    JoinPlan plan = options_.bind(binding, kind_);
    return binding.empty() ? make_join(std::move(plan), binding.context) : nullptr;
  }

 private:
  JoinOptions options_;
  JoinKind kind_ = JoinKind::inner;
};

}  // namespace

void add_join(Registry& registry) {
  registry.add<Join>(
      "join", Inputs::one,
      "Gives a row for each reference row that matches, in the order of the input and then of the reference.");
}

}  // namespace rowturn
