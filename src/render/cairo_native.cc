// PNG and PDF.

#include <cairo-pdf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <memory>
#include <numbers>

#include "base/error.h"
#include "base/text.h"
#include "render/fonts.h"
#include "render/paint.h"
#include "render/render.h"

namespace irscope::render {
namespace {

constexpr double kMaxImageSide = 32767;  // Cairo's limit.
constexpr double kMaxImagePixels = 200e6;
constexpr double kMaxPageSide = 14400;  // Points; larger pages do not open in Acrobat.
/// Text smaller than this many pixels cannot be read, and takes most of the time.
constexpr double kMinTextPixels = 1.5;

template <auto& Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};
using Surface = std::unique_ptr<cairo_surface_t, Releaser<cairo_surface_destroy>>;

class CairoCanvas : public Canvas {
 public:
  CairoCanvas(cairo_surface_t* surface, double scale, double min_font_size)
      : context_(cairo_create(surface)), cr_(context_.get()), min_font_size_(min_font_size) {
    cairo_scale(cr_, scale, scale);
    cairo_translate(cr_, 0.5, 0.5);
    // Unhinted, so that text is as wide as the layout measured it, at any scale.
    const std::unique_ptr<cairo_font_options_t, Releaser<cairo_font_options_destroy>> options(
        cairo_font_options_create());
    cairo_font_options_set_hint_metrics(options.get(), CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cr_, options.get());
  }

  void rectangle(scene::Rect rect, double radius, Colour fill, Pen pen) override {
    constexpr double kQuarter = std::numbers::pi / 2;
    cairo_new_path(cr_);
    cairo_arc(cr_, rect.right() - radius, rect.y + radius, radius, -kQuarter, 0);
    cairo_arc(cr_, rect.right() - radius, rect.bottom() - radius, radius, 0, kQuarter);
    cairo_arc(cr_, rect.x + radius, rect.bottom() - radius, radius, kQuarter, 2 * kQuarter);
    cairo_arc(cr_, rect.x + radius, rect.y + radius, radius, 2 * kQuarter, 3 * kQuarter);
    cairo_close_path(cr_);
    if (fill != kNoColour) {
      use(fill);
      cairo_fill_preserve(cr_);
    }
    if (pen.colour != kNoColour) stroke_with(pen);
  }

  void stroke(std::span<const Stride> path, Pen pen) override {
    trace(path);
    stroke_with(pen);
  }

  void fill(std::span<const Stride> path, Colour colour) override {
    trace(path);
    use(colour);
    cairo_fill(cr_);
  }

  void text(const scene::Text& text, Colour colour, Colour faint) override {
    const scene::Font font = scene::font_of(text.style);
    if (font.size < min_font_size_) return;
    cairo_set_font_size(cr_, font.size);
    const double width = width_of(text.text, font);
    const double x = text.at.x - (text.is_centred ? (width + width_of(text.faint, font)) / 2 : 0);
    show_text(text.text, font, {x, static_cast<double>(text.at.y)}, colour);
    show_text(text.faint, font, {x + width, static_cast<double>(text.at.y)}, faint);
  }

  /// Whether some character had no font.
  bool lacks_glyphs() const { return lacks_glyphs_; }

 private:
  void use(Colour colour) {
    cairo_set_source_rgb(cr_, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                         (colour & 255) / 255.0);
  }

  void trace(std::span<const Stride> path) {
    cairo_new_path(cr_);
    Spot at;
    for (const Stride& stride : path) {
      const auto [x, y] = stride.corner;
      if (stride.is_curve) {
        cairo_curve_to(cr_, (at.x + 2 * x) / 3, (at.y + 2 * y) / 3, (stride.to.x + 2 * x) / 3,
                       (stride.to.y + 2 * y) / 3, stride.to.x, stride.to.y);
      } else {
        cairo_line_to(cr_, stride.to.x, stride.to.y);
      }
      at = stride.to;
    }
  }

  void stroke_with(Pen pen) {
    const std::array dashes = {pen.dash, pen.dash * 0.75};
    use(pen.colour);
    cairo_set_line_width(cr_, pen.width);
    cairo_set_dash(cr_, dashes.data(), pen.dash > 0 ? 2 : 0, 0);
    cairo_stroke(cr_);
  }

  double width_of(std::string_view text, scene::Font font) {
    double width = 0;
    for (size_t at = 0; at < text.size();)
      width += fonts_.glyph(next_code_point(text, at), font.is_bold).advance;
    return width * font.size;
  }

