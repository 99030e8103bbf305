#include "ir/saved.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "codec/lazy_bytes.h"
#include "codec/packing.h"
#include "ir/withheld.h"

namespace irscope::ir {

IRSCOPE_PACKED_FIELDS(Dim, size, symbol)
IRSCOPE_PACKED_FIELDS(Type, kind, ranked, dtype, dims, layout, origin, elements, text, hash)
IRSCOPE_PACKED_FIELDS(Value, name, type, data, device, port, attrs, op, block, index, role)
IRSCOPE_PACKED_FIELDS(Operand, value, port, expected, attrs)
IRSCOPE_PACKED_FIELDS(Op, type, name, scope, operands, results, control_inputs, attrs, regions, origins,
                      offset, stream, order, block, callee, launched, kind, is_syntax, is_asynchronous,
                      hides_attrs)
IRSCOPE_PACKED_FIELDS(Block, arguments, ops, yields, jumps, region)
IRSCOPE_PACKED_FIELDS(Region, name, blocks, attrs, owner, function)
IRSCOPE_PACKED_FIELDS(Function, name, body, attrs, is_kernel)
IRSCOPE_PACKED_FIELDS(Flow, kind, from, to, op, slot, block)
IRSCOPE_PACKED_FIELDS(StreamRole, kind, event, is_notification, started, attached, logical, order,
                      is_back_edge)
IRSCOPE_PACKED_FIELDS(Facts, grid_size, partition_count, has_placeholder_dtypes, stores_constants,
                      needs_unique_names, has_exact_numbers, omits_layouts, has_keywords,
                      binds_outputs_by_name, has_logical_streams, how_to_dump_streams, stream_roles, origins,
                      lists_launches, note_on_kernels, how_to_time_kernels, kernels, normalised_names)

/// Reaches into a module for the two classes below.
struct SavedFields {
  /// All but the ops and the warnings, which are changed as they are saved.
  static auto of(auto& module) {
    return std::tie(module.format_, module.values_, module.blocks_, module.regions_, module.functions_,
                    module.flows_, module.facts_, module.missing_controls_, module.partial_);
  }
  static Module load(std::string_view bytes, std::span<const Dialect* const> dialects,
                     const std::function<std::shared_ptr<const Source>(std::string text)>& source_for);
};

namespace {

std::string digest_of(uint64_t hash) { return fmt::format("{:016x}", hash); }

uint64_t hash_of_items(Attrs items) {
  return hash_bytes(attr_text(Attr::group(Attr::Kind::List, items), SIZE_MAX));
}

/// A string, a type or a tensor is written where it first occurs, and by its number from then on. 0 is null.
class ModuleSaver : public Packer<ModuleSaver> {
 public:
  ModuleSaver(const Source& source, bool with_weights) : source_(source), with_weights_(with_weights) {}
  using Packer::put;

  void put(Str text) {
    if (put_number(strings_, text, text.empty())) put(text.view());
  }
  void put(const Type* type) {
    if (put_number(types_, type, type == nullptr)) put(*type);
  }

  void put(const Tensor* tensor) {
    if (!put_number(tensors_, tensor, tensor == nullptr)) return;
    uint32_t storage = 0;
    if (!tensor->bytes.empty())
      storage = storages_.try_emplace(tensor->bytes.data(), storages_.size() + 1).first->second;
    const std::optional<Payload> payload = tensor->elements.empty() ? payload_of(*tensor) : std::nullopt;
    const bool keeps_elements = with_weights_ || !could_be_weights(*tensor);
    const bool keeps_payload = with_weights_ && payload;
    std::string digest = tensor->digest.string();
    if (!tensor->elements.empty()) {
      if (!keeps_elements) digest = digest_of(hash_of_items(tensor->elements));
    } else if (!keeps_payload && !tensor->bytes.empty()) {
      digest = digest_of(hash_lazy_bytes(payload ? payload->bytes : tensor->bytes));
    }
    put_all(tensor->type, keeps_elements ? tensor->elements : Attrs(), tensor->location, storage, digest,
            keeps_payload ? payload->bytes : std::string_view());
  }

  void put(const Attr& attr) {
    put(attr.name());
    if (!with_weights_ && could_be_weights(attr)) {
      const std::string_view bytes =
          attr.kind() == Attr::Kind::Bytes ? attr.as_bytes() : attr.as_str().view();
      const std::string text =
          bytes.empty()
              ? fmt::format("<{}, hash {}>", counted(attr.items().size(), "item"),
                            digest_of(hash_of_items(attr.items())))
              : fmt::format("<{}, hash {}>", counted(bytes.size(), "byte"), digest_of(hash_bytes(bytes)));
      put_all(Attr::Kind::Symbol, made_strings_.intern(text));
      return;
    }
    put(attr.kind());
    using Kind = Attr::Kind;
    if (attr.kind() == Kind::Bool || attr.kind() == Kind::Int) put(attr.as_int());
    if (attr.kind() == Kind::Float) put(attr.as_real());
    if (attr.kind() == Kind::String || attr.kind() == Kind::Symbol) put(attr.as_str());
    if (attr.kind() == Kind::Bytes) put(attr.as_bytes());
    if (attr.kind() == Kind::List || attr.kind() == Kind::Dict) put(attr.items());
    if (attr.kind() == Kind::Type) put(attr.as_type());
    if (attr.kind() == Kind::Tensor) put(attr.as_tensor());
  }

