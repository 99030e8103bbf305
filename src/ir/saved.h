#pragma once

// Saves a module as bytes, for a report. A report carries the code that loads them, so their layout is free
// to change, and they are trusted: no file that a user names is ever read as one.

#include <functional>

#include "ir/module.h"

namespace irscope::ir {

struct SaveOptions {
  /// Otherwise a hash stands for the contents of each weight, so a diff still knows which ones changed.
  bool with_weights = false;
  /// Every dialect, in an order that the loading side shares.
  std::span<const Dialect* const> dialects;
  /// It is taken out of the warnings, so that they name files and not where those were.
  std::string folder;
};

std::string save_module(const Module& module, const SaveOptions& options);

/// `source_for` turns the text that was kept of the module's file into its source.
Module load_module(std::string_view bytes, std::span<const Dialect* const> dialects,
                   const std::function<std::shared_ptr<const Source>(std::string text)>& source_for);

}  // namespace irscope::ir
