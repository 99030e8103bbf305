#pragma once

// Helpers for this folder's tests.

#include <gmock/gmock.h>

#include <random>
#include <string>

#include "base/error.h"
#include "formats/registry.h"
#include "ir/print.h"

namespace irscope::formats::paddle {

/// The last graph in `bytes`.
inline ir::Module read_as(std::string_view format_name, std::string_view bytes,
                          const ReadOptions& options = {}) {
  const auto source = Source::from_bytes("f", std::string(bytes));
  const Format& format = format_named(format_name);
  return read_piece(format, source, pieces_of(format, *source).back(), options);
}

/// The warnings, then the IR. It starts with a line break, as a raw string does.
inline std::string listing(const ir::Module& module) {
  std::string text = "\n";
  for (const std::string& warning : module.warnings()) text += warning + "\n";
  return text + ir::print(module);
}

inline bool is_reported_as_damaged(std::string_view format_name, std::string_view bytes) {
  try {
    const ir::Module module = read_as(format_name, bytes);
    return !listing(module).empty() && module.is_partial();
  } catch (const Error&) {
    return true;
  }
}

/// `whole` must end with its last bracket.
inline void expect_damage_is_survived(std::string_view format_name, std::string_view whole) {
  EXPECT_FALSE(is_reported_as_damaged(format_name, whole));
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_TRUE(is_reported_as_damaged(format_name, whole.substr(0, size))) << whole.substr(0, size);
  }
  constexpr std::string_view kBytes = "{}[]()<>\"%,:\\ \n0-x\xFF";
  constexpr int kRounds = 1000;
  std::mt19937 random(7);
  int reported = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::string bytes(whole);
    for (int edit = 0; edit <= round % 4; ++edit) {
      bytes[random() % bytes.size()] = kBytes[random() % kBytes.size()];
    }
    reported += is_reported_as_damaged(format_name, bytes) ? 1 : 0;
  }
  EXPECT_GT(reported, kRounds / 2);
}

}  // namespace irscope::formats::paddle
