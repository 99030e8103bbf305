#pragma once

// A report is the browser build with files inside it, which it opens at once.

#include "base/output.h"
#include "base/record.h"

namespace irscope::page {

struct ReportFile {
  std::string path;
  std::string base64;  ///< Of the file's bytes, gzipped.
  IRSCOPE_RECORD(ReportFile, path, base64)
};

struct ReportOption {
  std::string name;
  std::string value;
  IRSCOPE_RECORD(ReportOption, name, value)
};

struct Report {
  void add_file(std::string path, std::string_view bytes);

  std::vector<ReportFile> files;
  std::vector<ReportOption> options;  ///< Those of `view`. Its path is a saved series.
  IRSCOPE_RECORD(Report, files, options)
};

/// Returns the browser build. Throws Error if this installation lacks it.
std::string site_page();

void write_report(std::string_view site, const Report& report, Output& out);

}  // namespace irscope::page
