#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "ir/order.h"
#include "measure/comparison.h"

namespace irscope::measure {
namespace {

using Status = ComparedTensor::Status;

/// From this many elements on, one tensor keeps all cores busy.
constexpr size_t kLargeTensor = size_t{1} << 22;

class ValueFinder {
 public:
  explicit ValueFinder(const ir::Module& module) {
    for (size_t i = 0; i < module.values().size(); ++i) {
      const ir::Value& value = module.values()[i];
      const ir::Attr* serial = ir::find_attr(value.attrs, "name");
      const std::string_view name = value.name.empty() && serial != nullptr ? serial->as_str() : value.name;
      if (const ir::Attr* id = ir::find_attr(value.attrs, "id")) by_id_[id->as_int()] = ir::ValueId(i);
      if (!module.flows_into(ir::ValueId(i)).empty() && !value.op) continue;
      add(by_name_, std::string(name), ir::ValueId(i));
      add(by_file_name_, as_file_name(name), ir::ValueId(i));
      if (value.op && !module[value.op].name.empty())
        add(by_port_, port_key(module[value.op].name, value.index), ir::ValueId(i));
    }
    const std::vector<ir::OpId>& top = module[module.main().blocks[0]].ops;
    for (size_t place = 0; place < top.size(); ++place) {  // For graphs in which nothing has a name.
      for (ir::ValueId result : module[top[place]].results)
        add(by_port_, port_key("#" + std::to_string(place), module[result].index), result);
    }
  }

  ir::ValueId find(const ir::DumpedTensor& tensor) const {
    if (tensor.is_operand) return {};
    if (const auto found = tensor.id ? by_id_.find(*tensor.id) : by_id_.end(); found != by_id_.end())
      return found->second;
    for (const ir::ValueId found :
         {get(by_name_, tensor.name),
          tensor.port ? get(by_port_, port_key(tensor.op_name, *tensor.port)) : ir::ValueId(),
          get(by_name_, tensor.value_name), get(by_port_, as_file_name(tensor.value_name)),
          get(by_port_, as_file_name(tensor.name)), get(by_file_name_, as_file_name(tensor.name)),
          get(by_port_, port_key(tensor.name, 0))}) {
      if (found) return found;
    }
    return {};
  }

 private:
  using Index = std::unordered_map<std::string, ir::ValueId>;

  /// Tools that name a file after a tensor put an underscore for what a path cannot hold.
  static std::string as_file_name(std::string_view name) {
    std::string plain(name);
    std::ranges::replace_if(plain, [](char c) { return contains("/\\:. ", {&c, 1}); }, '_');
    return plain;
  }
  static std::string port_key(std::string_view op, uint32_t port) {
    return as_file_name(op) + "_" + std::to_string(port);
  }
  /// A key that two values have finds neither.
  static void add(Index& index, std::string key, ir::ValueId id) {
    if (key.empty()) return;
    const auto [found, is_new] = index.try_emplace(std::move(key), id);
    if (!is_new) found->second = {};
  }
  static ir::ValueId get(const Index& index, const std::string& key) {
    const auto found = index.find(key);
    return found != index.end() ? found->second : ir::ValueId();
  }

