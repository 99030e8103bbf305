#include "formats/tvm/relax_reader.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/digests.h"
#include "formats/tvm/inputs.h"
#include "formats/tvm/relax_dialect.h"
#include "formats/tvm/relax_function.h"
#include "formats/tvm/relax_split.h"
#include "formats/tvm/relax_terms.h"
#include "formats/tvm/tir.h"

namespace irscope::formats::tvm {
namespace {

/// `text` with `indent` columns taken off each line but the first.
std::string dedented(std::string_view text, size_t indent) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.empty()) continue;
    plain.append(plain.empty() ? "" : "\n")
        .append(line.substr(std::min({indent, line.find_first_not_of(' '), line.size()})));
  }
  return plain;
}

class RelaxReader {
 public:
  RelaxReader(ir::Builder& builder, const Section& piece)
      : b_(builder),
        graph_(builder),
        text_(builder.source().bytes().substr(0, piece.end)),
        begin_(piece.begin) {}

  /// `lowered` may be null.
  void read(const LoweredKernels* lowered) {
    outline();
    if (lowered != nullptr) replace_kernels(*lowered);
    const Member* main = choose_main();
    for (const Member& member : functions_) {
      if (&member != main || mentioned_.contains(member.name))
        globals_.functions[member.name] = graph_.add_function(member.name);
    }
    for (const Member& member : functions_) read_function(member);
    if (main == nullptr) list_kernels();
    if (first_error_ && b_.op_count() == 0 && b_[ir::Builder::main_block()].arguments.empty()) {
      throw ParseError(*first_error_);
    }
    graph_.finish();
    if (metadata_) read_script_metadata(b_, *metadata_, globals_.constants);
    describe_module(main);
  }

  /// The functions that nothing calls, apart from the main one.
  std::vector<ir::FunctionId> other_entries() const {
    std::vector<ir::FunctionId> entries;
    for (const auto& [name, function] : globals_.functions) {
      if (!mentioned_.contains(name)) entries.push_back(function);
    }
    return entries;
  }

 private:
  struct Member {
    std::string_view name;
    size_t begin = 0;
    size_t end = 0;
    bool is_private = false;
  };

  void add_error(const ParseError& error) {
    b_.add_error(error.offset(), error.what());
    if (!first_error_) first_error_ = error;
  }

  /// Finds the globals, which may be used before they are defined.
  void outline() {
    for (ScriptLine line = python_syntax::line_from(text_, begin_); !line.text.empty();) {
      size_t end = line.end();
      const Decorator decorator = decorator_of(line);
      if (const auto metadata = script_metadata(text_, line)) {
        metadata_ = metadata;
        end = std::min(text_.find('\n', metadata->data() + metadata->size() - text_.data()), text_.size());
      } else if (line.text.starts_with("class ")) {
        globals_.module_names.insert(leading_word(line.text.substr(6)));
      } else if (is_stray(line)) {
        imports_relax_ = imports_relax_ || line.text.ends_with("import relax as R");
      } else if (decorator != Decorator::Module && !line.text.starts_with("from ") &&
                 !line.text.starts_with("import ")) {
        end = script_block_end(text_, line);
        add_member(decorator, line, end);
      }
      line = python_syntax::line_from(text_, end);
    }
  }

  void add_member(Decorator decorator, const ScriptLine& line, size_t end) {
    const std::string_view text = text_.substr(line.begin, end - line.begin);
    const size_t def = text.find("def ");
    const std::string_view name = def != std::string_view::npos ? leading_word(text.substr(def + 4)) : "";
    if (decorator != Decorator::None && !name.empty() && !names_.insert(name).second) {
      add_error({line.begin, "the module already has a function named " + std::string(name)});
    } else if (decorator == Decorator::Relax) {
      functions_.push_back({name, line.begin, end, contains(line.text, "private=True")});
      note_mentions(text);
    } else if (decorator == Decorator::Tir || (line.text.starts_with('@') && !name.empty())) {
      globals_.kernels[name] = {b_.str(dedented(text, line.indent)), line.begin};
    } else {
      try {
        read_declaration(Script(text_.substr(0, end), line.begin));
      } catch (const ParseError& error) {
        add_error(error);
      }
    }
  }

  /// The code that runs on a device is split off into functions whose names go on with "_kernel".
  void replace_kernels(const LoweredKernels& lowered) {
    for (auto& [name, kernel] : globals_.kernels) {
      const std::string device_name = std::string(name) + "_kernel";
      std::vector<std::string> parts;
      for (auto entry = lowered.functions.lower_bound(name);
           entry != lowered.functions.end() && entry->first.starts_with(name); ++entry) {
        if (entry->first != name &&
            (!entry->first.starts_with(device_name) || globals_.kernels.contains(entry->first)))
          continue;
        const std::string_view text =
            b_.source().bytes().substr(entry->second.begin, entry->second.end - entry->second.begin);
        parts.push_back(dedented(trim(text), kSpaceChars.skip(text)));
      }
      if (!parts.empty()) kernel.text = b_.str(join(parts, "\n"));
    }
  }

  void note_mentions(std::string_view function) {
    for (std::string_view owner : globals_.module_names) {
      const std::string prefix = std::string(owner) + ".";
      for (size_t at = function.find(prefix); at != std::string_view::npos;
           at = function.find(prefix, at + 1)) {
        mentioned_.insert(leading_word(function.substr(at + prefix.size(), 1024)));
      }
    }
  }

