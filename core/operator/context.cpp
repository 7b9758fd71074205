#include "core/operator/context.hpp"

#include <algorithm>

namespace rowturn {

void Secrets::add(std::string secret, std::string shown_as) {
  if (secret.empty()) return;
  // Hiding every "1" would garble line numbers, so a very short one is hidden only where it is quoted as a value.
  constexpr size_t kShortest = 4;
  if (secret.size() < kShortest) {
    secrets_.emplace_back(quote(secret), quote(shown_as));
  } else {
    const std::string quoted = quote(secret);  // escaped or cut, as a message would show it
    secrets_.emplace_back(quoted.substr(1, quoted.size() - 2), shown_as);
    secrets_.emplace_back(std::move(secret), std::move(shown_as));
  }
  std::ranges::stable_sort(secrets_, std::greater(), [](const auto& entry) { return entry.first.size(); });
}

void Secrets::reveal(std::string_view shown_as) {
  std::erase_if(secrets_,
                [&](const auto& entry) { return entry.second == shown_as || entry.second == quote(shown_as); });
}

std::string Secrets::hide(std::string text) const {
  if (empty()) return text;
  std::string hidden;
  for (std::string_view rest = text; !rest.empty();) {
    const auto found = std::ranges::find_if(secrets_, [&](const auto& entry) { return rest.starts_with(entry.first); });
    hidden += found == secrets_.end() ? rest.substr(0, 1) : found->second;
    rest.remove_prefix(found == secrets_.end() ? 1 : found->first.size());
  }
  return hidden;
}

Origin SourceNames::add(std::string name) {
  const std::scoped_lock lock(mutex_);
  names_.push_back(std::move(name));
  return static_cast<Origin>(names_.size()) << kLineBits;
}

std::string SourceNames::before_line(Origin origin) const {
  const std::scoped_lock lock(mutex_);
  const size_t number = origin >> kLineBits;
  return number == 0 ? "line " : names_.at(number - 1) + ", line ";
}

void Run::check_stop() const {
  if (stop.stop_requested()) throw RunError("the run was stopped", RunError::Cause::cancelled);
}

std::string Run::words(std::string_view node, const Diagnostic& message) const {
  return secrets.hide(spell_setting ? message.spelled(std::bind_front(spell_setting, node)) : message.text);
}

void Run::parallel_for(size_t count, const std::function<void(size_t)>& body) const {
  const auto unless_stopped = [&](size_t index) {
    check_stop();
    body(index);
  };
  if (workers != nullptr) return workers->parallel_for(count, unless_stopped);
  for (size_t index = 0; index < count; ++index) unless_stopped(index);
}

Context::Context(Run& of_run, std::string node_id, const ErrorPolicy& on_error)
    : run(of_run), node(std::move(node_id)), policy(on_error), log(run.log->clone(node)) {}

size_t Context::allowance() const {
  const size_t by_others = run.memory.used() - std::min(run.memory.used(), memory.used());
  return std::max(run.memory_limit - std::min(run.memory_limit, by_others), run.memory_limit / 4);
}

void Context::fail_for_memory(std::string_view what) const {
  fail("{} does not fit in the memory limit of {}, and cannot spill; raise --memory", what,
       ByteSize{run.memory_limit}.text());
}

void Context::note_guess(const Diagnostic& message) const { log->info("{}", run.words(node, message)); }

void Context::warn(Warning::Code code, const Diagnostic& message) {
  // A glob of a thousand like files needs no thousand warnings.
  constexpr int kMostAlike = 10;
  const std::scoped_lock lock(warnings_mutex_);
  if (std::ranges::count(warnings_, code, &Warning::code) == kMostAlike) return note_guess(message);
  warnings_.push_back({node, code, run.words(node, message)});
  if (run.strict) fail("the run is strict, and has a warning: {}", message);
  log->warn("{}", warnings_.back().message);
}

bool Context::has_warned(Warning::Code code) const {
  const std::scoped_lock lock(warnings_mutex_);
  return std::ranges::contains(warnings_, code, &Warning::code);
}

std::vector<Warning> Context::warnings() const {
  const std::scoped_lock lock(warnings_mutex_);
  return warnings_;
}

}  // namespace rowturn
