#include "formats/torch/wrapper.h"

#include <fmt/core.h>

#include "base/text.h"
#include "ir/dialect.h"

namespace irscope::formats::torch {
namespace {

constexpr std::string_view kTripleQuote = "'''";

std::optional<std::string_view> dims_of_tuple(const Expr* tuple) {
  if (tuple == nullptr || !tuple->is_sequence() || tuple->text.size() < 2) return std::nullopt;
  return tuple->text.substr(1, tuple->text.size() - 2);
}

std::string_view dtype_among(std::span<const Expr> arguments) {
  for (const Expr& argument : arguments) {
    if (argument.kind == Expr::Kind::Name && argument.text.starts_with("torch."))
      return argument.text.substr(6);
  }
  return "";
}

/// The last word of each parameter of a signature, in C++ or Python. `text` starts after the bracket.
std::vector<std::string_view> parameter_names(std::string_view text) {
  std::vector<std::string_view> names;
  for (std::string_view parameter : split(text.substr(0, text.find(')')), ',')) {
    const size_t colon = contains(parameter, "::") ? std::string_view::npos : parameter.find(':');
    const std::vector<std::string_view> words = words_in(parameter.substr(0, colon));
    if (!words.empty()) names.push_back(words.back());
  }
  return names;
}

/// A log may indent the whole file, and `margin` is that indentation.
KernelCode kernel_of(std::string_view name, std::string_view body, std::string_view margin) {
  KernelCode kernel = {name};
  for (std::string_view line : lines_of(trim(body)))
    kernel.text.append(line.substr(line.starts_with(margin) ? margin.size() : 0)).append("\n");
  for (const std::string& start :
       {fmt::format("def {}(", name), std::string("def triton_("), std::string(" kernel(")}) {
    if (const size_t at = body.find(start); at != std::string_view::npos && kernel.parameters.empty())
      kernel.parameters = parameter_names(body.substr(at + start.size()));
  }
  if (const size_t at = body.find("RecordFunctionHandle "); at != std::string_view::npos) {
    const std::vector<std::string_view> parts = split(body.substr(at, body.find('\n', at) - at), '"');
    if (parts.size() > 1) kernel.profile_name = parts[1];
  }
  return kernel;
}

bool is_library_call(std::string_view callee) {
  return callee.starts_with("extern_kernels.") || callee.starts_with("torch.ops.") ||
         callee.starts_with("aten.") || callee.starts_with("inductor_ops.") ||
         callee.starts_with("_quantized.");
}

class WrapperParser {
 public:
  explicit WrapperParser(std::string_view text) : text_(text) {}

  Wrapper parse(size_t begin) {
    Line line = line_from(text_, begin);
    margin_ = text_.substr(line.begin - line.indent, line.indent);
    while (!line.text.empty() && !line.text.starts_with("if __name__")) line = line_from(text_, visit(line));
    if (!has_call_) throw ParseError(line.begin, "Inductor's output ends before its function 'call'");
    if (!has_returned_)
      wrapper_.errors.emplace_back(line.begin, "the function 'call' ends before it returns");
    return std::move(wrapper_);
  }

 private:
  /// A name for some or all of a piece of memory.
  struct Variable {
    uint32_t storage = 0;
    BufferType type;
    bool is_part = false;  // Writing it leaves the rest of the storage as it is.
  };

  /// Returns the offset after what it has read.
  size_t visit(const Line& line) {
    const bool is_top = line.indent <= margin_.size();
    if (line.text.starts_with('#')) {
      note_comment(line.text);
    } else if (is_top && (line.text == R"(r""")" || line.text == R"(""")")) {
      // A script that tunes the kernels is quoted at the top, with all their launches.
      const size_t end = text_.find(R"(""")", line.end());
      return end != std::string_view::npos ? end + 3 : text_.size();
    } else if (is_top && contains(line.text, " = ") && contains(line.text, kTripleQuote)) {
      return read_kernel(line);
    } else if (line.text.starts_with("def ")) {
      function_ = words_in(line.text.substr(4, 200)).empty() ? "" : words_in(line.text.substr(4, 200))[0];
      if (function_ == "call") wrapper_.offset = line.begin;
      has_call_ |= function_ == "call";
    } else if (!is_top && !function_.empty()) {
      try {
        read_statement(line);
      } catch (const ParseError& error) {
        if (may_launch(line.text)) wrapper_.errors.push_back(error);
      }
    }
    return line.end();
  }

  void note_comment(std::string_view comment) {
    constexpr std::string_view kHandles = "# [Provenance debug handles] ";
    if (comment.starts_with(kHandles)) handle_ = comment.substr(kHandles.size());
    if (contains(comment, "Source Nodes: [")) source_nodes_ = comment.substr(0, comment.find(']'));
  }

