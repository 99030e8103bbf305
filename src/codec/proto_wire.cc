#include "codec/proto_wire.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "codec/fixed.h"

namespace irscope::proto {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Stands for the end of the outermost message, which has no length. Adding a checked length to a smaller
/// offset cannot overflow.
constexpr uint64_t kOpenEnd = uint64_t{1} << 62;
/// A tag and a number or a length.
constexpr size_t kLongestFieldHead = 20;

}  // namespace

void WireReader::fail_cut() const {
  const size_t size = document_.size();
  const uint64_t wanted = ends_.empty() ? at_ : ends_[0];
  std::string cause = "the file is cut short";
  if (wanted > size) cause += fmt::format(", by at least {}", counted(wanted - size, "byte"));
  throw ParseError(std::min(field_start_, size), cause);
}

void WireReader::fail_tag(uint64_t tag) const {
  throw ParseError(field_start_, fmt::format("corrupt protobuf: {:#x} is not the tag of a field", tag));
}

inline uint64_t WireReader::varint(uint64_t& at, uint64_t end) const {
  const bool is_one_byte = at < end && at < document_.size() && static_cast<uint8_t>(document_[at]) < 0x80;
  return is_one_byte ? static_cast<uint8_t>(document_[at++]) : long_varint(at, end);
}

uint64_t WireReader::long_varint(uint64_t& at, uint64_t end) const {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    if (at >= end)
      throw ParseError(field_start_, "corrupt protobuf: a number runs past the end of its field");
    if (at >= document_.size()) fail_cut();
    const auto byte = static_cast<uint8_t>(document_[at++]);
    value |= static_cast<uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  throw ParseError(field_start_, "corrupt protobuf: a number is longer than ten bytes");
}

void WireReader::read_field() {
  const uint64_t end = ends_.empty() ? kOpenEnd : ends_.back();
  field_start_ = at_;
  platform::page_in(document_.substr(std::min(field_start_, document_.size()), kLongestFieldHead));
  const uint64_t tag = varint(at_, end);
  if (tag < 8 || tag > UINT32_MAX || (tag & 7) > 5) fail_tag(tag);
  number_ = static_cast<int>(tag >> 3);
  wire_ = static_cast<Wire>(tag & 7);
  uint64_t length = 0;
  if (wire_ == Wire::Bytes) length = varint(at_, end);
  if (wire_ == Wire::Fixed32) length = 4;
  if (wire_ == Wire::Fixed64) length = 8;
  if (length > end - at_) {
    throw ParseError(field_start_, "corrupt protobuf: a field runs past the end of its message");
  }
  value_start_ = at_;
  at_ += length;
  if (wire_ == Wire::Varint) varint_ = varint(at_, end);
}

void WireReader::skip_group() {
  for (size_t depth = 1; depth > 0;) {
    read_field();
    skip();
    if (wire_ == Wire::GroupStart) ++depth;
    if (wire_ == Wire::GroupEnd) --depth;
  }
}

int WireReader::next(Names names) {
  while (true) {
    skip();
    if (at_ == (ends_.empty() ? document_.size() : ends_.back())) {
      if (!ends_.empty()) ends_.pop_back();
      return 0;
    }
    read_field();
    if (wire_ == Wire::GroupEnd) {
      throw ParseError(field_start_, "corrupt protobuf: a group ends that never began");
    }
    for (const Name& name : names) {
      if (name.number == number_) return number_;
    }
    if (wire_ == Wire::GroupStart) skip_group();
  }
}

void WireReader::fail_type(Wire wire) const {
  static constexpr std::array kWhat = {"an integer", "a double",           "a string or a message",
                                       "a group",    "the end of a group", "a float"};
  throw ParseError(field_start_,
                   fmt::format("corrupt protobuf: field {} is {}, where {} belongs", number_,
                               kWhat[static_cast<size_t>(wire_)], kWhat[static_cast<size_t>(wire)]));
}

void WireReader::enter() {
  expect(Wire::Bytes);
  if (ends_.size() >= kMaxNesting) {
    throw ParseError(field_start_, fmt::format("messages nest more than {} deep", kMaxNesting));
  }
  ends_.push_back(at_);
  at_ = value_start_;
}

void WireReader::skip() const {
  if (at_ > document_.size()) fail_cut();
}

int64_t WireReader::integer() const {
  expect(Wire::Varint);
  return static_cast<int64_t>(varint_);
}

float WireReader::float32() const {
  expect(Wire::Fixed32);
  return fixed_at<float>(raw(), 0);
}

double WireReader::float64() const {
  expect(Wire::Fixed64);
  return fixed_at<double>(raw(), 0);
}

std::string_view WireReader::string() const {
  expect(Wire::Bytes);
  return raw();
}

std::string_view WireReader::raw() const {
  skip();
  return platform::page_in(peek());
}

void WireReader::integers(std::vector<int64_t>& out) const {
  if (wire_ != Wire::Bytes) {
    out.push_back(integer());
    return;
  }
  raw();
  for (uint64_t at = value_start_; at < at_;) out.push_back(static_cast<int64_t>(varint(at, at_)));
}

template <class T>
void WireReader::append_floats(Wire single, std::vector<double>& out) const {
  if (wire_ != Wire::Bytes) expect(single);
  const std::string_view bytes = raw();
  if (bytes.size() % sizeof(T) != 0) {
    throw ParseError(field_start_, "corrupt protobuf: a list of floats ends in the middle of one");
  }
  for (size_t at = 0; at < bytes.size(); at += sizeof(T)) out.push_back(fixed_at<T>(bytes, at));
}

void WireReader::floats32(std::vector<double>& out) const { append_floats<float>(Wire::Fixed32, out); }

void WireReader::floats64(std::vector<double>& out) const { append_floats<double>(Wire::Fixed64, out); }

}  // namespace irscope::proto