 private:
  /// Returns whether the item is new.
  template <class Key>
  bool put_number(std::unordered_map<Key, size_t>& numbers, Key item, bool is_null) {
    if (is_null) {
      put(0);
      return false;
    }
    const auto [entry, is_new] = numbers.try_emplace(item, numbers.size() + 1);
    put(entry->second);
    return is_new;
  }

  /// Returns nothing if the contents are absent, damaged or strings.
  std::optional<Payload> payload_of(const Tensor& tensor) const try {
    if (tensor.load == nullptr || tensor.bytes.empty()) return std::nullopt;
    Payload payload = tensor.load(tensor, source_);
    return payload.bytes.empty() ? std::nullopt : std::optional(std::move(payload));
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }

  const Source& source_;
  bool with_weights_;
  StringPool made_strings_;
  std::unordered_map<Str, size_t> strings_;
  std::unordered_map<const Type*, size_t> types_;
  std::unordered_map<const Tensor*, size_t> tensors_;
  std::map<const char*, uint32_t> storages_;
};

class ModuleLoader : public Unpacking<ModuleLoader> {
 public:
  ModuleLoader(std::string_view bytes, Arena& arena, StringPool& pool)
      : Unpacking(bytes), arena_(arena), pool_(pool) {}
  using Unpacking::get;

  void get(std::string_view& text) {
    const std::span<const char> copy = arena_.copy(std::span<const char>(next_text()));
    text = {copy.data(), copy.size()};
  }
  template <class T>
  void get(std::span<const T>& items) {
    items = arena_.copy(std::span<const T>(next<std::vector<T>>()));
  }
  void get(Str& text) {
    text = numbered(strings_, [&] { return pool_.intern(next_text()); });
  }
  void get(const Type*& type) {
    type = numbered(types_, [&] { return arena_.make(next<Type>()); });
  }

  void get(const Tensor*& tensor) {
    tensor = numbered(tensors_, [&] {
      Tensor made;
      get_all(made.type, made.elements, made.location, made.storage);
      made.digest = pool_.intern(next_text());
      get(made.bytes);
      if (!made.bytes.empty())
        made.load = [](const Tensor& loaded, const Source& /*source*/) {
          return Payload{nullptr, loaded.bytes};
        };
      return arena_.make(made);
    });
  }

  void get(Attr& attr) {
    const auto name = next<Str>();
    attr = next_attr(next<Attr::Kind>()).named(name);
  }

 private:
  Attr next_attr(Attr::Kind kind) {
    switch (kind) {
      case Attr::Kind::None:
        break;
      case Attr::Kind::Bool:
        return Attr::boolean(next<bool>());
      case Attr::Kind::Int:
        return Attr::integer(next<int64_t>());
      case Attr::Kind::Float:
        return Attr::real(next<double>());
      case Attr::Kind::String:
        return Attr::string(next<Str>());
      case Attr::Kind::Symbol:
        return Attr::symbol(next<Str>());
      case Attr::Kind::Bytes:
        return Attr::bytes(next<std::string_view>());
      case Attr::Kind::List:
      case Attr::Kind::Dict:
        return Attr::group(kind, next<Attrs>());
      case Attr::Kind::Type:
        return Attr::type(next<const Type*>());
      case Attr::Kind::Tensor:
        return Attr::tensor(next<const Tensor*>());
    }
    return {};
  }

  /// An item takes its number before those inside it do.
  template <class T, class Make>
  T numbered(std::vector<T>& items, Make make) {
    const auto number = next<size_t>();
    if (number == items.size()) {
      items.emplace_back();
      const T made = make();
      items[number] = made;
    }
    return items.at(number);
  }

  Arena& arena_;
  StringPool& pool_;
  std::vector<Str> strings_ = {Str()};
  std::vector<const Type*> types_ = {nullptr};
  std::vector<const Tensor*> tensors_ = {nullptr};
};

}  // namespace

std::string save_module(const Module& module, const SaveOptions& options) {
  const KeptText kept = text_without_weights(module);
  ModuleSaver saver(module.source(), options.with_weights);
  saver.put_all(std::ranges::find(options.dialects, &module.dialect()) - options.dialects.begin(), kept.text,
                module.ops().size());
  for (size_t i = 0; i < module.ops().size(); ++i) {
    Op op = module.ops()[i];
    op.offset = kept.offsets[i];
    saver.put(op);
  }
  saver.put(module.warnings().size());
  for (const std::string& warning : module.warnings()) saver.put(without_all(warning, options.folder));
  std::apply([&](const auto&... fields) { saver.put_all(fields...); }, SavedFields::of(module));
  return std::move(saver.bytes);
}

Module SavedFields::load(std::string_view bytes, std::span<const Dialect* const> dialects,
                         const std::function<std::shared_ptr<const Source>(std::string text)>& source_for) {
  Module module;
  ModuleLoader loader(bytes, module.arena_, module.strings_);
  const auto dialect = loader.next<size_t>();
  if (dialect >= dialects.size()) throw Error("the report holds a graph of an unknown dialect");
  module.dialect_ = dialects[dialect];
  module.source_ = source_for(loader.next<std::string>());
  loader.get_all(module.ops_, module.warnings_);
  std::apply([&](auto&... fields) { loader.get_all(fields...); }, of(module));
  module.index();
  return module;
}

Module load_module(std::string_view bytes, std::span<const Dialect* const> dialects,
                   const std::function<std::shared_ptr<const Source>(std::string text)>& source_for) {
  return SavedFields::load(bytes, dialects, source_for);
}

}  // namespace irscope::ir