  size_t read_kernel(const Line& line) {
    const size_t begin = line.begin + line.text.find(kTripleQuote) + kTripleQuote.size();
    const size_t end = text_.find(kTripleQuote, begin);
    if (end == std::string_view::npos) return text_.size();
    const std::string_view name = line.text.substr(0, line.text.find(' '));
    kernel_indices_[name] = wrapper_.kernels.size();
    wrapper_.kernels.push_back(kernel_of(name, text_.substr(begin, end - begin), margin_));
    source_nodes_ = {};
    return std::min(text_.find('\n', end), text_.size());
  }

  uint32_t kernel_called(std::string_view callee) const {
    const auto found =
        kernel_indices_.find(callee.substr(0, callee.size() - (callee.ends_with(".run") ? 4 : 0)));
    return found != kernel_indices_.end() ? found->second : kNone;
  }

  bool may_launch(std::string_view line) const {
    const std::string_view head = line.substr(0, line.find('('));
    const std::string_view callee = head.substr(head.rfind(' ') + 1);
    return is_library_call(callee) || kernel_called(callee) != kNone;
  }

  void read_statement(const Line& line) {
    const size_t equals = line.text.substr(0, line.text.find('(')).find(" = ");
    const bool is_return = line.text.starts_with("return ");
    const std::string_view target = equals != std::string_view::npos ? line.text.substr(0, equals) : "";
    const size_t keyword = is_return ? 7 : 0;
    const size_t start = target.empty() ? keyword : equals + 3;
    if (line.text.starts_with("del ") || line.text.ends_with(':')) return;
    Expr expr = Parser(text_.substr(0, line.end()), line.begin + start, Style::FxCode).expression();
    const std::string_view callee = expr.callee();
    if (is_return) {
      if (function_ == "call") read_outputs(expr);
    } else if (expr.text == "args" && function_ == "call") {
      for (std::string_view name : words_in(target)) wrapper_.inputs.push_back(input_named(name));
    } else if (expr.text == "args" && function_.starts_with("partition_")) {
      // The function `call` comes after the parts that it calls.
      for (std::string_view name : words_in(target)) input_named(name);
    } else if (callee.starts_with("assert_") || callee == "rand_strided") {
      read_types(expr, target);
    } else if (is_library_call(callee) || kernel_called(callee) != kNone) {
      read_launch(std::move(expr), target, line.begin);
    } else if (!target.empty()) {
      read_assignment(target, expr, line.text.ends_with("# alias"));
    }
  }

  uint32_t add_contents(Contents contents) {
    wrapper_.contents.push_back(contents);
    return wrapper_.contents.size() - 1;
  }

  void add_variable(std::string_view name, BufferType type, uint32_t contents) {
    variables_[name] = {static_cast<uint32_t>(storages_.size()), type};
    storages_.push_back(contents);
  }

  uint32_t input_named(std::string_view name) {
    if (variables_.contains(name) && !inputs_.contains(name)) return kNone;
    const auto [found, is_new] = inputs_.try_emplace(name, wrapper_.contents.size());
    if (is_new) add_variable(name, {}, add_contents({name}));
    return found->second;
  }

  std::optional<Variable> variable_of(const Expr& expr) const {
    if (expr.kind == Expr::Kind::Name) {
      const auto found = variables_.find(expr.text);
      return found != variables_.end() ? std::optional(found->second) : std::nullopt;
    }
    const bool is_view = expr.callee() == "reinterpret_tensor";
    const bool passes_on =
        is_view || expr.callee() == "aten.view.dtype" || expr.callee().starts_with("copy_");
    std::optional<Variable> base =
        passes_on && !expr.arguments().empty() ? variable_of(expr.arguments()[0]) : std::nullopt;
    if (base && is_view) base->type.dims = dims_of_tuple(expr.argument("", 1));
    return base;
  }

  Reference reference_to(const Variable& variable, const Expr& expr) const {
    return {storages_[variable.storage], variable.type, std::to_address(expr.text.begin())};
  }

  void set_type(std::string_view name, BufferType type) {
    const auto merge = [&](BufferType& known) {
      known = {known.dtype.empty() ? type.dtype : known.dtype, known.dims ? known.dims : type.dims};
    };
    if (const auto input = inputs_.find(name); input != inputs_.end())
      merge(wrapper_.contents[input->second].type);
    const auto found = variables_.find(name);
    if (found == variables_.end()) return;
    merge(found->second.type);
    const uint32_t contents = storages_[found->second.storage];
    if (contents != kNone && wrapper_.contents[contents].name == name)
      merge(wrapper_.contents[contents].type);
  }

  void read_types(const Expr& call, std::string_view target) {
    const std::span<const Expr> arguments = call.arguments();
    if (arguments.size() < 2) return;
    if (!target.empty()) {
      set_type(target, {dtype_among(arguments), dims_of_tuple(arguments.data())});
    } else if (!arguments[0].is_sequence()) {
      set_type(arguments[0].text, {dtype_among(arguments), dims_of_tuple(&arguments[1])});
    }
    for (size_t i = 0; target.empty() && i < std::min(arguments[0].items.size(), arguments[1].items.size());
         ++i)
      set_type(arguments[0].items[i].text, {"", dims_of_tuple(&arguments[1].items[i])});
  }

