#include "render/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "render/xml.h"
#include "scene/metrics.h"

namespace irscope::render {
namespace {

using table::Plot;

constexpr double kPlotWidth = 1000;
constexpr double kPlotHeight = 480;
constexpr double kLabelledRowHeight = 20;
constexpr double kPlotTop = 58;

// The script is the same for every file, since it reads what it shows from the marks' titles.
constexpr std::string_view kPlotScript = R"(<script><![CDATA[
const svg = document.documentElement, box = svg.viewBox.baseVal, whole = box.width;
const note = document.getElementById("note");
const at = (e) => new DOMPoint(e.clientX, e.clientY).matrixTransform(svg.getScreenCTM().inverse());
const pin = () => note.setAttribute("transform", `translate(${box.x} ${box.y + box.height}) scale(${box.width / whole})`);
svg.addEventListener("wheel", (e) => {
  e.preventDefault();
  const p = at(e), k = Math.min(Math.exp(e.deltaY / 400), whole / box.width), isWhole = box.width * k >= whole;
  box.x = isWhole ? 0 : p.x - (p.x - box.x) * k;
  box.y = isWhole ? 0 : p.y - (p.y - box.y) * k;
  box.width *= k;
  box.height *= k;
  pin();
}, { passive: false });
svg.addEventListener("pointermove", (e) => {
  if (e.buttons !== 1) return;
  box.x -= e.movementX / svg.getScreenCTM().a;
  box.y -= e.movementY / svg.getScreenCTM().a;
  pin();
});
svg.addEventListener("click", (e) => {
  if (e.target.matches(".mark")) note.lastElementChild.textContent = e.target.textContent.replaceAll("\n", " · ");
});
]]></script>
)";

/// Rounds up to 1, 2 or 5 times a power of ten (Heckbert's nice numbers).
double nice_number(double rough) {
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  for (int factor : {1, 2, 5}) {
    if (rough <= factor * decade) return factor * decade;
  }
  return 10 * decade;
}

/// Maps an axis's units to pixels.
struct Scale {
  double low = 0;
  double high = 0;
  double from = 0;
  double to = 0;

  void cover(double a, double b) {
    low = std::min({low, a, b});
    high = std::max({high, a, b});
  }
  double operator()(double value) const {
    return from + (to - from) * (value - low) / (high > low ? high - low : 1);
  }

  std::vector<double> ticks(const Plot::Axis& axis) const {
    const double rough = std::max((high - low) / 8, axis.least_step());
    const double step =
        axis.unit == table::Unit::Bytes ? std::exp2(std::ceil(std::log2(rough))) : nice_number(rough);
    std::vector<double> all;
    for (double i = std::ceil(low / step); i * step <= high && all.size() < 20; ++i)
      all.push_back(i * step + 0.0);
    return all;
  }
};

std::string tick_text(const Plot::Axis& axis, double value) {
  return axis.is_power_of_ten ? fmt::format("1e{}", value) : table::Figure{value, axis.unit}.text();
}

class PlotWriter {
 public:
  PlotWriter(const table::Table& table, const Theme& theme, Output& out)
      : table_(table), plot_(*table.plot), theme_(theme), out_(out) {
    x_.from = 84;
    for (const std::string& label : plot_.y.labels)
      x_.from = std::max(x_.from, 28.0 + scene::text_width(short_label(label), scene::TextStyle::Note) * 1.1);
    x_.to = x_.from + kPlotWidth;
    const auto rows = static_cast<double>(plot_.y.labels.size());
    bottom_ = kPlotTop + (rows > 0 ? std::max(rows * kLabelledRowHeight, 160.0) : kPlotHeight);
    y_ = rows > 0 ? Scale{0, rows, kPlotTop, bottom_} : Scale{0, 0, bottom_, kPlotTop};
    if (plot_.y.is_power_of_ten && !plot_.marks.empty()) y_.low = y_.high = plot_.marks[0].y0;
    for (const Plot::Mark& mark : plot_.marks) {
      x_.cover(mark.x0, mark.x1);
      y_.cover(mark.y0, mark.y1);
    }
    for (const Plot::Curve& curve : plot_.curves) {
      for (const auto& [x, y] : curve.points) {
        y_.cover(y, y);
        if (plot_.x.is_power_of_ten || plot_.x.is_fractional()) x_.cover(x, x);
      }
    }
  }

