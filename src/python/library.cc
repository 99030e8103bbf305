// The C functions that python/irscope/_library.py calls through ctypes. A C interface needs no Python to
// build, so one library serves any interpreter, whether the package is installed or runs from a checkout.

#include "base/error.h"
#include "codec/companions.h"
#include "codec/truncation.h"
#include "graph.h"
#include "questions/question.h"
#include "questions/view.h"
#include "read_ahead.h"
#include "series/stage_text.h"
#include "server/server.h"

namespace irscope::python {
namespace {

/// Whatever Python holds a pointer to, until it calls `irscope_release`.
struct Handle {
  virtual ~Handle() = default;
};

struct Compilation : Handle {
  explicit Compilation(const questions::ViewAnswer& view)
      : watcher(view.watcher),
        watched(view.watcher->current()),
        host(view.given.host),
        port(static_cast<int>(view.given.port)),
        file_stamps(list_of(series().stages(),
                            [](const series::Stage& stage) { return stamp_of_file(stage.path); })) {}

  const series::Series& series() const { return watched->workspace->series(); }

  /// Whether the files have been written since they were opened. With `only`, just that stage and the one
  /// before it in the main line count, which spares a loop over thousands of files a look at each.
  bool has_changed(std::optional<size_t> only) const {
    const auto has_stage_changed = [&](size_t stage) {
      const std::string& path = series().stages().at(stage).path;
      const uint64_t stamp = stamp_of_file(path);
      return (stamp != 0 && stamp != file_stamps[stage]) ||
             stamp_of_companions(path) != watched->companion_stamps.at(path);
    };
    if (!only)
      return watcher->stamp_of_paths() != paths_stamp || std::ranges::any_of(main_line, has_stage_changed);
    const auto later = std::ranges::lower_bound(main_line, *only);
    return has_stage_changed(*only) || (later != main_line.begin() && has_stage_changed(*std::prev(later)));
  }

  /// The server's threads read files outside any call, and those that compare stages outlast the server.
  mutable std::optional<platform::TruncationGuard> serving_guard;
  std::shared_ptr<workspace::Watcher> watcher;
  std::shared_ptr<const workspace::Watched> watched;
  std::string host;
  int port;
  std::vector<uint64_t> file_stamps;
  uint64_t paths_stamp = watcher->stamp_of_paths();
  std::vector<size_t> main_line = series().main_line();
  mutable ReadAhead read_ahead{watched->workspace};
};

struct OpenGraph : Handle, Graph {
  using Graph::Graph;
};

struct Serving : Handle {
  explicit Serving(const Compilation& compilation)
      : server(compilation.watcher, compilation.host, compilation.port, true) {}