  void read_assignment(std::string_view target, const Expr& expr, bool is_alias) {
    if (contains(expr.callee(), "empty")) {
      add_variable(target, {dtype_among(expr.arguments()), dims_of_tuple(expr.argument("", 0))}, kNone);
    } else if (std::optional<Variable> same = variable_of(expr)) {
      same->is_part = is_alias;
      variables_[target] = *same;
    } else if (const std::optional<Variable> tuple =
                   expr.kind == Expr::Kind::Index ? variable_of(expr.items[0]) : std::nullopt) {
      const uint32_t whole = storages_[tuple->storage];
      const uint32_t writer = whole != kNone ? wrapper_.contents[whole].writer : kNone;
      const std::optional<int64_t> index = parse_int(expr.items[1].text);
      if (writer == kNone || !index || *index < 0) return;
      std::erase(wrapper_.launches[writer].writes, whole);
      wrapper_.launches[writer].writes.push_back(add_contents({target, {}, writer, *index}));
      add_variable(target, {}, wrapper_.contents.size() - 1);
    }
  }

  void add_reads(const Expr& expr, WrapperLaunch& launch) const {
    if (const std::optional<Variable> variable = variable_of(expr)) {
      launch.reads.push_back(reference_to(*variable, expr));
    } else if (expr.is_sequence()) {
      for (const Expr& item : expr.items) add_reads(item, launch);
    }
  }

  void read_launch(Expr call, std::string_view target, size_t offset) {
    const uint32_t kernel = kernel_called(call.callee());
    const auto index = static_cast<uint32_t>(wrapper_.launches.size());
    WrapperLaunch launch = {kernel != kNone ? wrapper_.kernels[kernel].name : call.callee(), kernel,
                            std::exchange(handle_, {}), std::exchange(source_nodes_, {}), offset};
    const std::span<const std::string_view> parameters =
        kernel != kNone ? std::span(wrapper_.kernels[kernel].parameters) : std::span<std::string_view>();
    const bool is_in_place = kernel == kNone && (launch.name.ends_with('_') || contains(launch.name, "_."));
    std::map<uint32_t, Contents> written;
    for (size_t i = 0; i < call.arguments().size(); ++i) {
      const Expr& argument = call.arguments()[i];
      const std::optional<Variable> variable = variable_of(argument);
      const std::string_view parameter = i < parameters.size() ? parameters[i] : "";
      const bool is_known_input = parameter.starts_with("in_ptr");
      const bool only_writes = variable && (argument.key == "out" || parameter.starts_with("out_ptr") ||
                                            (!is_known_input && storages_[variable->storage] == kNone));
      if (!only_writes || variable->is_part) add_reads(argument, launch);
      if (!only_writes && !(variable && (parameter.starts_with("in_out_ptr") || (is_in_place && i == 0))))
        continue;
      written.try_emplace(variable->storage,
                          Contents{argument.kind == Expr::Kind::Name ? argument.text : "",
                                   variable->is_part ? BufferType() : variable->type, index});
    }
    std::erase_if(launch.reads, [](const Reference& read) { return read.contents == kNone; });
    for (const auto& [storage, contents] : written)
      launch.writes.push_back(storages_[storage] = add_contents(contents));
    if (!target.empty() && launch.writes.empty()) {
      launch.writes.push_back(add_contents({target, {}, index}));
      add_variable(target, {}, launch.writes[0]);
    }
    launch.call = std::move(call);
    wrapper_.launches.push_back(std::move(launch));
  }

  void read_outputs(const Expr& tuple) {
    for (const Expr& item : tuple.items) {
      const std::optional<Variable> variable = variable_of(item);
      wrapper_.outputs.push_back(variable ? reference_to(*variable, item) : Reference());
    }
    has_returned_ = true;
  }

  std::string_view text_;
  std::string_view margin_;
  Wrapper wrapper_;
  std::map<std::string_view, uint32_t> kernel_indices_;
  std::map<std::string_view, Variable> variables_;
  std::map<std::string_view, uint32_t> inputs_;
  std::vector<uint32_t> storages_;  // What each piece of memory holds now.
  std::string_view function_;
  std::string_view handle_;  // This and the next are from the comments before a launch.
  std::string_view source_nodes_;
  bool has_call_ = false;
  bool has_returned_ = false;
};

}  // namespace

std::string BufferType::annotation() const {
  return dtype.empty() || !dims ? "" : fmt::format("{}[{}]", dtype, *dims);
}

bool starts_output_code(std::string_view line) {
  return line.starts_with("# AOT ID: [") || line == "from ctypes import c_void_p, c_long";
}

Wrapper parse_wrapper(std::string_view text, size_t begin) {
  Wrapper wrapper = WrapperParser(text).parse(begin);
  std::erase(wrapper.inputs, kNone);
  return wrapper;
}

}  // namespace irscope::formats::torch
