// Lowering and fusion can replace every op at once, which leaves nothing to grow a mapping from. But a
// kernel's name spells the ops that it was made of, so this walks both graphs back from their outputs in
// lockstep. It goes backwards because each value has one producer, whereas similar kernels that use one value
// cannot be told apart.

#include <algorithm>
#include <map>
#include <unordered_set>

#include "diff/matchers.h"

namespace irscope::diff {
namespace {

/// Long names are truncated, so a region and its kernel need only agree in this many characters.
constexpr size_t kComparedLength = 32;
/// A kernel of more ops or operands than this is left to the other matchers, which keeps the work linear.
constexpr size_t kMaxMembers = 256;

using Nodes = std::vector<uint32_t>;

Str kernel_of(const Graph& graph, uint32_t node) {
  const ir::Op* op = graph[node].op;
  return op == nullptr ? Str() : graph.module().kernel_of(graph.module().id(*op));
}

std::string normalised_name(const Graph& graph, uint32_t node) {
  const Str kernel = kernel_of(graph, node);
  const auto& names = graph.module().facts().normalised_names;
  const auto found = names.find(kernel.empty() ? graph[node].op->type : kernel);
  return found != names.end() ? found->second : "";
}

bool may_be_same_value(const Node& a, const Node& b) {
  const auto type_of = [](const Node& node) { return node.value != nullptr ? node.value->type : nullptr; };
  return type_of(a) == nullptr || type_of(b) == nullptr || type_of(a)->hash == type_of(b)->hash;
}

bool is_computed(const Graph& graph, const Edge& edge) {
  const Node& producer = graph[edge.node];
  return !edge.is_control() && producer.kind == Node::Kind::Op && !producer.is_stored &&
         producer.op->kind != ir::OpKind::ShapeOf;
}

Nodes nodes_of(const Graph& graph, ir::BlockId block) {
  Nodes nodes;
  for (ir::OpId op : graph.module()[block].ops) {
    if (graph[op.index].kind == Node::Kind::Op) nodes.push_back(op.index);
  }
  return nodes;
}

bool is_in_kernel(const Graph& graph, uint32_t node) {
  const ir::OpId owner = graph.module().owner(ir::OpId(node));
  return owner && graph.module().dialect().is_kernel(graph.module()[owner]);
}

/// Returns the ops of the fused region that holds `last`, if they spell the name.
Nodes region_that_spells(const Graph& graph, uint32_t last, std::string_view name) {
  if (graph.module()[graph[last].op->block].ops.size() > kMaxMembers) return {};
  const Nodes members = nodes_of(graph, graph[last].op->block);
  std::string spelled;
  for (uint32_t node : members) spelled += normalised_name(graph, node);
  return spelled.substr(0, kComparedLength) == name.substr(0, kComparedLength) ? members : Nodes();
}

/// Returns the ops that end at `last` and spell the name, in the file's order. It is empty if there are none.
Nodes ops_that_spell(const Graph& graph, uint32_t last, std::string_view name) {
  Nodes members;
  Nodes candidates = {last};
  while (!name.empty() && members.size() < kMaxMembers) {
    const auto is_member = [&](const Edge& edge) { return std::ranges::count(members, edge.node) > 0; };
    const auto next = std::ranges::find_if(candidates, [&](uint32_t node) {
      const std::string word = normalised_name(graph, node);
      return !word.empty() && name.ends_with(word) &&
             (node == last || std::ranges::all_of(graph.users(node), is_member));
    });
    if (next == candidates.end()) break;
    members.push_back(*next);
    name.remove_suffix(normalised_name(graph, *next).size());
    for (const Edge& edge : graph.inputs(members.back())) {
      if (is_computed(graph, edge) && candidates.size() < kMaxMembers) candidates.push_back(edge.node);
    }
    std::erase_if(candidates, [&](uint32_t node) { return std::ranges::count(members, node) > 0; });
    std::ranges::sort(candidates, std::greater<>());
  }
  std::ranges::sort(members);
  return name.empty() ? members : Nodes();
}

/// Returns the producers of the members' operands, each once, in the order in which a kernel made of the
/// members would take them.
Nodes producers_of(const Graph& graph, const Nodes& members, bool is_region) {
  std::vector<std::pair<uint32_t, uint32_t>> found;  // Each is a region argument's index and its producer.
  std::unordered_set<uint32_t> seen(members.begin(), members.end());
  for (uint32_t member : members) {
    for (const Edge& edge : graph.inputs(member)) {
      if (!is_computed(graph, edge) || !seen.insert(edge.node).second) continue;
      found.emplace_back(is_region ? graph.module()[graph[member].op->operands[edge.slot].value].index : 0,
                         edge.node);
    }
  }
  std::ranges::stable_sort(found, {}, &std::pair<uint32_t, uint32_t>::first);
  Nodes producers(std::min(found.size(), kMaxMembers));
  for (size_t i = 0; i < producers.size(); ++i) producers[i] = found[i].second;
  return producers;
}

class KernelMatcher {
 public:
  explicit KernelMatcher(Mapping& mapping)
      : mapping_(mapping),
        is_seen_{std::vector<bool>(mapping.graph(0).size()), std::vector<bool>(mapping.graph(1).size())} {}

  void run() {
    const std::array outputs = {outputs_of(0), outputs_of(1)};
    if (outputs[0].size() != outputs[1].size()) return;
    for (size_t i = 0; i < outputs[0].size(); ++i) follow({{{outputs[0][i]}, {outputs[1][i]}}}, {});
    while (!worklist_.empty()) {
      const std::array<uint32_t, 2> producers = worklist_.back();
      worklist_.pop_back();
      step(producers);
    }
  }