  void run() {
    const double width = x_.to + 36;
    const double height = bottom_ + 72 + 15 * static_cast<double>(table_.notes.size());
    out_ << fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" )"
        R"(font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="11" fill="{2}">)"
        "\n"
        R"(<rect width="{0:.0f}" height="{1:.0f}" fill="{3}"/>)"
        "\n",
        width, height, hex_of(theme_.faint), hex_of(theme_.page));
    text(16, 24, plot_.title,
         fmt::format(R"( font-size="14" font-weight="bold" fill="{}")", hex_of(theme_.ink)));
    write_legend();
    write_axes();
    for (const Plot::Mark& mark : plot_.marks) write_mark(mark);
    for (const Plot::Curve& curve : plot_.curves) write_curve(curve);
    for (size_t i = 0; i < table_.notes.size(); ++i)
      text(16, bottom_ + 56 + 15 * static_cast<double>(i), table_.notes[i]);
    out_ << fmt::format(
        R"svg(<g id="note" transform="translate(0 {:.0f})"><rect y="-22" width="{:.0f}" height="22" fill="{}"/>)svg"
        R"(<text x="16" y="-7" fill="{}"></text></g>)"
        "\n",
        height, width, hex_of(theme_.page), hex_of(theme_.ink));
    out_ << kPlotScript << "</svg>\n";
  }

 private:
  static std::string short_label(const std::string& label) { return printable(elide(label, 56)); }

  void text(double x, double y, std::string_view words, std::string_view attributes = {}) {
    out_ << "<text x=\"" << x << "\" y=\"" << y << "\"" << attributes << ">";
    write_xml_text(printable(words), out_);
    out_ << "</text>\n";
  }

  void write_legend() {
    double x = 16;
    const auto add = [&](const std::string& label, Colour colour, double height) {
      out_ << "<rect x=\"" << x << "\" y=\"" << 40 - height / 2 << R"(" width="12" height=")" << height
           << "\" fill=\"" << hex_of(colour) << "\"/>\n";
      text(x + 17, 44, elide(label, 24));
      x += 34 + scene::text_width(elide(label, 24), scene::TextStyle::Note) * 1.1;
    };
    for (size_t i = 0; i < plot_.groups.size(); ++i) {
      if (std::ranges::count(plot_.marks, i, &Plot::Mark::group) > 0)
        add(plot_.groups[i], colour_of_group(theme_, i), 10);
    }
    for (const Plot::Curve& curve : plot_.curves) {
      if (!curve.label.empty()) add(curve.label, theme_.ink, 2);
    }
  }

  void rule(double x0, double y0, double x1, double y1) {
    out_ << "<path d=\"M" << x0 << " " << y0 << "L" << x1 << " " << y1 << R"(" stroke-opacity="0.2" stroke=")"
         << hex_of(theme_.line) << "\"/>\n";
  }

  void write_axes() {
    constexpr std::string_view kMiddle = R"( text-anchor="middle")";
    constexpr std::string_view kEnd = R"( text-anchor="end")";
    for (double tick : x_.ticks(plot_.x)) {
      rule(x_(tick), kPlotTop, x_(tick), bottom_ + 4);
      text(x_(tick), bottom_ + 17, tick_text(plot_.x, tick), kMiddle);
    }
    text((x_.from + x_.to) / 2, bottom_ + 34, plot_.x.title, kMiddle);
    for (size_t i = 0; i < plot_.y.labels.size(); ++i)
      text(x_.from - 8, y_(static_cast<double>(i) + 0.5) + 4, short_label(plot_.y.labels[i]), kEnd);
    if (!plot_.y.labels.empty()) return;
    for (double tick : y_.ticks(plot_.y)) {
      rule(x_.from - 4, y_(tick), x_.to, y_(tick));
      text(x_.from - 8, y_(tick) + 4, tick_text(plot_.y, tick), kEnd);
    }
    text(-(kPlotTop + bottom_) / 2, 18, plot_.y.title,
         R"svg( text-anchor="middle" transform="rotate(-90)")svg");
  }

  void write_mark(const Plot::Mark& mark) {
    const double width = x_(mark.x1) - x_(mark.x0);
    const double height = std::abs(y_(mark.y1) - y_(mark.y0));
    out_ << fmt::format(
        R"(<rect class="mark" x="{:.3f}" y="{:.3f}" width="{:.3f}" height="{:.3f}" fill="{}" stroke="{}" stroke-width="{:.2f}"><title>)",
        x_(mark.x0), std::min(y_(mark.y0), y_(mark.y1)), std::max(width, 0.2), std::max(height, 0.2),
        hex_of(colour_of_group(theme_, mark.group)), hex_of(theme_.page),
        std::min({width / 8, height / 8, 0.75}));
    std::vector<std::string> lines;
    for (size_t column = 0; column < table_.columns.size(); ++column) {
      const std::string value = table::plain_text(table_.rows[mark.row][column]);
      if (!value.empty()) lines.push_back(table_.columns[column] + ": " + value);
    }
    write_xml_text(join(lines, "\n"), out_);
    out_ << "</title></rect>\n";
  }

  void write_curve(const Plot::Curve& curve) {
    out_
        << R"(<polyline fill="none" pointer-events="none" vector-effect="non-scaling-stroke" stroke-width="1.25" stroke=")"
        << hex_of(theme_.ink) << "\" points=\"";
    for (const auto& [x, y] : curve.points) out_ << fmt::format("{:.3f},{:.2f} ", x_(x), y_(y));
    out_ << "\"/>\n";
  }

  const table::Table& table_;
  const Plot& plot_;
  const Theme& theme_;
  Output& out_;
  Scale x_;
  Scale y_;
  double bottom_ = 0;
};

}  // namespace

Colour colour_of_group(const Theme& theme, size_t group) {
  // The lightest colours come first, since they lie under the curves.
  constexpr std::array<uint8_t, scene::Tint::kCategories> kOrder = {4, 1, 2, 5, 0, 3, 6, 7};
  return theme.hue(scene::Tint{scene::Tint::Kind::Category, kOrder[group % kOrder.size()]});
}

void write_plot(const table::Table& table, const Theme& theme, Output& out) {
  PlotWriter(table, theme, out).run();
}

}  // namespace irscope::render
