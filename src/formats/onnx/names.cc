#include "formats/onnx/names.h"

namespace irscope::formats::onnx {

void Names::open(size_t count) {
  if (bindings_.empty()) bindings_.reserve(count);
  marks_.push_back(hidden_.size());
}

void Names::close() {
  for (; hidden_.size() > marks_.back(); hidden_.pop_back()) *hidden_.back().first = hidden_.back().second;
  marks_.pop_back();
}

void Names::bind(Binding& slot, Binding binding) {
  if (slot.depth != depth()) hidden_.emplace_back(&slot, slot);
  slot = binding;
}

void Names::foresee(Str name, ir::ValueId value) {
  Binding& slot = bindings_[name];
  if (!slot.value || (slot.is_ahead && slot.depth != depth())) bind(slot, {value, depth(), true});
}

Names::Binding Names::define(Str name, ir::ValueId value) {
  Binding& slot = bindings_[name];
  const Binding old = slot;
  bind(slot, {value, depth(), false});
  return old;
}

Names::Binding Names::find(Str name) const {
  const auto found = bindings_.find(name);
  return found == bindings_.end() ? Binding() : found->second;
}

}  // namespace irscope::formats::onnx
