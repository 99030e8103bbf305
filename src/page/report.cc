#include "page/report.h"

#include "base/error.h"
#include "codec/resources.h"
#include "page/html.h"

namespace irscope::page {
namespace {

/// scripts/make_site.py leaves this comment in the page.
constexpr std::string_view kReportMark = "<!--report-->";

}  // namespace

void Report::add_file(std::string path, std::string_view bytes) {
  files.push_back({std::move(path), packed_for_page(bytes)});
}

std::string site_page() {
  const std::shared_ptr<const Source> page = find_resource("irscope.html");
  if (!page)
    throw Error(
        "a report needs the browser build, which this installation lacks; install a wheel, or run `./dev "
        "site` in a checkout");
  return std::string(page->bytes());
}

void write_report(std::string_view site, const Report& report, Output& out) {
  // A browser's strings end at about 512 MB.
  constexpr size_t kLargestReport = 500'000'000;
  Output data;
  write_json(report, data);
  if (data.text().size() > kLargestReport)
    throw Error(
        "the report would be over 500 MB, which no browser opens; leave out --weights, or give fewer stages");
  const size_t mark = site.rfind(kReportMark);
  out << site.substr(0, mark);
  write_json_element("report", data.text(), out);
  out << site.substr(mark + kReportMark.size());
}

}  // namespace irscope::page
