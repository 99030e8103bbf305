// The C functions that web/src/site/worker.ts calls. One instance of the module holds one compilation.

#include <emscripten.h>

#include "base/error.h"
#include "platform/mapping.h"
#include "questions/view.h"
#include "routes/routes.h"

// clang-format off
EM_JS(void, tell_reply, (int status, const char* bytes, size_t size), {
  Module.onReply(status, HEAPU8.slice(bytes >>> 0, (bytes >>> 0) + (size >>> 0)));
});
EM_JS(void, tell_read, (size_t done, size_t total), { Module.onRead(done >>> 0, total >>> 0); });
// clang-format on

namespace irscope::browser {
namespace {

/// How long the comparison of stages may keep a request waiting, unless one stage takes longer.
constexpr std::chrono::milliseconds kSlice(100);

enum Status : uint8_t { Done, Failed, Refused };

std::shared_ptr<workspace::Watcher> watcher;

/// Names and values alternate, and a zero byte ends each.
questions::Arguments pairs_in(std::string_view words) {
  const auto take = [&] {
    const std::string_view word = words.substr(0, words.find('\0'));
    words.remove_prefix(std::min(word.size() + 1, words.size()));
    return std::string(word);
  };
  questions::Arguments pairs;
  while (!words.empty()) {
    std::string name = take();
    pairs.emplace_back(std::move(name), take());
  }
  return pairs;
}

template <class Work>
void reply_to(Work work) {
  Status status = Done;
  std::string message;
  Output out;
  try {
    work(out);
  } catch (const routes::BadRequest& error) {
    status = Refused;
    message = error.what();
  } catch (const std::exception& error) {
    status = Failed;
    message = message_of(error);
  }
  const std::string& bytes = status == Done ? out.text() : message;
  tell_reply(status, bytes.data(), bytes.size());
}

}  // namespace

/// Takes the options of `view`.
extern "C" EMSCRIPTEN_KEEPALIVE void irscope_open(const char* words, size_t size, bool is_saved) {
  platform::browser::on_read = tell_read;
  reply_to([&](Output& /*out*/) {
    questions::Request request(questions::question_named("view"));
    request.context.settings.open.is_saved = is_saved;
    for (const auto& [name, value] : pairs_in({words, size})) request[name].set(value);
    watcher = dynamic_cast<const questions::ViewAnswer&>(*request.ask()).watcher;
  });
}

/// Takes the parameters of a route, whose name is the one called "route".
extern "C" EMSCRIPTEN_KEEPALIVE void irscope_answer(const char* words, size_t size) {
  reply_to([&](Output& out) {
    const questions::Arguments pairs = pairs_in({words, size});
    const routes::Parameters::Map parameters(pairs.begin(), pairs.end());
    if (!routes::answer(routes::Parameters{parameters}.text("route"), parameters, *watcher, out))
      throw routes::BadRequest("there is no such route");
  });
}

/// Compares some more stages, and returns whether any are left.
extern "C" EMSCRIPTEN_KEEPALIVE bool irscope_work() {
  return watcher && watcher->current()->workspace->tracer().work_for(kSlice);
}

}  // namespace irscope::browser
