#pragma once

// Extracts locations in a model's source code from the text in which frameworks record them.

#include <string>
#include <vector>

#include "ir/attr.h"

namespace irscope::formats {

/// The frames of a Python traceback, each as "file:line", the innermost first.
std::vector<std::string> frames_of_traceback(std::string_view traceback);

/// The "file:line" that an attribute starts with, as "net.py:7:3" and "net.py:7 in forward" do. The result is
/// empty if the attribute is null or names no line.
std::vector<std::string> leading_source_line(const ir::Attr* attr);

/// The line in the attribute of that name, and then those in the list "callers".
std::vector<std::string> source_line_and_callers(ir::Attrs attrs, std::string_view name);

}  // namespace irscope::formats