  server::Server server;
};

/// One value of one option, which is text or a compilation. With neither, the option is reset to its default.
struct Argument {
  const char* name;  // It is empty for a compilation that only hands down its settings.
  const char* text;
  Compilation* compilation;
  int64_t stage;  // It is -1 for the whole compilation.
};

struct Bytes {
  const char* data = nullptr;
  size_t size = 0;
};

struct Reply {
  Bytes error;
  Bytes json;
  Bytes diagnostics;
  Bytes extra;                // The answer as text, or a tensor's elements.
  Handle* handle = nullptr;   // A new one, for the caller to release.
  Handle* storage = nullptr;  // It owns the bytes.
};

struct Storage : Handle {
  std::string error;
  Output json;
  Output diagnostics;
  std::string extra;
  std::unique_ptr<Handle> handle;
};

template <class Work>
void reply_to(Reply& reply, Work work) {
  auto storage = std::make_unique<Storage>();
  try {
    const platform::TruncationGuard guard;
    work(*storage);
  } catch (const std::bad_alloc&) {
    storage->error = "out of memory";
  } catch (const std::exception& error) {
    storage->error = printable(error.what());
  }
  const auto bytes = [](const std::string& text) { return Bytes{text.data(), text.size()}; };
  reply = {bytes(storage->error), bytes(storage->json.text()), bytes(storage->diagnostics.text()),
           bytes(storage->extra), storage->error.empty() ? storage->handle.release() : nullptr};
  reply.storage = storage.release();
}

void set_arguments(std::span<const Argument> arguments, bool reads_many_stages, questions::Request& request) {
  const auto first = std::ranges::find_if(arguments, &Argument::compilation);
  if (first != arguments.end()) request.inherit(first->compilation->watched->workspace->settings());
  for (const Argument& argument : arguments) {
    if (*argument.name == '\0') continue;
    questions::Option& option = request[argument.name];
    if (const Compilation* compilation = argument.compilation) {
      const std::optional<size_t> stage =
          argument.stage < 0 ? std::nullopt : std::optional<size_t>(argument.stage);
      if (stage) compilation->read_ahead.note_use(*stage);
      option.set(questions::Input{compilation->watcher->paths(), compilation->watched->workspace, stage,
                                  compilation->has_changed(reads_many_stages ? std::nullopt : stage)});
    } else if (argument.text != nullptr) {
      option.set(argument.text);
    } else {
      option.reset();
      option.is_given = true;
    }
  }
}

void ask(std::string_view question, std::span<const Argument> arguments, bool with_text, Storage& storage) {
  questions::Request request(questions::question_named(question));
  set_arguments(arguments, ir::is_among(question, "history passes profile streams"), request);
  request.answer([&](const questions::Answer& answer) {
    answer.write_each_key(storage.json);
    if (const auto* view = dynamic_cast<const questions::ViewAnswer*>(&answer))
      storage.handle = std::make_unique<Compilation>(*view);
    Output text;
    if (with_text) answer.print({text});
    storage.extra = text.text();
  });
  JsonWriter json(storage.diagnostics);
  write_json(request.context.diagnostics, json);
}

void call_compilation(const Compilation& compilation, std::string_view method, size_t number,
                      const char* text, Storage& storage) {
  if (method == "find") {
    storage.json << compilation.series().find(text);
  } else if (method == "text") {
    const series::OpenPiece open = series::open_piece(compilation.series().stages().at(number));
    storage.json << open.piece.begin;
    storage.extra = open.source->bytes().substr(open.piece.begin, open.piece.end - open.piece.begin);
  } else if (method == "has_changed") {
    JsonWriter(storage.json)
        .value(compilation.has_changed(number == SIZE_MAX ? std::nullopt : std::optional(number)));
  } else if (method == "read") {
    compilation.read_ahead.note_use(number);
    const std::shared_ptr<const workspace::Inferred> shapes = compilation.watched->workspace->shapes(number);
    check_truncation(shapes->module().source().bytes());
    auto graph = std::make_unique<OpenGraph>(shapes);
    graph->write_summary(storage.json);
    storage.handle = std::move(graph);
  } else {
    if (!compilation.serving_guard) compilation.serving_guard.emplace();
    auto serving = std::make_unique<Serving>(compilation);
    JsonWriter(storage.json)
        .begin_array()
        .value(serving->server.address())
        .value(serving->server.launch_address())
        .end_array();
    storage.handle = std::move(serving);
  }
}

void call_graph(const Graph& graph, std::string_view method, size_t id, Storage& storage) {
  if (method == "op") graph.write_op(id, storage.json);
  if (method == "value") graph.write_value(id, storage.json);
  if (method == "text") {
    storage.json << "null";
    storage.extra = graph.text();
  }
  if (method == "contents") storage.extra = graph.write_contents(id, storage.json);
}

}  // namespace

#pragma GCC visibility push(default)

/// Asks a question. For "view", the reply has a handle on the compilation.
extern "C" void irscope_ask(const char* question, const void* arguments, size_t count, bool with_text,
                            void* reply) {
  reply_to(*static_cast<Reply*>(reply), [&](Storage& storage) {
    ask(question, {static_cast<const Argument*>(arguments), count}, with_text, storage);
  });
}

/// A compilation has the methods "find", "text", "has_changed", "read" and "serve". A graph has "op",
/// "value", "contents" and "text".
extern "C" void irscope_call(void* handle, const char* method, size_t number, const char* text, void* reply) {
  reply_to(*static_cast<Reply*>(reply), [&](Storage& storage) {
    if (const auto* graph = dynamic_cast<OpenGraph*>(static_cast<Handle*>(handle))) {
      call_graph(*graph, method, number, storage);
    } else {
      call_compilation(dynamic_cast<Compilation&>(*static_cast<Handle*>(handle)), method, number, text,
                       storage);
    }
  });
}

/// The process may fork or end once this has returned.
extern "C" void irscope_wait() { ReadAhead::wait_for_all(); }

extern "C" void irscope_release(void* handle) { delete static_cast<Handle*>(handle); }

#pragma GCC visibility pop

}  // namespace irscope::python
