#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "codec/proto.h"
#include "platform/mapping.h"

namespace irscope::proto {

/// Reads protobuf's binary encoding: see the Reader concept. Lengths are 64-bit, so a document or a field
/// may be of any size, and the payload of a field that is skipped or taken raw is never touched.
/// Strings point into the document and last as long as it does. It pages in all that it reads or returns,
/// except from `peek`.
class WireReader {
 public:
  explicit WireReader(std::string_view document) : document_(document) {}

  int next(Names names);
  void enter();
  void skip() const;
  int64_t integer() const;
  /// Returns the number, whether or not `names` lists it.
  int enumerator(Names /*names*/) const { return static_cast<int>(integer()); }
  float float32() const;
  double float64() const;
  std::string_view string() const;
  std::string_view raw() const;
  void integers(std::vector<int64_t>& out) const;
  void floats32(std::vector<double>& out) const;
  void floats64(std::vector<double>& out) const;
  size_t offset() const { return field_start_; }

  /// Returns as much of the field's value as the document has, without touching or consuming it.
  std::string_view peek() const {
    return document_.substr(value_start_, std::min<uint64_t>(at_ - value_start_, document_.size()));
  }
  /// Whether the document ends before the current field or a message around it does.
  bool is_cut() const { return at_ > document_.size() || (!ends_.empty() && ends_[0] > document_.size()); }

 private:
  enum class Wire : uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, GroupStart = 3, GroupEnd = 4, Fixed32 = 5 };

  uint64_t varint(uint64_t& at, uint64_t end) const;
  uint64_t long_varint(uint64_t& at, uint64_t end) const;
  void read_field();
  void skip_group();
  void expect(Wire wire) const {
    if (wire_ != wire) fail_type(wire);
  }
  template <class T>
  void append_floats(Wire single, std::vector<double>& out) const;
  [[noreturn]] void fail_cut() const;
  [[noreturn]] void fail_type(Wire wire) const;
  [[noreturn]] void fail_tag(uint64_t tag) const;

  std::string_view document_;
  /// The declared end of each entered message. It is past the document's end if the document is truncated.
  std::vector<uint64_t> ends_;
  size_t field_start_ = 0;
  size_t value_start_ = 0;
  uint64_t at_ = 0;  ///< Where the next field starts. May be past the document's end, too.
  uint64_t varint_ = 0;
  int number_ = 0;
  Wire wire_ = Wire::Varint;
};

static_assert(Reader<WireReader>);

}  // namespace irscope::proto
