#pragma once

#include <map>
#include <stdexcept>

#include "questions/tabs.h"
#include "workspace/view.h"
#include "workspace/watcher.h"

namespace irscope::routes {

/// A request that the viewer would not send.
class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The parameters of one request, checked as they are read. Each method throws BadRequest.
struct Parameters {
  using Map = std::multimap<std::string, std::string>;

  workspace::Workspace& workspace() const { return *watched->workspace; }
  /// It is empty if the key is absent.
  std::string text(const std::string& key) const;
  /// A whole number below `limit`, if the key is there.
  std::optional<size_t> number(const std::string& key, size_t limit = kNone) const;
  size_t needed(const std::string& key, size_t limit) const;
  /// The index of the value among `words`, which are between spaces. It is 0 if the key is absent.
  size_t choice(const std::string& key, std::string_view words) const;

  size_t stage(const std::string& key = "stage") const {
    return needed(key, workspace().series().stages().size());
  }
  /// Another stage than `stage`.
  size_t base() const;
  ir::OpId op(size_t stage, const std::string& key = "op") const;
  /// The function that is shown in place of the main graph, if any.
  ir::FunctionId function() const;
  /// Switches to a workspace in which the inputs have the shapes of "shapes", which are between semicolons.
  void bind_shapes();
  const questions::QuestionTab& tab() const;
  /// The options of a question, which are written `set.NAME`. Those that name files are refused.
  questions::Arguments arguments(const questions::Question& question) const;
  workspace::View view() const;

  const Map& map;
  workspace::Watcher* watcher = nullptr;
  std::shared_ptr<const workspace::Watched> watched;
};

}  // namespace irscope::routes
