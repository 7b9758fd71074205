// Reads its files twice: first for every key and its type, and then for the rows.

#include "components/components.hpp"
#include "components/formats/jsonl/json_line.hpp"
#include "components/shared/text/text_source.hpp"
#include "core/convert/json_kinds.hpp"
#include "core/convert/keys.hpp"
#include "core/options/types.hpp"

namespace rowturn {
namespace {

constexpr size_t kMostKeys = 20'000;

/// Keys in order of first appearance, with the kinds of their values.
struct JsonKeys {
  std::vector<std::string> names;
  std::vector<std::array<uint64_t, 2>> heads;
  std::vector<JsonKinds> kinds;
  std::map<std::string, size_t, std::less<>> positions;

  /// Most lines have their keys where the line before had them, so `guess` spares the search. `key` is padded.
  /// A new key gives `kMostKeys`.
  [[gnu::always_inline]] size_t find(std::string_view key, size_t guess) const {
    if (guess < heads.size()) {
      const auto head = head_of<2>(key);
      const uint64_t difference =
          (heads[guess][0] ^ head[0]) | (heads[guess][1] ^ head[1]) | (names[guess].size() ^ key.size());
      if (difference == 0 && (key.size() <= sizeof(head) || names[guess] == key)) return guess;
    }
    const auto found = positions.find(key);
    return found == positions.end() ? kMostKeys : found->second;
  }

  size_t add(std::string_view key, size_t guess) {
    const size_t known = find(key, guess);
    return known < kMostKeys ? known : add_new(key);
  }

  [[gnu::cold]] size_t add_new(std::string_view key) {
    if (names.size() == kMostKeys) fail("there are more than {} different keys", kMostKeys);
    heads.push_back(head_of<2>(key));
    kinds.emplace_back();
    return positions[names.emplace_back(key)] = kinds.size() - 1;
  }

  Schema schema() const {
    Schema columns;
    for (std::string name : names) {
      if (name.empty()) {
        const std::string usual = name = fmt::format("column_{}", columns.size() + 1);
        for (int number = 2; positions.contains(name); ++number) name = fmt::format("{}_{}", usual, number);
      }
      columns.add({name});
    }
    return columns;
  }
};

class JsonLinesSource : public TextSource {
 protected:
  /// Calls `take(row, position, member)` for each value that is not null, and reports the lines that are no rows.
  /// `place(key, guess)` gives the position of a key.
  template <class Place, class Take>
  static void read_values(std::vector<std::string_view>& lines, Faults& faults, Place place, Take take) {
    const Mask specials = Specials::in_each({lines.data(), 1, lines.size()}, '\\', '\\');
    JsonLine json;
    std::vector<size_t> positions;
    for (size_t row = 0; row < lines.size(); ++row) {
      if (faults.has(row)) continue;
      if (const std::string_view flaw = json.read(lines[row], specials[row] == 0); !flaw.empty()) {
        faults.add(row, Code::malformed_row, {}, [&] { return fmt::format("{} {}", quote(lines[row]), flaw); });
        continue;
      }
      const std::span<const JsonLine::Member> members = json.members();
      positions.resize(members.size());
      for (size_t i = 0; i < members.size(); ++i) {
        if (!json.same_keys()) positions[i] = place(members[i].key, i == 0 ? 0 : positions[i - 1] + 1);
        if (members[i].text.data() != nullptr) take(row, positions[i], members[i]);
      }
    }
  }

  JsonLinesSource(FileSet all, Context& of_node, bool builds) : TextSource(std::move(all), kUtf8, of_node, builds) {
    for (size_t file = 0; file < files.size(); ++file) add_body({.input = open(file, 0, Dialect().max_record)});
  }

 private:
  static inline const Encoding kUtf8;
};

class JsonlReader : public JsonLinesSource {
 public:
  JsonlReader(FileSet all, std::vector<JsonKeys> keys, const Types& types, Context& of_node)
      : JsonLinesSource(std::move(all), of_node, false), keys_(std::move(keys)) {
    const Schema& names = files.columns().schema();
    Schema output;
    for (const std::optional<TypeSpec>& declared : files.bind_types(types, names)) {
      JsonKinds kinds;
      for (size_t file = 0; file < keys_.size(); ++file) {
        if (const auto position = files.columns().position(file, output.size()))
          kinds.add(keys_[file].kinds[*position]);
      }
      TypeSpec& spec = specs_.emplace_back(declared.value_or(TypeSpec{kinds.type()}));
      if (spec.type.kind == Kind::undeclared && kinds.has_nested())
        spec = {.type = kinds.type(), .nulls = spec.nulls};  // nothing is left to infer
      output.add(spec.field(names[output.size()].name));
    }
    outputs = {files.with_path_columns(std::move(output))};
  }

