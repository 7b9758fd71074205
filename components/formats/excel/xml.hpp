#pragma once

#include <functional>
#include <string>

#include "core/data/raw_vector.hpp"

namespace rowturn {

/// The attributes of an element that has just opened. Names here and below are without their namespace prefix.
struct Attributes {
  const char** pairs;

  /// Empty if it is missing.
  std::string_view operator[](std::string_view name) const;
};

struct XmlHandler {
  virtual ~XmlHandler() = default;
  virtual void open(std::string_view name, Attributes attributes) = 0;
  virtual void close(std::string_view /*name*/) {}
  virtual void text(std::string_view /*text*/) {}
};

/// Collects the text of a value or a string, which may come in runs, without its phonetic reading.
class TextCollector : public XmlHandler {
 public:
  void open(std::string_view name, Attributes /*attributes*/) override {
    if (name == "rPh") phonetic_ = true;
    collecting_ = (name == "t" || name == "v") && !phonetic_;
    has_value = has_value || collecting_;
  }
  void close(std::string_view name) override {
    if (name == "rPh") phonetic_ = false;
    collecting_ = false;
  }
  void text(std::string_view text) final {
    if (collecting_) value += text;
  }

 protected:
  std::string value;
  bool has_value = false;

 private:
  bool collecting_ = false;
  bool phonetic_ = false;
};

// Both throw for bad XML, and what the handler throws.
/// Parses a row of elements.
void parse_xml_fragment(std::string_view xml, XmlHandler& handler);
/// Parses a document, whose pieces `next` gives; an empty one ends it.
void parse_xml(const std::function<std::string_view()>& next, XmlHandler& handler);

}  // namespace rowturn
