#pragma once

// FX's own graph model, which both generated code and listings are parsed into.

#include <map>
#include <optional>
#include <unordered_map>

#include "base/error.h"
#include "codec/python_syntax.h"

namespace irscope::formats::torch {

using python_syntax::Expr;
using python_syntax::Line;
using python_syntax::line_from;
using python_syntax::Parser;
using python_syntax::Style;
using python_syntax::words_in;

/// How deep submodules may nest. Python allows no more levels of indentation.
inline constexpr size_t kDeepestSubmodule = 100;

struct FxNode {
  enum class Kind : uint8_t {
    Placeholder,
    GetAttr,
    Function,
    Method,
    Module,
    Output,
    Sequence,  ///< Not in FX: the code names a list, the one argument, before passing it on.
  };

  Kind kind = Kind::Function;
  std::string_view name;
  /// A parameter's name, a path below the module, a function's full name, or a method's.
  std::string target;
  std::vector<Expr> arguments;  ///< A method's first is its object. An output has one.
  std::string_view annotation;  ///< Without quotes: `f32[2, 3][3, 1]cpu`.
  std::string_view comment;     ///< The last comment above the node.
  size_t offset = 0;
};

struct FxGraph {
  std::string_view name;
  std::vector<FxNode> nodes;
  /// Indices into Program::graphs, keyed by the attribute's name.
  std::map<std::string_view, size_t, std::less<>> submodules;
  bool is_class = false;  ///< A class is printed with all its submodules.
  std::string_view text;  ///< What its offsets count in.

  /// What the graph returns; null if the text ends before that.
  const Expr* output() const {
    return !nodes.empty() && nodes.back().kind == FxNode::Kind::Output ? nodes.back().arguments.data()
                                                                       : nullptr;
  }
};

struct Program {
  std::vector<FxGraph> graphs;
  size_t root = 0;
  std::vector<ParseError> errors;

  // The rest is what the text around the graphs says of the root.

  /// Maps a placeholder to the path of a parameter, a buffer or a constant, or to "" for a user's input.
  std::unordered_map<std::string_view, std::string_view> signature;
  /// What Dynamo called the numbered placeholders, in order; empty if that is not known.
  std::vector<std::string> dynamo_names;
  std::string_view range_constraints;
  /// Maps a placeholder to its type, in the form of an annotation.
  std::unordered_map<std::string_view, std::string> input_types;
  /// Maps a module's path to its description, such as `Linear(in_features=4, out_features=2)`.
  std::unordered_map<std::string, std::string_view> layers;
};

}  // namespace irscope::formats::torch