 private:
  const Graph& graph(Side side) const { return mapping_.graph(side); }

  Nodes outputs_of(Side side) const {
    Nodes outputs;
    for (uint32_t node = 0; node < graph(side).size(); ++node) {
      if (graph(side)[node].kind == Node::Kind::Output) outputs.push_back(node);
    }
    return outputs;
  }

  /// Queues the producers of the two sides' operands, paired in order among values of one type.
  void follow(const std::array<Nodes, 2>& members, std::array<bool, 2> is_region) {
    Nodes others = producers_of(graph(1), members[1], is_region[1]);
    for (uint32_t node : producers_of(graph(0), members[0], is_region[0])) {
      const auto other = std::ranges::find_if(
          others, [&](uint32_t candidate) { return may_be_same_value(graph(0)[node], graph(1)[candidate]); });
      if (other == others.end()) continue;
      worklist_.push_back({node, *other});
      others.erase(other);
    }
  }

  /// Visits two ops that produce the same value. It matches a kernel with its parts, and walks through all
  /// else.
  void step(std::array<uint32_t, 2> producers) {
    if (is_seen_[0][producers[0]] || is_seen_[1][producers[1]]) return;
    is_seen_[0][producers[0]] = is_seen_[1][producers[1]] = true;
    const bool is_unchanged =
        graph(0)[producers[0]].type == graph(1)[producers[1]].type &&
        normalised_name(graph(0), producers[0]) == normalised_name(graph(1), producers[1]);
    if (is_unchanged || !(take_kernel(0, producers) || take_kernel(1, producers)))
      follow({{{producers[0]}, {producers[1]}}}, {});
  }

  bool take_kernel(Side side, std::array<uint32_t, 2> producers) {
    const Side other = 1 - side;
    if (kernel_of(graph(side), producers[side]).empty() || !mapping_.is_free(side, producers[side]))
      return false;
    const std::string name = normalised_name(graph(side), producers[side]);
    std::array<bool, 2> is_region{};
    is_region[other] =
        is_in_kernel(graph(other), producers[other]) && !is_in_kernel(graph(side), producers[side]);
    Match match{.reason = Reason::Kernel};
    match.nodes[side] = {producers[side]};
    match.nodes[other] =
        (is_region[other] ? region_that_spells : ops_that_spell)(graph(other), producers[other], name);
    const auto is_free = [&](uint32_t node) { return mapping_.is_free(other, node); };
    if (match.nodes[other].empty() || !std::ranges::all_of(match.nodes[other], is_free)) return false;
    follow(match.nodes, is_region);
    for (Side each : {0, 1}) add_body(each, producers[each], match.nodes[each]);
    mapping_.add(std::move(match));
    return true;
  }

  /// Adds the callee's ops to `nodes`. A function with several calls is written once, so it goes with only
  /// one of them.
  void add_body(Side side, uint32_t call, Nodes& nodes) {
    const ir::FunctionId callee = graph(side)[call].op->callee;
    if (!callee || !bodies_[side].insert(callee.index).second) return;
    const ir::Module& module = graph(side).module();
    Nodes body;
    for (ir::BlockId block : module[module[callee].body].blocks) {
      std::ranges::copy_if(nodes_of(graph(side), block), std::back_inserter(body), [&](uint32_t node) {
        return mapping_.is_free(side, node) && !is_seen_[side][node];
      });
    }
    nodes.insert(nodes.begin(), body.begin(), body.end());  // The last node of a match gives its result.
  }

  Mapping& mapping_;
  std::array<std::vector<bool>, 2> is_seen_;
  std::array<std::unordered_set<uint32_t>, 2> bodies_;
  std::vector<std::array<uint32_t, 2>> worklist_;
};

bool has_kernels(const Graph& graph) { return !graph.module().facts().kernels.empty(); }

/// A module that has only the code of kernels lists each as an op without operands or results. That op
/// stands for all the launches of the kernel in the other graph.
void match_definitions(Mapping& mapping, Side side) {
  const auto by_kernel = [&](Side of, bool wants_definitions) {
    std::map<std::string_view, Nodes> nodes;
    const ir::Module& module = mapping.graph(of).module();
    for (const ir::Op& op : module.ops()) {
      const uint32_t node = module.id(op).index;
      if ((op.operands.empty() && op.results.empty()) != wants_definitions ||
          mapping.graph(of)[node].kind != Node::Kind::Op)
        continue;
      const std::optional<ir::Launch> launch = module.dialect().launch_of(module, op);
      if (launch && !launch->kernel.empty() && mapping.is_free(of, node))
        nodes[launch->kernel].push_back(node);
    }
    return nodes;
  };
  const std::map<std::string_view, Nodes> definitions = by_kernel(side, true);
  if (definitions.empty()) return;
  for (const auto& [kernel, launches] : by_kernel(1 - side, false)) {
    if (!definitions.contains(kernel)) continue;
    Match match{.reason = Reason::Kernel};
    match.nodes[side] = definitions.at(kernel);
    match.nodes[1 - side] = launches;
    mapping.add(std::move(match));
  }
}

}  // namespace

void match_kernels(Mapping& mapping) {
  for (Side side : {0, 1}) {
    if (has_kernels(mapping.graph(1 - side))) match_definitions(mapping, side);
  }
  if (has_kernels(mapping.graph(0)) || has_kernels(mapping.graph(1))) KernelMatcher(mapping).run();
}

}  // namespace irscope::diff
