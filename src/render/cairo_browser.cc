// The browser build has neither Cairo nor fonts. Its page paints a PNG from the SVG, with the browser's own
// fonts.

#include "base/error.h"
#include "render/render.h"

namespace irscope::render {

std::vector<std::string> write_png(const scene::Picture& /*picture*/, const Theme& /*theme*/,
                                   double /*scale*/, Output& /*out*/) {
  throw Error("the browser build draws a PNG from the SVG; ask for that");
}

std::vector<std::string> write_pdf(const scene::Picture& /*picture*/, const Theme& /*theme*/,
                                   Output& /*out*/) {
  throw Error("the browser build draws no PDF; export SVG, and print that");
}

}  // namespace irscope::render