  std::unordered_map<int64_t, ir::ValueId> by_id_;
  Index by_name_;
  Index by_file_name_;
  Index by_port_;
};

/// The results of these ops that something else uses, or that nothing does.
std::vector<ir::ValueId> results_handed_on(const ir::Module& module, const std::vector<ir::OpId>& ops) {
  if (ops.size() == 1) return {module[ops[0]].results.begin(), module[ops[0]].results.end()};
  const std::set<ir::OpId> members(ops.begin(), ops.end());
  std::vector<ir::ValueId> values;
  for (ir::OpId op : ops) {
    for (ir::ValueId result : module[op].results) {
      const auto is_outside = [&](const ir::Use& use) { return !members.contains(use.op); };
      if (module[result].role == ir::ValueRole::Plain &&
          (module.uses(result).empty() ? op == ops.back()
                                       : std::ranges::any_of(module.uses(result), is_outside)))
        values.push_back(result);
    }
  }
  return values;
}

/// By value of the later graph: the one of the earlier that holds the same.
std::map<ir::ValueId, ir::ValueId> counterparts(const RunGraphs& graphs) {
  std::map<ir::ValueId, ir::ValueId> earlier;
  for (const diff::Change& change : graphs.diff->changes) {
    const std::vector<ir::ValueId> before = results_handed_on(*graphs.expected, change.before);
    const std::vector<ir::ValueId> after = results_handed_on(*graphs.actual, change.after);
    const bool is_plain = change.kind <= diff::Kind::Changed || (before.size() == 1 && after.size() == 1);
    for (size_t i = 0; is_plain && i < std::min(before.size(), after.size()); ++i)
      earlier[after[i]] = before[i];
  }
  return earlier;
}

/// By actual tensor: the expected one. A name that both graphs give to a value is surer than any match.
std::vector<uint32_t> partners_through_diff(const ir::TensorDump& expected, const ir::TensorDump& actual,
                                            const RunGraphs& graphs) {
  std::map<ir::ValueId, uint32_t> by_value;
  std::map<std::string_view, uint32_t> by_name;
  const std::vector<ir::ValueId> before = values_of(expected, *graphs.expected);
  for (uint32_t i = 0; i < before.size(); ++i) {
    if (before[i]) by_value[before[i]] = i;
    if (before[i] && (*graphs.expected)[before[i]].name == expected.tensors[i].name)
      by_name[expected.tensors[i].name] = i;
  }
  const std::map<ir::ValueId, ir::ValueId> earlier = counterparts(graphs);
  const std::vector<ir::ValueId> after = values_of(actual, *graphs.actual);
  std::vector<uint32_t> partners(after.size(), kNone);
  std::set<uint32_t> taken;
  for (size_t i = 0; i < after.size(); ++i) {
    if (const auto named = by_name.find(actual.tensors[i].name); named != by_name.end())
      taken.insert(partners[i] = named->second);
  }
  for (size_t i = 0; i < after.size(); ++i) {
    const auto twin = partners[i] == kNone ? earlier.find(after[i]) : earlier.end();
    const auto found = twin != earlier.end() ? by_value.find(twin->second) : by_value.end();
    // A pass may have changed its layout, and then the two cannot be compared.
    if (found != by_value.end() && expected.tensors[found->second].dims == actual.tensors[i].dims &&
        taken.insert(found->second).second)
      partners[i] = found->second;
  }
  return partners;
}

std::vector<uint32_t> partners_by_name(const ir::TensorDump& expected, const ir::TensorDump& actual) {
  if (expected.tensors.size() == 1 && actual.tensors.size() == 1) return {0};
  std::unordered_map<std::string_view, uint32_t> places;
  for (uint32_t i = 0; i < expected.tensors.size(); ++i) places[expected.tensors[i].name] = i;
  std::vector<uint32_t> partners;
  partners.reserve(actual.tensors.size());
  for (const ir::DumpedTensor& tensor : actual.tensors)
    partners.push_back(places.contains(tensor.name) ? places[tensor.name] : kNone);
  return partners;
}

/// Inputs come first, and what the graph lacks last. An op with regions has its results once those have run.
void sort_as_made(std::vector<ComparedTensor>& tensors, const ir::Module& module) {
  std::vector<size_t> turns(module.ops().size());
  size_t turn = 0;
  for (const ir::Step& step : ir::execution_order(module)) {
    for (ir::OpId op = step.op; op; op = module.owner(op)) turns[op.index] = ++turn;
  }
  std::ranges::stable_sort(tensors, {}, [&](const ComparedTensor& it) {
    return !it.value ? SIZE_MAX : module[it.value].op ? turns[module[it.value].op.index] : 0;
  });
}

/// A complex number counts as two real ones.
size_t number_count(const ir::DumpedTensor& tensor) {
  size_t count = tensor.dtype.starts_with("complex") ? 2 : 1;
  for (int64_t dim : tensor.dims) count *= dim;
  return count;
}

Elements elements_of(const ir::DumpedTensor& tensor, const ir::Payload& payload) {
  const ir::Coding* coding = ir::Coding::of(tensor.dtype == "complex64"    ? "float32"
                                            : tensor.dtype == "complex128" ? "float64"
                                                                           : tensor.dtype);
  if (coding == nullptr) throw Error(tensor.place + ": irscope cannot compare the dtype " + tensor.dtype);
  if (!coding->fills(payload.bytes.size(), number_count(tensor)))
    throw Error(tensor.place + ": its data does not fit its shape");
  return {coding, payload.bytes};
}

void compare_pair(ComparedTensor& it, const Tolerance& tolerance, bool is_parallel) {
  const auto& [expected, actual] = it.sides;
  if (expected == nullptr || actual == nullptr) return;
  if (expected->dims != actual->dims || number_count(*expected) != number_count(*actual)) {
    it.status = Status::OtherShape;
    it.difference.error = INFINITY;
    return;
  }
  try {
    const std::array payloads = {expected->load(), actual->load()};
    it.difference = difference_of(elements_of(*expected, payloads[0]), elements_of(*actual, payloads[1]),
                                  number_count(*expected), tolerance, is_parallel);
    it.status = it.difference.failures > 0 ? Status::Differs : Status::Agrees;
  } catch (const Error& error) {
    it.status = Status::Unreadable;
    it.trouble = error.what();
  }
}

}  // namespace

std::vector<ir::ValueId> values_of(const ir::TensorDump& dump, const ir::Module& module) {
  const ValueFinder finder(module);
  std::vector<ir::ValueId> values;
  values.reserve(dump.tensors.size());
  for (const ir::DumpedTensor& tensor : dump.tensors) values.push_back(finder.find(tensor));
  return values;
}

Comparison pair_tensors(const ir::TensorDump& expected, const ir::TensorDump& actual,
                        const RunGraphs& graphs) {
  const bool has_diff = graphs.diff != nullptr;
  const std::vector<uint32_t> partners =
      has_diff ? partners_through_diff(expected, actual, graphs) : partners_by_name(expected, actual);
  const std::vector<ir::ValueId> values = graphs.expected != nullptr
                                              ? values_of(expected, *graphs.expected)
                                              : std::vector<ir::ValueId>(expected.tensors.size());
  Comparison comparison;
  std::vector<ComparedTensor>& tensors = comparison.tensors;
  for (size_t i = 0; i < values.size(); ++i)
    tensors.push_back({.sides = {&expected.tensors[i]}, .status = Status::OnlyExpected, .value = values[i]});
  for (size_t i = 0; i < partners.size(); ++i) {
    ComparedTensor& it = partners[i] != kNone ? tensors[partners[i]] : tensors.emplace_back();
    it.sides[1] = &actual.tensors[i];
    it.status = partners[i] != kNone ? Status::Agrees : Status::OnlyActual;
  }
  const size_t dropped =
      has_diff ? std::erase_if(tensors, [](const ComparedTensor& it) { return !it.is_compared(); }) : 0;
  if (graphs.expected != nullptr) sort_as_made(tensors, *graphs.expected);
  if (dropped > 0)
    comparison.notes.push_back("left out " + counted(dropped, "tensor") +
                               " with no counterpart in the other graph's run");
  return comparison;
}

void compare_tensors(Comparison& comparison, const Tolerance& tolerance, bool stops) {
  std::vector<ComparedTensor>& tensors = comparison.tensors;
  const auto goes_alone = [&](size_t i) {
    return stops || number_count(tensors[i].tensor()) >= kLargeTensor;
  };
  parallel_for(tensors.size(), [&](size_t i) {
    if (!goes_alone(i)) compare_pair(tensors[i], tolerance, false);
  });
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (goes_alone(i)) compare_pair(tensors[i], tolerance, true);
    if (!stops || tensors[i].status == Status::Agrees || i + 1 == tensors.size()) continue;
    comparison.notes.push_back("stopped at the first difference, before " +
                               counted(tensors.size() - i - 1, "more tensor"));
    tensors.resize(i + 1);
  }
}

}  // namespace irscope::measure
