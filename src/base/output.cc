#include "base/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace irscope {
namespace {

[[noreturn]] void fail_to_write(const std::string& name) {
  throw Error(fmt::format("{}: cannot write it: {}", name, std::generic_category().message(errno)));
}

}  // namespace

Output Output::file(const std::string& path) {
  struct stat status = {};
  // Renaming would replace a device or a link itself, so those are written through.
  const bool is_special = ::lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode);
  const std::string temporary = is_special ? "" : fmt::format("{}.{}.part", path, ::getpid());
  const int descriptor = is_special
                             ? ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                             : ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) fail_to_write(path);
  return Output(descriptor, path, temporary);
}

Output::~Output() {
  if (descriptor_ > 2) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

Output& Output::operator<<(double number) {
  if (const auto whole = static_cast<int64_t>(number); static_cast<double>(whole) == number)
    return *this << whole;
  const int64_t tenths = std::llround(number * 10);
  if (tenths < 0) *this << "-";
  *this << std::abs(tenths) / 10;
  if (tenths % 10 != 0) *this << "." << std::abs(tenths) % 10;
  return *this;
}

void Output::flush() {
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t count = ::write(descriptor_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) fail_to_write(name_);
    if (count > 0) rest.remove_prefix(count);
  }
  buffer_.clear();
}

void Output::finish() {
  if (descriptor_ < 0) return;
  flush();
  if (descriptor_ > 2 && ::close(std::exchange(descriptor_, -1)) != 0) fail_to_write(name_);
  if (!temporary_.empty() && ::rename(temporary_.c_str(), name_.c_str()) != 0) fail_to_write(name_);
  temporary_.clear();
}

}  // namespace irscope