  /// Shows each run of glyphs that have one face. Cairo finds their characters, so a PDF can be searched.
  void show_text(std::string_view text, scene::Font font, Spot start, Colour colour) {
    use(colour);
    std::vector<cairo_glyph_t> run;
    const auto show_run = [&] {
      cairo_show_glyphs(cr_, run.data(), static_cast<int>(run.size()));
      run.clear();
    };
    for (size_t at = 0; at < text.size();) {
      const Fonts::Glyph& glyph = fonts_.glyph(next_code_point(text, at), font.is_bold);
      lacks_glyphs_ |= glyph.index == 0;
      if (glyph.face != face_) {
        show_run();
        cairo_set_font_face(cr_, face_ = glyph.face);
      }
      run.push_back({glyph.index, start.x, start.y});
      start.x += glyph.advance * font.size;
    }
    show_run();
  }

  Fonts fonts_;
  std::unique_ptr<cairo_t, Releaser<cairo_destroy>> context_;
  cairo_t* cr_;
  double min_font_size_;
  cairo_font_face_t* face_ = nullptr;
  bool lacks_glyphs_ = false;
};

/// Carries an Output's exception across Cairo's C frames.
struct Sink {
  Output& out;
  std::exception_ptr failure;

  static cairo_status_t write(void* closure, const unsigned char* data, unsigned int size) {
    Sink& sink = *static_cast<Sink*>(closure);
    try {
      sink.out << std::string_view(reinterpret_cast<const char*>(data), size);
    } catch (const Error&) {
      sink.failure = std::current_exception();
    }
    return sink.failure ? CAIRO_STATUS_WRITE_ERROR : CAIRO_STATUS_SUCCESS;
  }

  void check(cairo_status_t status) const {
    if (failure) std::rethrow_exception(failure);
    if (status != CAIRO_STATUS_SUCCESS)
      throw Error(fmt::format("cannot draw the picture: {}; try SVG", cairo_status_to_string(status)));
  }
};

std::vector<std::string> paint_on(cairo_surface_t* surface, const scene::Picture& picture, const Theme& theme,
                                  double scale, double min_font_size) {
  CairoCanvas canvas(surface, scale, min_font_size);
  paint(picture, theme, canvas);
  if (!canvas.lacks_glyphs()) return {};
  return {"no installed font has some of the characters; install one, such as fonts-noto-core, or write SVG"};
}

std::string scaled_down(const scene::Picture& picture, std::string_view format, double scale) {
  return fmt::format(
      "the picture is {}×{} pixels, too large for {}, so it is scaled to {:.2g}%; write SVG, or draw less of "
      "it",
      picture.size.w, picture.size.h, format, scale * 100);
}

}  // namespace

std::vector<std::string> write_png(const scene::Picture& picture, const Theme& theme, double scale,
                                   Output& out) {
  const double width = picture.size.w;
  const double height = picture.size.h;
  const double fit = std::min(
      {scale, kMaxImageSide / std::max(width, height), std::sqrt(kMaxImagePixels / (width * height))});
  const Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24,
                                                   std::max(1, static_cast<int>(width * fit)),
                                                   std::max(1, static_cast<int>(height * fit))));
  std::vector<std::string> warnings = paint_on(surface.get(), picture, theme, fit, kMinTextPixels / fit);
  Sink sink{out};
  sink.check(cairo_surface_write_to_png_stream(surface.get(), Sink::write, &sink));
  if (fit < std::min(scale, 1.0)) warnings.push_back(scaled_down(picture, "a PNG", fit));
  return warnings;
}

std::vector<std::string> write_pdf(const scene::Picture& picture, const Theme& theme, Output& out) {
  const double fit = std::min(1.0, kMaxPageSide / std::max(picture.size.w, picture.size.h));
  Sink sink{out};
  const Surface surface(
      cairo_pdf_surface_create_for_stream(Sink::write, &sink, picture.size.w * fit, picture.size.h * fit));
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE,
                                 "2000-01-01T00:00:00Z");  // A fixed date makes the file reproducible.
  std::vector<std::string> warnings = paint_on(surface.get(), picture, theme, fit, 0);
  cairo_surface_finish(surface.get());
  sink.check(cairo_surface_status(surface.get()));
  if (fit < 0.1) warnings.push_back(scaled_down(picture, "a PDF page", fit));
  return warnings;
}

}  // namespace irscope::render
