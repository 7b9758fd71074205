#include "core/base/diagnostic.hpp"

namespace rowturn {

Diagnostic::Diagnostic(Setting setting) : text('"' + setting.option + '"') {
  if (!setting.value.empty()) text += ": " + setting.value;
  if (setting.of_source) text += " to its source";
  mentions.push_back({0, text.size(), std::move(setting)});
}

std::string Diagnostic::spelled(const Speller& spell) const {
  std::string words;
  size_t done = 0;
  for (const Mention& mention : mentions) {
    const std::optional<std::string> other = spell(mention.setting);
    if (!other) continue;
    words.append(text, done, mention.start - done).append(*other);
    done = mention.start + mention.size;
  }
  return words.append(text, done);
}

void DiagnosticWriter::note(const Diagnostic& next) {
  for (const Mention& mention : next.mentions) mentions_.emplace_back(mention).start += text_.size();
}

}  // namespace rowturn
