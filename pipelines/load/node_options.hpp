#pragma once

#include "core/operator/component.hpp"

namespace rowturn {

/// One disposition, or an object from code to disposition, with `default`.
struct OnError {
  std::optional<Disposition> otherwise;
  std::array<std::optional<Disposition>, kCodes> by_code;

  void declare(Options& options);
};

/// A count, or a share such as "5%".
struct MaxErrors {
  std::optional<size_t> rows;
  std::optional<double> percent;
};
void read_option(const Json& json, MaxErrors& limit, OptionContext& reading);
Json option_schema(Of<MaxErrors>);

/// The options that every node takes.
struct NodeOptions {
  std::string id;
  std::string type;
  Verbatim description;
  std::vector<std::string> from;
  OnError on_error;
  MaxErrors max_errors;

  void declare(Options& options, Inputs inputs);
  /// Refuses `redirect` if nobody reads the error output. It is the default if the error rows are kept in the end.
  ErrorPolicy policy(bool errors_are_read, bool errors_are_kept) const;
};

/// The top level of a package.
struct PackageOptions {
  static constexpr size_t kVersion = 1;
  /// JSON that is read later, in its own surroundings.
  struct Later {
    const Json* json = nullptr;
  };

  size_t version = kVersion;
  Verbatim name;
  Verbatim description;
  Verbatim schema;
  Later parameters;
  Later nodes;

  void declare(Options& options);
};
void read_option(const Json& json, PackageOptions::Later& later, OptionContext& reading);
Json option_schema(Of<PackageOptions::Later>);

}  // namespace rowturn
