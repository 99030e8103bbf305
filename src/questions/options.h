#pragma once

// The typed options of a question. Flags, Python's keywords and the viewer's controls are all made from
// these.

#include <cmath>
#include <deque>

#include "workspace/workspace.h"

namespace irscope::questions {

/// A compilation that a question is about. It is given by its paths, or is open already.
struct Input {
  std::vector<std::string> paths;
  std::shared_ptr<workspace::Workspace> workspace;
  std::optional<size_t> stage;  ///< The stage of the workspace that the caller means.
  bool has_changed = false;     ///< The files have changed since the workspace read them.

  explicit operator bool() const { return workspace || !paths.empty(); }
};

/// One option, bound to the variable that receives it.
struct Option {
  using Target =
      std::variant<bool*, size_t*, std::optional<size_t>*, double*, std::optional<double>*, std::string*,
                   std::vector<std::string>*, std::vector<ops::Binding>*, Input*, std::vector<Input>*>;
  enum class File : uint8_t { No, Read, Written };

  std::string flags;  ///< Such as "-t,--top". An operand has a name in capitals instead.
  Target target;
  std::string help;
  std::vector<std::string> choices;
  std::string group;  ///< Its heading in the help.
  File file = File::No;
  bool is_required = false;
  size_t most = SIZE_MAX;   ///< The most values that a list takes.
  bool has_commas = false;  ///< One value may hold several, between commas.
  double min = 0;
  double max = INFINITY;
  std::string needs;  ///< The name of an option without which this one means nothing.

  /// The first long flag without its dashes, or an operand's name in lower case.
  std::string name() const;
  bool is_operand() const { return !flags.starts_with('-'); }
  bool is_list() const;
  bool names_files() const { return file != File::No || is_input(); }
  bool is_input() const {
    return std::holds_alternative<Input*>(target) || std::holds_alternative<std::vector<Input>*>(target);
  }
  /// "flag", "int", "float", "str", "path", "shape", "graph" for one compilation, or "graphs" for one per
  /// value.
  std::string_view type() const;
  /// The variable as text, or empty if it is off, zero or empty. Before `set`, that is the default.
  std::string text() const;
  /// The values that `set` would need to give the variable what it holds. It gives none for a compilation.
  std::vector<std::string> values() const;
  /// The paths that it was given.
  std::vector<std::string> paths() const;

  /// Parses one value, and stores it or adds it to the list. Throws Error if it does not fit.
  void set(std::string_view value);
  /// The same for an option of type "graph".
  void set(Input input);

  size_t count = 0;       ///< How many values it was given.
  bool is_given = false;  ///< It was set, or reset on purpose.
  /// Puts back the declared default, in place of what was inherited. `Request` supplies it.
  std::function<void()> reset;
};

/// A deque, so that adding an option leaves references to the others valid.
using Options = std::deque<Option>;

}  // namespace irscope::questions
