#include "analysis/scopes.h"

#include <set>

#include "base/text.h"

namespace irscope::analysis {
namespace {

constexpr size_t kDeepestScope = 16;
constexpr size_t kFewScopes = 5;

}  // namespace

std::string scope_of(const ir::Module& module, ir::OpId op) {
  while (op && module[op].scope.empty()) op = module.owner(op);
  return op ? module[op].scope.string() : "";
}

std::vector<std::string> cut_scopes(const std::vector<std::string>& scopes, size_t depth) {
  std::vector<std::string> cut;
  for (const std::string& scope : scopes) {
    std::vector<std::string_view> steps = split(scope, '/');
    steps.resize(std::min(steps.size(), std::max<size_t>(depth, 1)));
    cut.push_back(steps.empty() ? "(no scope)" : join({steps.begin(), steps.end()}, "/"));
  }
  for (size_t deeper = 2;
       depth == 0 && deeper <= kDeepestScope && std::set(cut.begin(), cut.end()).size() < kFewScopes;
       ++deeper)
    cut = cut_scopes(scopes, deeper);
  return cut;
}

}  // namespace irscope::analysis
