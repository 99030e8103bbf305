#include "base/output.h"

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <filesystem>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "platform/random.h"

namespace irscope {
namespace {

std::atomic<const char*> unfinished_path = nullptr;

template <class Work>
auto writing(const std::string& name, Work work) try {
  return work();
} catch (const std::system_error& error) {
  throw Error(fmt::format("{}: cannot write it: {}", name, error.code().message()));
}

/// Resolves a symbolic link. The links under /dev stand for open descriptors, and are left alone.
std::string resolve_links(const std::string& path) {
  std::error_code error;
  if (path.starts_with("/dev/") || !std::filesystem::is_symlink(path, error)) return path;
  const std::string target = std::filesystem::canonical(path, error);
  return error ? path : target;
}

}  // namespace

Output Output::file(const std::string& path) {
  const std::string target = resolve_links(path);
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::symlink_status(target, ignored);
  if (!std::filesystem::exists(status)) return Output(target, std::nullopt);
  if (std::filesystem::is_regular_file(status))
    return Output(target, static_cast<unsigned>(status.permissions() & std::filesystem::perms::all));
  // Renaming would replace a device, so it is written through.
  return Output(writing(path, [&] { return platform::File::open_to_write(path); }), path);
}

Output::Output(std::string target, std::optional<unsigned> permissions)
    : name_(std::move(target)),
      temporary_(fmt::format("{}.{:x}.part", name_, static_cast<uint32_t>(platform::random_bits()))) {
  unfinished_path = temporary_.c_str();
  try {
    writing(name_, [&] { file_.emplace(platform::File::create(temporary_)); });
  } catch (const Error&) {
    forget_temporary();
    throw;
  }
  if (permissions) file_->set_permissions(*permissions);
}

Output::~Output() {
  if (!temporary_.empty()) platform::remove_file(temporary_.c_str());
  forget_temporary();
}

void Output::forget_temporary() {
  const char* own = temporary_.c_str();
  unfinished_path.compare_exchange_strong(own, nullptr);
  temporary_.clear();
}

void Output::remove_unfinished() {
  if (const char* path = unfinished_path.exchange(nullptr)) platform::remove_file(path);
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
  writing(name_, [&] { file_->write(buffer_); });
  buffer_.clear();
}

void Output::finish() {
  if (!file_) return;
  flush();
  writing(name_, [&] {
    file_->close();
    if (!temporary_.empty()) std::filesystem::rename(temporary_, name_);
  });
  forget_temporary();
}

}  // namespace irscope
