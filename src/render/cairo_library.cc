#include "render/cairo_library.h"

#include <mutex>

#include "base/library.h"

namespace irscope::render {

void load_cairo() {
  static std::once_flag once;
  std::call_once(once, [] {
    const Library library("pangocairo-1.0", 0,
                          "PNG and PDF need Pango and Cairo; install libpangocairo-1.0-0, or write SVG");
#define IRSCOPE_LOAD(name) library.find(#name, name);
    IRSCOPE_CAIRO_FUNCTIONS(IRSCOPE_LOAD)
#undef IRSCOPE_LOAD
  });
}

}  // namespace irscope::render