 private:
  std::vector<std::string_view> decode(TextChunk& chunk, Work& work) const override {
    std::vector<std::string_view> lines = lines_of(chunk, work);
    const JsonKeys& keys = keys_[chunk.file];
    std::vector<TextBuilder> builders;
    while (builders.size() < keys.names.size()) builders.emplace_back(lines.size());
    const auto commas =
        files.columns().of_table(chunk.file, [&](size_t column) { return specs_[column].wants_comma(); });
    const auto place = [&](std::string_view key, size_t guess) {
      const size_t position = keys.find(key, guess);
      if (position == kMostKeys) fail("{} changed while it was being read", files[chunk.file].name);
      return position;
    };
    read_values(lines, work.faults, place, [&](size_t row, size_t position, const JsonLine::Member& member) {
      TextBuilder& builder = builders[position];
      builder.add_nulls_up_to(row);
      if (member.kind == Kind::float64 && commas[position]) return builder.add_with_comma(member.text);
      builder.add_padded(member.text);
    });
    std::vector<Column> texts;
    for (TextBuilder& builder : builders) {
      builder.add_nulls_up_to(lines.size());
      texts.push_back(std::move(builder).finish());
    }
    std::vector<Column> columns = files.columns().arrange(chunk.file, texts, lines.size());
    for (size_t i = 0; i < columns.size(); ++i)
      columns[i] = convert(columns[i], {}, specs_[i], work.faults, outputs[0][i].name);
    files.append_path_columns(chunk.file, work, columns);
    work.emit(std::move(columns));
    return lines;
  }

  std::vector<JsonKeys> keys_;  ///< of each file
  std::vector<TypeSpec> specs_;
};

class JsonlSurvey : public JsonLinesSource {
 public:
  JsonlSurvey(FileSet all, const Types& types, Context& of_node)
      : JsonLinesSource(std::move(all), of_node, true), types_(types) {}

  std::unique_ptr<Operator> conclude() override {
    std::vector<JsonKeys> keys(files.size());
    for (const auto& [place, found] : changes_) {
      for (size_t i = 0; i < found.names.size(); ++i)
        keys[place.first].kinds[keys[place.first].add(view(Bytes(std::span(found.names[i]))), i)].add(found.kinds[i]);
    }
    // A file without rows differs from no other.
    const auto model = std::ranges::find_if(keys, [](const JsonKeys& of_file) { return !of_file.names.empty(); });
    if (model == keys.end())
      fail(
          "{} has no line that is a JSON object with a key, so it has no columns; JSON Lines has one object on each "
          "line, and no list around them",
          files[0].name);
    for (size_t file = 0; file < keys.size(); ++file) {
      if (keys[file].names.empty()) keys[file] = *model;
      files.add_columns(file, keys[file].schema());
    }
    return std::make_unique<JsonlReader>(files, std::move(keys), types_, context);
  }

 private:
  std::vector<std::string_view> decode(TextChunk& chunk, Work& work) const override {
    JsonKeys found;
    std::vector<std::string_view> lines = lines_of(chunk, work);
    read_values(
        lines, work.faults, [&](std::string_view key, size_t guess) { return found.add(key, guess); },
        [&](size_t, size_t position, const JsonLine::Member& member) {
          found.kinds[position].add(member.kind, member.text);
        });
    work.faults = {};  // the second reading reports them
    remember({chunk.file, chunk.first}, std::move(found));
    return {};
  }

  /// Chunks end in any order. One with the same keys as the chunk above it is folded into that.
  void remember(std::pair<size_t, Origin> place, JsonKeys found) const {
    const std::scoped_lock lock(mutex_);
    auto above = changes_.lower_bound(place);
    if (above == changes_.begin() || (--above)->first.first != place.first || above->second.names != found.names) {
      changes_.emplace(place, std::move(found));
      return;
    }
    for (size_t i = 0; i < found.kinds.size(); ++i) above->second.kinds[i].add(found.kinds[i]);
  }

  const Types& types_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<size_t, Origin>, JsonKeys> changes_;
};

class JsonlSource : public Component {
 public:
  void declare(Options& options) override {
    files_.declare(options);
    options.optional("types", types_,
                     "Each column's type. Unset, that of its JSON values, or undeclared where that varies.");
  }

  std::unique_ptr<Operator> bind(Binding& binding) const override {
    FileSet files(files_, binding.context);
    files.make_seekable(false, binding.context);
    return std::make_unique<JsonlSurvey>(std::move(files), types_, binding.context);
  }

 private:
  FileOptions files_;
  Types types_;
};

}  // namespace

void add_jsonl_source(Registry& registry) {
  registry.add<JsonlSource>("jsonl_source", Inputs::none,
                            "Reads one JSON object on each line. The columns are every key in the file.");
}

}  // namespace rowturn
