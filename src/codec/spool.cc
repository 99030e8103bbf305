#include "codec/spool.h"

#include <fmt/core.h>

#include <system_error>

#include "base/error.h"

namespace irscope {
namespace {

template <class Work>
auto spooling(Work work) try {
  return work();
} catch (const std::system_error& error) {
  if (error.code() == std::errc::file_too_large && sizeof(size_t) < sizeof(uint64_t))
    throw Error(kOutOfMemory);
  throw Error(fmt::format("cannot unpack into the temporary folder: {}; set TMPDIR to one with room",
                          error.code().message()));
}

}  // namespace

Spool::Spool() : file_(spooling(platform::File::temporary)) {}

std::shared_ptr<const Source> Spool::mapped() const {
  return spooling([&] { return Source::of_file(file_, ""); });
}

void Spool::append(std::string_view bytes) {
  if (bytes.size() > SIZE_MAX - size_) throw Error(kOutOfMemory);
  spooling([&] { file_.write(bytes); });
  size_ += bytes.size();
}

void SpillingBuffer::append(std::string_view bytes) {
  if (held_.size() + bytes.size() <= heap_limit_) {
    held_ += bytes;
    return;
  }
  if (!spool_) spool_.emplace();
  spool_->append(held_);
  spool_->append(bytes);
  held_.clear();
}

std::shared_ptr<const Source> SpillingBuffer::finish() {
  if (!spool_) return Source::from_bytes("", std::move(held_));
  spool_->append(held_);
  return spool_->mapped();
}

}  // namespace irscope
