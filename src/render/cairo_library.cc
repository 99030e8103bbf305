#include "render/cairo_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <mutex>

#include "base/error.h"

namespace irscope::render {
namespace {

#ifdef __APPLE__
constexpr const char* kPangoCairo = "libpangocairo-1.0.0.dylib";
#else
constexpr const char* kPangoCairo = "libpangocairo-1.0.so.0";
#endif

void* loaded(void* address) {
  if (address != nullptr) return address;
  throw Error(fmt::format("PNG and PDF need Pango and Cairo ({}); install libpangocairo-1.0-0, or write SVG",
                          ::dlerror()));
}

}  // namespace

void load_cairo() {
  static std::once_flag once;
  std::call_once(once, [] {
    void* library = loaded(::dlopen(kPangoCairo, RTLD_LAZY));
#define IRSCOPE_LOAD(name) (name) = reinterpret_cast<decltype(name)>(loaded(::dlsym(library, #name)));
    IRSCOPE_CAIRO_FUNCTIONS(IRSCOPE_LOAD)
#undef IRSCOPE_LOAD
  });
}

}  // namespace irscope::render
