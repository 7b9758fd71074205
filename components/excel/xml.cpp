#include "components/excel/xml.hpp"

#include <expat.h>

#include "core/errors.hpp"

namespace rowturn {
namespace {

std::string_view local_name(const char* name) {
  const char* start = name;
  for (; *name != '\0'; ++name) start = *name == ':' ? name + 1 : start;
  return {start, name};
}

/// Keeps exceptions out of expat's C frames.
struct Parsing {
  XmlHandler& handler;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser{XML_ParserCreate(nullptr), XML_ParserFree};
  std::exception_ptr error;

  template <class Step>
  static void attempt(void* data, Step step) {
    auto& self = *static_cast<Parsing*>(data);
    try {
      if (!self.error) step(self.handler);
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

}  // namespace

std::string_view Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs; *pair != nullptr; pair += 2) {
    if (local_name(pair[0]) == name) return pair[1];
  }
  return {};
}

void parse_xml(std::string_view xml, bool fragment, XmlHandler& handler) {
  Parsing parsing{handler};
  XML_SetUserData(parsing.parser.get(), &parsing);
  XML_SetElementHandler(
      parsing.parser.get(),
      [](void* data, const char* name, const char** pairs) {
        Parsing::attempt(data, [&](XmlHandler& to) { to.open(local_name(name), {pairs}); });
      },
      [](void* data, const char* name) {
        Parsing::attempt(data, [&](XmlHandler& to) { to.close(local_name(name)); });
      });
  XML_SetCharacterDataHandler(parsing.parser.get(), [](void* data, const char* text, int size) {
    Parsing::attempt(data, [&](XmlHandler& to) { to.text({text, static_cast<size_t>(size)}); });
  });
  if (fragment) parsing.feed("<fragment>", false);
  parsing.feed(xml, false);
  parsing.feed(fragment ? "</fragment>" : "", true);
}

}  // namespace rowturn
