// Registers one test for each case in the TOML files beside this one, and runs it against the built runner.

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <set>
#include <utility>

#include "tests/cases/case_file.hpp"

namespace rowturn {
namespace {

using Words = std::vector<std::string>;

/// None of these may change a byte of the result.
const std::vector<Words> kSettings = {
    {"--threads", "2"},
    {"--threads", "1", "--batch-rows", "1"},
    {"--threads", "4", "--batch-rows", "3", "--memory", "1KB"},
};

/// The records of CSV text, with each field as it is written, quotes included.
std::vector<Words> records_of(const std::string& csv) {
  std::vector<Words> records;
  Words record(1);
  bool quoted = false;
  for (const char character : csv) {
    quoted ^= character == '"';
    if (!quoted && character == '\n') {
      records.push_back(std::exchange(record, Words(1)));
    } else if (!quoted && character == ',') {
      record.emplace_back();
    } else {
      record.back() += character;
    }
  }
  return records;
}

/// CSV text with only the named columns.
std::string projected(const std::string& csv, const Words& names) {
  const std::vector<Words> records = records_of(csv);
  std::string result;
  for (const Words& record : records) {
    for (const std::string& name : names) {
      const size_t column = std::ranges::find(records[0], name) - records[0].begin();
      result += column < record.size() ? record[column] : "(no such column)";
      result += &name == &names.back() ? '\n' : ',';
    }
  }
  return result;
}

/// The folders of a case at one setting, and the checks on a run in them.
class Trial {
 public:
  explicit Trial(Words setting) : setting_(std::move(setting)) {}

  void start(const CaseRun& run) {
    for (const auto& [path, bytes] : run.files) write_file(work_ / path, bytes);
    before_ = read_folder(work_.path());
    Invocation invocation = run.invocation;
    invocation.cwd = work_.path();
    invocation.env["TMPDIR"] = scratch_.path();
    if (run.repeats) invocation.args.insert(invocation.args.end(), setting_.begin(), setting_.end());
    if (!run.counts.empty()) invocation.args.insert(invocation.args.end(), {"--summary", reports_ / "summary.json"});
    process_.emplace(invocation);
  }

  void check(const CaseRun& run, const Trial& first) {
    const ProcessResult result = process_->wait();
    after_ = read_folder(work_.path());
    SCOPED_TRACE("at " + testing::PrintToString(setting_) + " the runner said:\n" + result.err);
    ASSERT_EQ(result.exit_code, run.exit_code);
    EXPECT_EQ(result.out, run.standard_output);
    for (const std::string& words : run.says) EXPECT_NE(result.err.find(words), std::string::npos) << "lacks " << words;
    for (const std::string& words : run.never_says) EXPECT_EQ(result.err.find(words), std::string::npos) << words;
    if (!run.counts.empty()) check_counts(run);
    EXPECT_TRUE(std::filesystem::is_empty(scratch_.path())) << "scratch files outlive the run";
    if (run.exit_code != 0) {
      EXPECT_EQ(after_, before_) << "a failed run must leave every file as it was";
      return;
    }
    check_files(run);
    if (run.error_rows) check_error_rows(*run.error_rows, first);
    for (const ValueProbe& probe : run.probes) EXPECT_EQ(probed(probe), probe.expected) << probe.label;
  }

 private:
  void check_files(const CaseRun& run) const {
    for (const auto& [path, bytes] : run.writes) {
      ASSERT_TRUE(after_.contains(path)) << path << " was not written";
      if (bytes) {
        EXPECT_EQ(after_.at(path), *bytes) << "in " << path;
      }
    }
    const auto unmentioned = [&](FolderContents contents) {
      for (const auto& [path, bytes] : run.writes) contents.erase(path);
      if (run.error_rows) contents.erase(kErrorRowsFile);
      return contents;
    };
    EXPECT_EQ(unmentioned(after_), unmentioned(before_)) << "no other file may change or appear";
  }

  void check_error_rows(const std::string& expected, const Trial& first) const {
    const std::string& written = after_.at(kErrorRowsFile);
    EXPECT_EQ(projected(written, records_of(expected).at(0)), expected) << "the error rows are:\n" << written;
    EXPECT_EQ(written, first.after_.at(kErrorRowsFile)) << "the error rows depend on the setting";
  }

  void check_counts(const CaseRun& run) const {
    const auto summary = nlohmann::json::parse(read_file(reports_ / "summary.json"));
    EXPECT_EQ(summary.at("status"), run.exit_code == 0 ? "succeeded" : "failed");
    std::map<std::string, nlohmann::json> nodes;
    for (const nlohmann::json& node : summary.at("nodes")) nodes[node.at("id")] = node;
    for (const auto& [id, counts] : run.counts.items()) {
      for (const auto& [name, count] : counts.items()) {
        const std::string key = name == "lines_skipped" ? name : "rows_" + name;
        EXPECT_EQ(nodes[id][key].dump(), count.dump()) << key << " of " << id;
      }
    }
  }

  std::string probed(const ValueProbe& probe) const {
    const auto faults = records_of(projected(after_.at(probe.id + ".errors.csv"), {"error_code"}));
    if (faults.size() > 1) return "!" + faults[1][0];
    return records_of(projected(after_.at(probe.id + ".csv"), {"result"})).at(1)[0];
  }

  Words setting_;
  TempFolder work_, scratch_, reports_;
  FolderContents before_, after_;
  std::optional<Process> process_;
};

/// The settings run side by side. Only the first that goes wrong is reported.
void run_case(const DataCase& data_case) {
  const bool repeats = std::ranges::any_of(data_case.runs, &CaseRun::repeats);
  std::deque<Trial> trials(kSettings.begin(), repeats ? kSettings.end() : kSettings.begin() + 1);
  for (const CaseRun& run : data_case.runs) {
    for (Trial& trial : trials) trial.start(run);
    for (Trial& trial : trials) {
      trial.check(run, trials.front());
      if (testing::Test::HasFailure()) return;
    }
  }
}

class CaseTest : public testing::Test {
 public:
  explicit CaseTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

void register_case(const std::filesystem::path& file, const std::string& name, int line, std::function<void()> body) {
  const std::string suite = "cases/" + file.stem().string();
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, file.c_str(), line,
                        [body = std::move(body)] { return new CaseTest(body); });
}

/// A file that cannot be read becomes one failing test.
void register_case_file(const std::filesystem::path& file) {
  try {
    for (const DataCase& data_case : read_case_file(file)) {
      register_case(file, data_case.name, data_case.line, [data_case] { run_case(data_case); });
    }
  } catch (const std::exception& error) {
    register_case(file, "can_be_read", 1, [reason = std::string(error.what())] { FAIL() << reason; });
  }
}

[[maybe_unused]] const bool kCasesRegistered = [] {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(ROWTURN_SOURCE_DIR "/tests/cases")) {
    if (entry.path().extension() == ".toml") files.insert(entry.path());
  }
  std::ranges::for_each(files, register_case_file);
  return true;
}();

}  // namespace
}  // namespace rowturn
