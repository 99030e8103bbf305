#pragma once

#include <map>
#include <stdexcept>

#include "workspace/view.h"

namespace irscope::server {

/// A request that the viewer would not send.
class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The parameters of one request, checked as they are read. Each method throws BadRequest.
class Question {
 public:
  using Parameters = std::multimap<std::string, std::string>;

  Question(const Parameters& parameters, workspace::Workspace& workspace)
      : parameters_(parameters), workspace_(workspace) {}

  /// From 0 to below `limit`.
  static std::optional<size_t> number_in(const Parameters& parameters, const std::string& key, size_t limit);

  workspace::Workspace& workspace() const { return workspace_; }
  /// Empty if it is absent.
  std::string text(const std::string& key) const;
  std::optional<size_t> number(const std::string& key, size_t limit = kNone) const {
    return number_in(parameters_, key, limit);
  }
  size_t needed(const std::string& key, size_t limit) const;
  /// The place of the value among `words`, which are between spaces; 0 if it is absent.
  size_t choice(const std::string& key, std::string_view words) const;

  size_t stage(const std::string& key = "stage") const {
    return needed(key, workspace_.series().stages().size());
  }
  /// Another stage than `stage`.
  size_t base() const;
  ir::OpId op(size_t stage, const std::string& key = "op") const;
  const workspace::TableKind& table(const std::string& key) const;
  workspace::View view() const;

 private:
  std::vector<uint32_t> keys(const std::string& key) const;

  const Parameters& parameters_;
  workspace::Workspace& workspace_;
};

}  // namespace irscope::server
