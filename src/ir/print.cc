#include "ir/print.h"

#include <fmt/core.h>

#include "base/text.h"

namespace irscope::ir {
namespace {

class Printer {
 public:
  Printer(const Module& module, std::vector<size_t>* offsets) : module_(module), offsets_(offsets) {}

  std::string run() {
    if (offsets_ != nullptr) offsets_->assign(module_.ops().size(), SIZE_MAX);
    blocks(module_.main(), 0);
    for (const Function& function : module_.functions()) {
      line(0, fmt::format("function @{}{}", function.name.view(), attributes(function.attrs, nullptr)));
      blocks(module_[function.body], 1);
    }
    return std::move(out_);
  }

 private:
  void line(size_t depth, std::string_view text) {
    out_ += std::string(2 * depth, ' ') + printable(text) + "\n";
  }

  std::string use(ValueId id) const {
    if (!id) return "_";
    const Value& value = module_[id];
    if (value.name.empty() && !value.op && value.data != nullptr) return attr_text(Attr::tensor(value.data));
    const char* mark = value.role == ValueRole::Missing ? "?" : "%";
    return mark + (value.name.empty() ? std::to_string(id.index) : value.name.string());
  }

  std::string definition(ValueId id) const {
    std::string text = use(id);
    if (module_[id].type != nullptr) text += ": " + type_text(module_[id].type);
    if (module_[id].role == ValueRole::Weight) text += " weight";
    for (const Flow& flow : module_.flows_into(id)) {
      text += (flow.kind == Flow::Kind::Back ? " <-back " : " <- ") + use(flow.from);
    }
    return text;
  }

  std::string list(std::span<const ValueId> values, std::string (Printer::*show)(ValueId) const) const {
    std::vector<std::string> parts;
    for (ValueId value : values) parts.push_back((this->*show)(value));
    return join(parts, ", ");
  }

  std::string attributes(Attrs attrs, const Op* op) const {
    std::vector<std::string> parts;
    for (const Attr& attr : attrs) {
      if (op != nullptr && module_.dialect().role(*op, attr) >= AttrRole::Optional) continue;
      parts.push_back(attr.name().string() + "=" + attr_text(attr));
    }
    return parts.empty() ? "" : " {" + join(parts, ", ") + "}";
  }

  std::string statement(const Op& op) const {
    std::vector<ValueId> operands;
    for (const Operand& operand : op.operands) operands.push_back(operand.value);
    std::string text = op.results.empty() ? "" : list(op.results, &Printer::definition) + " = ";
    text += fmt::format("{}({})", op.type.view(), list(operands, &Printer::use));
    if (op.callee) text += " @" + module_[op.callee].name.string();
    if (!op.name.empty()) text += " name=" + op.name.string();
    if (!op.scope.empty()) text += " scope=" + op.scope.string();
    if (op.stream) text += fmt::format(" stream={}", *op.stream);
    for (OpId before : op.control_inputs) text += " after=" + module_[before].name.string();
    for (Str origin : op.origins) text += " origin=" + origin.string();
    return text + attributes(op.attrs, &op);
  }

  void blocks(const Region& region, size_t depth) {
    for (BlockId id : region.blocks) {
      const Block& block = module_[id];
      if (!block.arguments.empty() || region.blocks.size() > 1) {
        line(depth, "^(" + list(block.arguments, &Printer::definition) + ")");
      }
      for (OpId op : block.ops) {
        if (offsets_ != nullptr) (*offsets_)[op.index] = out_.size();
        line(depth, statement(module_[op]));
        for (RegionId inner : module_[op].regions) {
          line(depth + 1, module_[inner].name.string() + ":");
          blocks(module_[inner], depth + 2);
        }
      }
      if (!block.yields.empty()) line(depth, "yield " + list(block.yields, &Printer::use));
    }
  }

  const Module& module_;
  std::vector<size_t>* offsets_;
  std::string out_;
};

}  // namespace

std::string print(const Module& module, std::vector<size_t>* offsets) {
  return Printer(module, offsets).run();
}

}  // namespace irscope::ir
