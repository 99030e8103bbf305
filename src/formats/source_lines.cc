#include "formats/source_lines.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"

namespace irscope::formats {

std::vector<std::string> frames_of_traceback(std::string_view traceback) {
  static const RE2 kFrame(R"re(File "([^"\n]+)", line (\d+))re", RE2::Latin1);
  std::vector<std::string> frames;
  re2::StringPiece rest(traceback.data(), traceback.size());
  for (std::string file, line; RE2::FindAndConsume(&rest, kFrame, &file, &line);)
    frames.push_back(file.append(":").append(line));
  std::ranges::reverse(frames);
  return frames;
}

std::vector<std::string> leading_source_line(const ir::Attr* attr) {
  const std::string_view text = attr != nullptr ? attr->as_str().view() : "";
  for (size_t colon = text.find(':', 1); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    const size_t end = kDigitChars.skip(text, colon + 1);
    if (end > colon + 1 && (end == text.size() || contains(":, ", text.substr(end, 1))))
      return {std::string(text.substr(0, end))};
  }
  return {};
}

std::vector<std::string> source_line_and_callers(ir::Attrs attrs, std::string_view name) {
  std::vector<std::string> lines = leading_source_line(ir::find_attr(attrs, name));
  const ir::Attr* callers = ir::find_attr(attrs, "callers");
  for (const ir::Attr& caller : callers != nullptr ? callers->items() : ir::Attrs())
    std::ranges::move(leading_source_line(&caller), std::back_inserter(lines));
  return lines;
}

}  // namespace irscope::formats
