#include "formats/ge/assemble.h"

#include <fmt/core.h>

#include <unordered_set>

#include "base/error.h"
#include "base/limits.h"
#include "formats/ge/borders.h"
#include "formats/ge/ops.h"
#include "formats/ge/order.h"

namespace irscope::formats::ge {
namespace {

class Assembler {
 public:
  Assembler(ir::Builder& b, const ModelDef& model)
      : b_(b),
        graphs_(model.graphs),
        nesting_(graphs_.size()),
        spare_results_(b.source().size() / 8 + 1024) {}

  void run() {
    const uint32_t root = graphs_[0].ops.empty() ? 1 : 0;
    if (root >= graphs_.size()) throw ParseError(0, "it holds no graph");
    // In reverse, so that of the graphs that share a name the first is taken first.
    for (size_t i = graphs_.size(); i-- > root;) {
      if (graphs_[i].role != GraphDef::Role::Absorbed) by_name_[graphs_[i].name].push_back(i);
    }
    describe_main(root);
    fill_tree(root, ir::Builder::main_block());
    keep_orphans(root);
    for (const ir::OpId owner : owners_) add_flows(b_, owner);
    set_order(b_, tops_);
  }

 private:
  struct Nesting {
    ir::BlockId block;  ///< None until the graph is given a block.
    uint32_t parent = kNone;
    size_t depth = 0;
  };

  void describe_main(uint32_t root) {
    std::vector<ir::Attr> attrs = graphs_[0].attrs;
    if (root != 0) {
      if (!graphs_[0].name.empty())
        attrs.push_back(ir::Attr::string(graphs_[0].name).named(b_.str("model_name")));
      attrs.insert(attrs.end(), graphs_[root].attrs.begin(), graphs_[root].attrs.end());
    }
    b_[ir::Builder::main_region()].name = graphs_[root].name;
    b_[ir::Builder::main_region()].attrs = b_.store<ir::Attr>(attrs);
  }

  /// Fills `block` with the graph `top`, and new regions with all that it owns.
  void fill_tree(uint32_t top, ir::BlockId block) {
    nesting_[top].block = block;
    tops_.push_back(block);
    std::vector<uint32_t> queue = {top};
    for (size_t next = 0; next < queue.size(); ++next) {
      const uint32_t graph = queue[next];
      const size_t first = b_.op_count();
      add_ops(b_, graphs_[graph], nesting_[graph].block, spare_results_);
      for (size_t i = 0; i < graphs_[graph].ops.size(); ++i) {
        const std::vector<SubgraphRef>& children = graphs_[graph].ops[i].children;
        const ir::OpId owner(first + i);
        for (size_t k = 0; k < children.size(); ++k) {
          const uint32_t child = claim(children[k], b_[owner], graph);
          if (child == kNone) continue;
          nesting_[child] = {add_body(owner, children[k], k, graphs_[child]), graph,
                             nesting_[graph].depth + 1};
          queue.push_back(child);
        }
        if (!b_[owner].regions.empty()) owners_.push_back(owner);
      }
    }
  }

  uint32_t find_graph(const SubgraphRef& child) {
    if (child.graph != kNone) return child.graph;
    const auto found = by_name_.find(child.name);
    if (found == by_name_.end()) return kNone;
    std::vector<uint32_t>& candidates = found->second;
    while (candidates.size() > 1 && nesting_[candidates.back()].block) candidates.pop_back();
    return candidates.back();
  }

  /// Finds the graph that `child` refers to and checks that `owner`, an op of the graph `parent`, can own it.
  /// Otherwise it warns and returns kNone.
  uint32_t claim(const SubgraphRef& child, const ir::Op& owner, uint32_t parent) {
    if (child.name.empty() && child.graph == kNone) return kNone;
    const uint32_t graph = find_graph(child);
    const auto message = [&](std::string_view reason) {
      return fmt::format("{} has the subgraph {}, {}", in_quotes(owner.name), in_quotes(child.name), reason);
    };
    if (graph == kNone) {
      b_.add_error(owner.offset, message("which is not in the file"));
    } else if (nesting_[graph].block) {
      while (parent != kNone && parent != graph) parent = nesting_[parent].parent;
      b_.warn(owner.offset,
              message(parent == graph ? "which holds the op itself" : "which another op owns already"));
    } else if (nesting_[parent].depth + 1 >= kMaxNesting) {
      b_.warn(owner.offset, message("which is nested too deeply"));
    } else {
      return graph;
    }
    return kNone;
  }

  ir::BlockId add_body(ir::OpId owner, const SubgraphRef& child, size_t index, const GraphDef& graph) {
    const ir::RegionId region = b_.add_region(owner, region_name(b_[owner], child, index));
    std::vector<ir::Attr> attrs = graph.attrs;
    attrs.push_back(ir::Attr::string(graph.name).named(b_.str("_graph_name")));
    b_[region].attrs = b_.store<ir::Attr>(attrs);
    if (b_[owner].kind == ir::OpKind::Unknown) b_[owner].kind = ir::OpKind::Call;
    return b_.add_block(region);
  }

  /// Turns the graphs that have no owner into functions. Those that no op names go first, so that they can
  /// claim their own subgraphs.
  void keep_orphans(uint32_t root) {
    std::unordered_set<Str> named;
    for (const GraphDef& graph : graphs_) {
      for (const OpDef& op : graph.ops) {
        for (const SubgraphRef& child : op.children) named.insert(child.name);
      }
    }
    for (const bool is_named : {false, true}) {
      for (uint32_t i = root; i < graphs_.size(); ++i) {
        const GraphDef& graph = graphs_[i];
        if (nesting_[i].block || named.contains(graph.name) != is_named) continue;
        if (graph.role == GraphDef::Role::Absorbed) continue;
        if (graph.role == GraphDef::Role::Subgraph) {
          b_.warn(graph.offset,
                  fmt::format("found no owner for the subgraph {}; it is kept apart", in_quotes(graph.name)));
        }
        const ir::FunctionId function = b_.add_function(graph.name);
        b_[function].attrs = b_.store<ir::Attr>(graph.attrs);
        fill_tree(i, b_.add_block(b_[function].body));
      }
    }
  }

  ir::Builder& b_;
  const std::deque<GraphDef>& graphs_;
  std::vector<Nesting> nesting_;
  std::unordered_map<Str, std::vector<uint32_t>> by_name_;
  std::vector<ir::OpId> owners_;
  std::vector<ir::BlockId> tops_;  // The blocks of the main graph and of each function.
  size_t spare_results_;
};

}  // namespace

void assemble(ir::Builder& b, const ModelDef& model) { Assembler(b, model).run(); }

}  // namespace irscope::formats::ge
