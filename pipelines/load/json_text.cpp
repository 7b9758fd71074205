#include "pipelines/load/json_text.hpp"

#include <unordered_set>

namespace rowturn {
namespace {

/// Looks for what the parser itself would let through.
class Inspector : public Json::json_sax_t {
 public:
  explicit Inspector(Problems& problems) : problems_(problems) {}

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool string(string_t& value) override {
    if (!open_.empty() && open_.back().key == "id") open_.back().id = value;
    return true;
  }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    if (!survives_as_json(text)) add(fmt::format("{} would lose digits as a JSON number; write it in quotes", text));
    return true;
  }

  bool start_object(size_t /*size*/) override { return open(); }
  bool start_array(size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    open_.back().key = name;
    if (!open_.back().keys.insert(name).second) add(fmt::format("the key {} is repeated", quote(name)));
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::detail::exception& error) override {
    // What the parser last read is left out, as it may be a connection string.
    const std::string_view said = error.what();
    const size_t start = said.find("] ") + 2;
    refuse("this is not JSON: {}", said.substr(start, said.find("; last read") - start));
  }

 private:
  struct Level {
    std::unordered_set<std::string> keys;
    std::string key;
    std::string id;
  };

  bool open() {
    if (open_.size() == kDeepestJson) refuse("the JSON is nested more than {} deep", kDeepestJson);
    open_.emplace_back();
    return true;
  }
  bool close() {
    open_.pop_back();
    return true;
  }
  void add(std::string message) {
    constexpr size_t kNodeLevel = 2;
    const bool in_node = open_.size() > kNodeLevel;
    problems_.absorb(PackageError({{.message = std::move(message)}}), in_node ? open_[kNodeLevel].id : "",
                     in_node ? open_[kNodeLevel].key : "");
  }

  Problems& problems_;
  std::vector<Level> open_;
};

}  // namespace

Json parse_json(std::string_view text, Problems& problems) {
  Inspector inspector(problems);
  Json::sax_parse(text, &inspector, nlohmann::json::input_format_t::json, true, true);
  return Json::parse(text, nullptr, true, true);
}

Json parse_json(std::string_view text) {
  Problems problems;
  Json json = parse_json(text, problems);
  problems.raise();
  return json;
}

}  // namespace rowturn
