#pragma once

// The object graph in a file of `tvm.ir.save_json`, in either of its two layouts, and the printers of its
// functions.

#include <map>
#include <set>

#include "codec/json.h"
#include "ir/dialect.h"

namespace irscope::formats::tvm {

class SavedObjects;

/// One object, or none. Lookups never fail, so they can be chained.
class SavedObject {
 public:
  SavedObject(SavedObjects& all, const json::Value& node) : all_(&all), node_(&node) {}

  explicit operator bool() const { return !full_type().empty() && full_type() != "None"; }
  std::string_view full_type() const;
  /// The type without its namespaces, which releases have changed.
  std::string_view type() const { return full_type().substr(full_type().rfind('.') + 1); }
  /// Equal only for the same object.
  const void* identity() const { return node_; }

  /// Follows a field that refers to an object.
  SavedObject operator[](std::string_view field) const;
  /// Returns a field that is a number or a dtype as text.
  std::string plain(std::string_view field) const;
  /// Returns a string, or the name of an operator.
  std::string text() const;
  std::vector<SavedObject> items() const;
  /// The entries of a map whose keys are objects.
  std::vector<std::pair<SavedObject, SavedObject>> entries() const;
  /// Spells each field of a record of attributes as Python would.
  std::vector<std::pair<std::string, std::string>> attributes() const;
  /// Spells a number, a string, or a list or a map of them.
  std::string literal() const;
  /// The dtype of a scalar expression or a type.
  std::string dtype() const;
  /// The name that a variable was given.
  std::string name() const;
  /// Returns "file:line:column", or empty text.
  std::string span() const;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  const json::Value& fields() const { return (*node_)["attrs"] ? (*node_)["attrs"] : (*node_)["data"]; }

  SavedObjects* all_;
  const json::Value* node_;
  friend class SavedObjects;
};

class SavedObjects {
 public:
  SavedObjects(const json::Value& root, size_t file_size) : root_(root), steps_left_(file_size * 4 + 1000) {}

  SavedObject root() { return at(root_["root_index"] ? root_["root_index"] : root_["root"]); }
  /// Throws ParseError once far more objects have been visited than the file has, as in a cycle.
  SavedObject at(const json::Value& id);

  /// Holds one level of a recursive printer.
  class Level {
   public:
    explicit Level(const SavedObject& object);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --all_.depth_; }

   private:
    SavedObjects& all_;
  };

  /// Returns a name that no other variable has had since `forget_names`.
  std::string name_of(const SavedObject& variable);
  void forget_names();

  /// Returns the constant's number in the metadata.
  size_t add_constant(const SavedObject& constant);
  /// Returns a metadata section that lists those constants under `key`. With `is_inline`, the tensors stand
  /// among the nodes.
  std::string metadata(std::string_view key, bool is_inline) const;
  bool has_constants() const { return !records_.empty(); }

 private:
  const json::Value& root_;
  size_t steps_left_;
  size_t depth_ = 0;
  std::map<const void*, std::string> names_;
  std::set<std::string> taken_;
  std::map<const void*, size_t> constants_;
  std::vector<std::string_view> records_;
};

using SavedFunctions = std::vector<std::pair<std::string, SavedObject>>;

/// Replaces what no identifier may have with underscores.
std::string identifier_for(std::string_view name);

/// Each of these throws ParseError at an object that it does not know.
std::string relay_text_of(SavedObjects& objects, const SavedFunctions& functions);
std::string script_of(SavedObjects& objects, const SavedFunctions& functions);
std::string tir_script_of(SavedObjects& objects, const std::string& name, const SavedObject& function);
std::string tir_expression(SavedObjects& objects, const SavedObject& expression);

}  // namespace irscope::formats::tvm