  /// Reads the declaration of a symbolic dim, an external function or the module's attributes.
  void read_declaration(Script in) {
    const Expr first = in.expression();
    if (in.accept("=")) {
      const Expr value = in.expression();
      if (relax_name(value.callee()) == "ExternFunc") {
        globals_.kernels[first.text] = {b_.str(value.text), in.offset_of(first)};
      } else {
        globals_.symbols.insert(first.text);
      }
    } else if (first.callee().starts_with("I.module_")) {
      for (const Expr& argument : first.arguments()) {
        std::ranges::copy(relax_attr(b_, argument).items(), std::back_inserter(attrs_));
      }
    } else if (first.text != "pass" && first.kind != Expr::Kind::String) {
      throw ParseError(in.offset_of(first), "expected a function or the module's attributes");
    }
    in.end_statement();
  }

  const Member* choose_main() const {
    const auto is_entry = [&](const Member& member) {
      return !mentioned_.contains(member.name) && !member.is_private &&
             !member.name.ends_with("transform_params");
    };
    size_t largest = 0;
    for (const Member& member : functions_)
      largest = std::max(largest, is_entry(member) ? member.end - member.begin : 0);
    const auto priority = [&](const Member& member) {
      return std::tuple(member.name == "main", member.name == "forward", is_entry(member),
                        !mentioned_.contains(member.name), !member.is_private,
                        is_about_as_large(member.end - member.begin, largest), member.name);
    };
    return functions_.empty() ? nullptr : &*std::ranges::max_element(functions_, {}, priority);
  }

  void read_function(const Member& member) {
    const auto found = globals_.functions.find(member.name);
    const ir::FunctionId function = found != globals_.functions.end() ? found->second : ir::FunctionId();
    try {
      read_relax_function(Script(text_.substr(0, member.end), member.begin), graph_, globals_, function);
    } catch (const ParseError& error) {
      graph_.abandon();
      add_error(error);
    }
  }

  /// A module of TIR alone has no graph, so each of its functions stands by itself.
  void list_kernels() {
    if (imports_relax_) add_error({text_.size(), "the module ends before its first Relax function"});
    for (auto& [name, kernel] : globals_.kernels) {
      const ir::OpId op = b_.add_op(ir::Builder::main_block(), "prim_func", kernel.offset);
      const ir::Attr text = ir::Attr::string(kernel.text).named(b_.str("tir"));
      b_[op].name = b_.str(name);
      b_[op].kind = kind_of_tir(kernel.text);
      b_[op].attrs = b_.store<ir::Attr>({&text, 1});
      kernel.is_used = true;
    }
  }

  void describe_module(const Member* main) {
    ir::Attrs own = b_[ir::Builder::main_region()].attrs;
    // The main graph cannot be called, so a main function that something calls was read as any other.
    const auto called = main != nullptr ? globals_.functions.find(main->name) : globals_.functions.end();
    if (called != globals_.functions.end() && !b_[b_[called->second].body].blocks.empty()) {
      forward_to(b_, ir::Builder::main_block(), called->second, main->begin);
      own = b_[called->second].attrs;
    }
    attrs_.insert(attrs_.begin(), own.begin(), own.end());
    for (const auto& [name, kernel] : globals_.kernels) {
      if (!kernel.is_used) attrs_.push_back(ir::Attr::string(kernel.text).named(b_.str(name)));
    }
    ir::Region& region = b_[ir::Builder::main_region()];
    region.attrs = b_.store<ir::Attr>(attrs_);
    if (main != nullptr) region.name = b_.str(main->name);
  }

  ir::Builder& b_;
  Graph graph_;
  RelaxGlobals globals_;
  std::string_view text_;
  size_t begin_;
  std::vector<Member> functions_;
  std::unordered_set<std::string_view> names_;
  std::unordered_set<std::string_view> mentioned_;  // The globals that Relax functions refer to.
  std::vector<ir::Attr> attrs_;
  std::optional<std::string_view> metadata_;
  std::optional<ParseError> first_error_;
  bool imports_relax_ = false;
};

/// In every entry point, the attribute `num_input` says where the weights start.
void assign_relax_roles(ir::Builder& builder, std::span<const ir::FunctionId> other_entries,
                        std::span<const std::string> inputs) {
  const auto mark_weights = [&](ir::BlockId block, ir::Attrs attrs) {
    const ir::Attr* count = ir::find_attr(attrs, "num_input");
    for (ir::ValueId id : builder[block].arguments) {
      if (count != nullptr && count->is_number() && builder[id].index >= count->as_int())
        builder[id].role = ir::ValueRole::Weight;
    }
  };
  for (ir::FunctionId function : other_entries) {
    for (ir::BlockId block : builder[builder[function].body].blocks)
      mark_weights(block, builder[function].attrs);
  }
  const std::vector<ir::ValueId>& parameters = builder[ir::Builder::main_block()].arguments;
  if (!inputs.empty()) {
    assign_roles(builder, parameters, inputs);
    return;
  }
  for (ir::ValueId id : parameters) builder[id].role = ir::ValueRole::Input;
  mark_weights(ir::Builder::main_block(), builder[ir::Builder::main_region()].attrs);
}

}  // namespace

ir::Module read_relax(std::shared_ptr<const Source> source, const Piece& piece, const ReadOptions& options) {
  ir::Builder builder("relax", relax_dialect(), std::move(source));
  const auto* lowered = static_cast<const LoweredKernels*>(piece.index.get());
  const Section graph = lowered != nullptr ? lowered->graph : Section{piece.begin, piece.end};
  RelaxReader reader(builder, graph);
  reader.read(lowered);
  if (!piece.label.is_aside) assign_relax_roles(builder, reader.other_entries(), options.inputs);
  read_digests(builder, graph.begin, graph.end);
  return std::move(builder).finish();
}

}  // namespace irscope::formats::tvm
