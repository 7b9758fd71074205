#include "components/formats/excel/xml.hpp"

#include <expat.h>

#include "core/base/errors.hpp"

namespace rowturn {
namespace {

constexpr size_t kDeepest = 256;

std::string_view local_name(const char* name) {
  const char* start = name;
  for (; *name != '\0'; ++name) start = *name == ':' ? name + 1 : start;
  return {start, name};
}

/// Keeps exceptions out of expat's C frames.
struct Parsing {
  explicit Parsing(XmlHandler& of_elements);

  XmlHandler& handler;
  size_t depth = 0;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{XML_ParserCreate(nullptr), XML_ParserFree};
  std::exception_ptr error;

  template <class Step>
  static void attempt(void* data, Step step) {
    auto& self = *static_cast<Parsing*>(data);
    try {
      if (!self.error) step(self);
    } catch (...) {
      self.error = std::current_exception();
      XML_StopParser(self.parser.get(), XML_FALSE);
    }
  }

  void feed(std::string_view xml, bool last) const {
    if (XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), static_cast<int>(last)) == XML_STATUS_OK)
      return;
    if (error) std::rethrow_exception(error);
    fail("its XML is damaged: {}", XML_ErrorString(XML_GetErrorCode(parser.get())));
  }
};

Parsing::Parsing(XmlHandler& of_elements) : handler(of_elements) {
  XML_SetUserData(parser.get(), this);
  XML_SetElementHandler(
      parser.get(),
      [](void* data, const char* name, const char** pairs) {
        attempt(data, [&](Parsing& self) {
          if (++self.depth > kDeepest) fail("its XML is nested more than {} deep", kDeepest);
          self.handler.open(local_name(name), {pairs});
        });
      },
      [](void* data, const char* name) {
        attempt(data, [&](Parsing& self) {
          --self.depth;
          self.handler.close(local_name(name));
        });
      });
  XML_SetCharacterDataHandler(parser.get(), [](void* data, const char* text, int size) {
    attempt(data, [&](Parsing& self) { self.handler.text({text, static_cast<size_t>(size)}); });
  });
}

}  // namespace

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return {};
}

void parse_xml_fragment(std::string_view xml, XmlHandler& handler) {
  constexpr size_t kMostAtOnce = size_t{1} << 20U;  // expat copies what it is given
  Parsing parsing(handler);
  parsing.feed("<fragment>", false);
  for (size_t at = 0; at < xml.size(); at += kMostAtOnce) parsing.feed(xml.substr(at, kMostAtOnce), false);
  parsing.feed("</fragment>", true);
}

void parse_xml(const std::function<std::string_view()>& next, XmlHandler& handler) {
  Parsing parsing(handler);
  for (std::string_view piece = next(); !piece.empty(); piece = next()) parsing.feed(piece, false);
  parsing.feed("", true);
}

}  // namespace rowturn
