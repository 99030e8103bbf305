#include "questions/junit.h"

#include <fmt/core.h>

#include "base/text.h"
#include "render/xml.h"

namespace irscope::questions {
namespace {

std::string xml_attribute(std::string_view text) {
  Output escaped;
  render::write_xml_text(printable(text), escaped);
  std::string quoted = "\"";
  for (char c : escaped.text()) quoted += c == '"' ? std::string("&quot;") : std::string(1, c);
  return quoted + "\"";
}

}  // namespace

void write_junit(std::string_view suite, const std::vector<JunitCase>& cases, Output& out) {
  using Result = JunitCase::Result;
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      << fmt::format("<testsuite name={} tests=\"{}\" failures=\"{}\" errors=\"{}\">\n", xml_attribute(suite),
                     cases.size(), std::ranges::count(cases, Result::Failure, &JunitCase::result),
                     std::ranges::count(cases, Result::Error, &JunitCase::result));
  for (const JunitCase& one : cases) {
    out << fmt::format("  <testcase classname={} name={}>", xml_attribute(suite), xml_attribute(one.name));
    if (one.result != Result::Passed)
      out << fmt::format("<{} message={}/>", one.result == Result::Error ? "error" : "failure",
                         xml_attribute(one.message));
    out << "</testcase>\n";
  }
  out << "</testsuite>\n";
}

}  // namespace irscope::questions
