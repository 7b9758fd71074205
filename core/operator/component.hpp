#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/operator/context.hpp"
#include "core/operator/operator.hpp"
#include "core/options/options.hpp"

namespace rowturn {

/// What a node is bound to. It also collects problems; the runtime raises those that are left after `bind`.
struct Binding : Problems {
  Binding(Context& of_node, std::vector<Schema> of_inputs, std::optional<Schema> of_reference = {})
      : context(of_node), inputs(std::move(of_inputs)), reference(std::move(of_reference)) {}

  Context& context;
  std::vector<Schema> inputs;
  std::optional<Schema> reference;  ///< if the node has a `Reference` option, and it is set

  const Schema& input() const { return inputs.front(); }
};

/// Which rows of its input a node must see together to give the right result.
enum class RowScope : uint8_t { each_row, each_set, whole_input };
std::span<const std::string_view> choices(RowScope);

/// A type of node, holding one node's options. It outlives the operators that it makes.
class Component {
 public:
  virtual ~Component() = default;

  /// Ties each option to a member.
  virtual void declare(Options& options) = 0;
  /// Refuses what is wrong whatever the input's columns are.
  virtual void check() const {}
  /// The outputs beside the regular and the error output.
  virtual std::vector<std::string> named_outputs() const { return {}; }
  /// For a host that divides the input among processes.
  virtual RowScope row_scope() const { return RowScope::whole_input; }
  /// Checks the options against the input's columns. A source may read a header, but nothing may be written.
  virtual std::unique_ptr<Operator> bind(Binding& binding) const = 0;
};

/// How many outputs a node's `from` names.
enum class Inputs : uint8_t { none, one, several };

/// The components that packages may name.
class Registry {
 public:
  struct Entry {
    Inputs inputs;
    std::string summary;
    std::function<std::unique_ptr<Component>()> make;
    bool is_sink = false;
  };

  /// Adds or replaces the component that packages call `type`. Each node gets a `T` made from `arguments`.
  template <class T, class... Arguments>
  void add(const std::string& type, Inputs inputs, std::string summary, const Arguments&... arguments) {
    entries_[type] = {inputs, std::move(summary), [=] { return std::make_unique<T>(arguments...); }};
  }
  /// The same for a component that takes its rows out of the flow. It is not run for a preview.
  template <class T, class... Arguments>
  void add_sink(const std::string& type, std::string summary, const Arguments&... arguments) {
    add<T>(type, Inputs::one, std::move(summary), arguments...);
    entries_[type].is_sink = true;
  }

  /// `all` gives these components and more, but slowly. It is called only when one of the others is needed.
  void fall_back_on(std::function<const Registry&()> all) { all_ = std::move(all); }

  const std::map<std::string, Entry>& entries() const { return all_ ? all_().entries() : entries_; }
  /// Refuses an unknown type, and offers the nearest.
  const Entry& find(const std::string& type) const;

 private:
  std::map<std::string, Entry> entries_;
  std::function<const Registry&()> all_;
};

}  // namespace rowturn
