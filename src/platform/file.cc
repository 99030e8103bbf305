#include "platform/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace irscope::platform {
namespace {

[[noreturn]] void throw_errno(int code = errno) { throw std::system_error(code, std::generic_category()); }

FileStatus status_from(const struct stat& status) {
  FileStatus::Kind kind = FileStatus::Kind::Other;
  if (S_ISREG(status.st_mode)) kind = FileStatus::Kind::Regular;
  if (S_ISDIR(status.st_mode)) kind = FileStatus::Kind::Folder;
  return {kind, static_cast<uint64_t>(status.st_size), status.st_ino, status.st_mode & 0777U};
}

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
  struct stat status = {};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(status_from(status)) : std::nullopt;
}

File::File(int descriptor) : descriptor_(descriptor) {
  if (descriptor < 0) throw_errno();
}

File File::open_to_read(const std::string& path) { return File(::open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

File File::open_to_write(const std::string& path) {
  return File(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
}

File File::create(const std::string& path) {
  return File(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

File File::temporary() {
  std::error_code ignored;
  std::string path = std::filesystem::temp_directory_path(ignored) / "irscope-XXXXXX";
  File file(::mkstemp(path.data()));
  remove_file(path.c_str());
  return file;
}

File::~File() {
  if (descriptor_ > STDERR_FILENO) ::close(descriptor_);
}

File File::duplicate() const { return File(::dup(descriptor_)); }

FileStatus File::status() const {
  struct stat status = {};
  if (::fstat(descriptor_, &status) != 0) throw_errno();
  return status_from(status);
}

bool File::is_terminal() const { return ::isatty(descriptor_) != 0; }

std::string File::read_to_end() const {
  std::string bytes;
  std::array<char, 65536> buffer{};
  while (const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size())) {
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) bytes.append(buffer.data(), count);
  }
  return bytes;
}

void File::read_at(uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw_errno(count == 0 ? EIO : errno);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_errno();
    if (count > 0) bytes.remove_prefix(count);
  }
}

// Some file systems have no permissions, and the contents matter more.
void File::set_permissions(unsigned permissions) const { ::fchmod(descriptor_, permissions); }

void File::close() {
  if (descriptor_ > STDERR_FILENO && ::close(std::exchange(descriptor_, -1)) != 0) throw_errno();
}

void remove_file(const char* path) { ::unlink(path); }

}  // namespace irscope::platform
