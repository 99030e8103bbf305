#include <map>
#include <memory>
#include <mutex>

#include "base/parallel.h"
#include "base/text.h"
#include "render/paint.h"
#include "render/render.h"
#include "render/xml.h"

namespace irscope::render {
namespace {

constexpr size_t kStepsAtOnce = 512;

class SvgCanvas : public Canvas {
 public:
  SvgCanvas(const scene::Picture& picture, Output& out) : picture_(picture), out_(out) {}

  void begin_document() {
    const scene::Size size = picture_.size;
    out_ << R"(<svg xmlns="http://www.w3.org/2000/svg" width=")" << size.w << R"(" height=")" << size.h
         << R"(" viewBox="-0.5 -0.5 )" << size.w << " " << size.h
         << R"(" font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="10" fill="none">)"
         << "\n<title>";
    escape(printable(picture_.title));
    out_ << "</title>\n";
  }

  void rectangle(scene::Rect rect, double radius, Colour fill, Pen pen) override {
    out_ << "<rect x=\"" << rect.x << "\" y=\"" << rect.y << "\" width=\"" << rect.w << "\" height=\""
         << rect.h << "\" rx=\"" << radius << "\"";
    colour("fill", fill);
    end_with(pen);
  }

  void stroke(std::span<const Stride> path, Pen pen) override {
    begin_path(path);
    end_with(pen);
  }

  void fill(std::span<const Stride> path, Colour fill) override {
    begin_path(path);
    colour("fill", fill);
    out_ << "/>\n";
  }

  void text(const scene::Text& text, Colour fill, Colour faint) override {
    const scene::Font font = scene::font_of(text.style);
    out_ << "<text x=\"" << text.at.x << "\" y=\"" << text.at.y << "\"";
    if (font.size != 10) out_ << " font-size=\"" << static_cast<double>(font.size) << "\"";
    if (font.is_bold) out_ << " font-weight=\"bold\"";
    if (text.is_centred) out_ << " text-anchor=\"middle\"";
    colour("fill", fill);
    out_ << ">";
    escape(text.text);
    if (!text.faint.empty()) {
      out_ << "<tspan";
      colour("fill", faint);
      out_ << ">";
      escape(text.faint);
      out_ << "</tspan>";
    }
    out_ << "</text>\n";
  }

  /// The tooltip has in full what the box may have cut short.
  void begin_shape(size_t index) override {
    const scene::Shape& shape = picture_.shapes[index];
    out_ << "<g id=\"n" << index << "\"><title>";
    escape_lines(shape.name);
    if (!shape.type.starts_with('$')) {
      if (!shape.name.empty()) out_ << "\n";
      escape_lines(shape.type);
    }
    for (const scene::OperandRow& row : shape.rows) {
      out_ << "\n";
      escape_lines(row.text);
    }
    out_ << "</title>\n";
  }

  void end_shape() override { out_ << "</g>\n"; }

 private:
  void escape(std::string_view text) { write_xml_text(text, out_); }

  void escape_lines(std::string_view text) {
    for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
      escape(printable(text.substr(0, end)));
      out_ << "\n";
      text.remove_prefix(end + 1);
    }
    escape(printable(text));
  }

  void colour(std::string_view attribute, Colour value) {
    if (value != kNoColour) out_ << " " << attribute << "=\"" << hex_of(value) << "\"";
  }

  void begin_path(std::span<const Stride> path) {
    out_ << "<path d=\"M" << path[0].to.x << " " << path[0].to.y;
    for (const Stride& stride : path.subspan(1)) {
      if (stride.is_curve) {
        out_ << "Q" << stride.corner.x << " " << stride.corner.y << " ";
      } else {
        out_ << "L";
      }
      out_ << stride.to.x << " " << stride.to.y;
    }
    out_ << "\"";
  }

  void end_with(Pen pen) {
    colour("stroke", pen.colour);
    if (pen.width != 1) out_ << " stroke-width=\"" << pen.width << "\"";
    if (pen.dash > 0) out_ << " stroke-dasharray=\"" << pen.dash << " " << pen.dash * 0.75 << "\"";
    out_ << "/>\n";
  }

  const scene::Picture& picture_;
  Output& out_;
};

/// The parts are made on all cores, and go out in order.
void write_in_parallel(size_t count, Output& out, const std::function<void(size_t, Output&)>& make) {
  std::mutex mutex;
  std::map<size_t, std::unique_ptr<Output>> ready;
  size_t next = 0;
  parallel_for(count, [&](size_t i) {
    auto part = std::make_unique<Output>();
    make(i, *part);
    const std::lock_guard lock(mutex);
    ready[i] = std::move(part);
    for (; ready.contains(next); ready.erase(next++)) out << ready[next]->text();
  });
}

}  // namespace

void write_svg(const scene::Picture& picture, const Theme& theme, Output& out) {
  SvgCanvas(picture, out).begin_document();
  const Painting painting(picture, theme);
  write_in_parallel((painting.steps() + kStepsAtOnce - 1) / kStepsAtOnce, out, [&](size_t i, Output& part) {
    SvgCanvas canvas(picture, part);
    painting.paint(i * kStepsAtOnce, (i + 1) * kStepsAtOnce, canvas);
  });
  out << "</svg>\n";
}

}  // namespace irscope::render
