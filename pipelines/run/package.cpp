#include <rowturn/package.hpp>

#include "core/io/file.hpp"
#include "pipelines/load/json_text.hpp"
#include "pipelines/run/session.hpp"

namespace rowturn {
namespace {

constexpr size_t kLargestPackage = size_t{64} << 20U;

std::string read_text(const std::filesystem::path& path) try {
  const File file = File::open_to_read(path);
  std::string text;
  std::array<char, 1 << 16> block;
  while (const size_t size = file.read_some(block)) {
    text.append(block.data(), size);
    if (text.size() > kLargestPackage)
      refuse("it is larger than a package may be ({})", ByteSize{kLargestPackage}.text());
  }
  return text;
} catch (const RunError& error) {
  refuse("{}", error.what());
}

}  // namespace

Package Package::load(const std::filesystem::path& file, Registry registry) {
  const std::string text = read_text(file);
  Problems problems;
  Json json = for_option(file.string(), [&] { return parse_json(text, problems); });
  return Package(
      std::make_shared<Definition>(std::move(json), file.parent_path(), std::move(registry), std::move(problems)));
}

Package Package::from_json(Json package, std::filesystem::path folder, Registry registry) {
  return Package(std::make_shared<Definition>(std::move(package), std::move(folder), std::move(registry)));
}

std::vector<std::string> Package::validate(const RunOptions& options) const {
  Session session(*this, options);
  std::vector<std::string> unchecked;
  for (const BoundNode& node : session.bind(false).nodes()) {
    if (!node.op && !node.declared.internal) unchecked.push_back(node.declared.id);
  }
  return unchecked;
}

Summary Package::run(const RunOptions& options) const { return Session(*this, options).execute(); }

}  // namespace rowturn
