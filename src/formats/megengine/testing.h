#pragma once

// Helpers for this folder's tests.

#include <gmock/gmock.h>

#include <random>
#include <string>

#include "base/error.h"
#include "formats/registry.h"
#include "ir/print.h"

namespace irscope::formats::megengine {

inline std::string fixture(const std::string& name) {
  return std::string(Source::open(IRSCOPE_ROOT "/fixtures/megengine/" + name)->bytes());
}

/// The first graph in `bytes`.
inline ir::Module read_bytes(std::string_view bytes) {
  const auto source = Source::from_bytes("f", std::string(bytes));
  const Format& format = detect_format(*source);
  return read_piece(format, source, pieces_of(format, *source).front(), {});
}

inline std::string refusal(std::string_view bytes) {
  try {
    read_bytes(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

inline const ir::Op& first_op(const ir::Module& module, std::string_view type) {
  for (const ir::Op& op : module.ops()) {
    if (op.type == type) return op;
  }
  throw Error("there is no " + std::string(type));
}

inline std::string text_of(ir::Attrs attrs, std::string_view name) {
  const ir::Attr* attr = ir::find_attr(attrs, name);
  return attr != nullptr ? ir::attr_text(*attr) : "(absent)";
}

inline bool is_reported(std::string_view bytes) {
  try {
    const ir::Module module = read_bytes(bytes);
    return !ir::print(module).empty() && !module.warnings().empty();
  } catch (const Error&) {
    return true;
  }
}

/// Every cut must be reported, and so must a fair share of random changes.
inline void expect_damage_is_survived(std::string_view whole) {
  EXPECT_FALSE(is_reported(whole));
  for (size_t size = 0; size < whole.size(); size += 1 + whole.size() / 200) {
    EXPECT_TRUE(is_reported(whole.substr(0, size))) << size;
  }
  constexpr int kRounds = 300;
  std::mt19937 random(7);
  int reported = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::string bytes(whole);
    for (int edit = 0; edit <= round % 4; ++edit)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    reported += is_reported(bytes) ? 1 : 0;
  }
  EXPECT_GT(reported, kRounds / 4);
}

}  // namespace irscope::formats::megengine
