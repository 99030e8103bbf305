#pragma once

// Storage for bytes that may not fit in the heap.

#include <optional>

#include "codec/source.h"

namespace irscope {

/// A temporary file with no name. Throws Error if it cannot be made or written.
class Spool {
 public:
  Spool();

  size_t size() const { return size_; }
  std::shared_ptr<const Source> mapped() const;
  void append(std::string_view bytes);

 private:
  platform::File file_;
  size_t size_ = 0;
};

/// Collects bytes on the heap while they are few, and in a Spool once they are many.
class SpillingBuffer {
 public:
  explicit SpillingBuffer(size_t heap_limit = size_t{8} << 20) : heap_limit_(heap_limit) {}
  size_t size() const { return held_.size() + (spool_ ? spool_->size() : 0); }
  void append(std::string_view bytes);
  /// Returns the bytes. Call it once, after the last `append`.
  std::shared_ptr<const Source> finish();

 private:
  size_t heap_limit_;
  std::string held_;
  std::optional<Spool> spool_;
};

}  // namespace irscope
