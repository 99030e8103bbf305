#pragma once

// Cairo and Pango, loaded when a PNG or a PDF is first drawn. They pull in some forty libraries, and linking
// them would add 8 ms to every command, more than most take.
//
// The functions in use are declared again here as pointers with the same names, which hide the real ones from
// code in this namespace.

#include <cairo-pdf.h>
#include <pango/pangocairo.h>

// clang-format off
#define IRSCOPE_CAIRO_FUNCTIONS(F) \
  F(cairo_arc) F(cairo_close_path) F(cairo_create) F(cairo_curve_to) F(cairo_destroy) F(cairo_fill) \
  F(cairo_fill_preserve) F(cairo_font_options_create) F(cairo_font_options_destroy) \
  F(cairo_font_options_set_antialias) F(cairo_font_options_set_hint_metrics) \
  F(cairo_font_options_set_hint_style) F(cairo_image_surface_create) F(cairo_line_to) F(cairo_move_to) \
  F(cairo_new_path) F(cairo_pdf_surface_create_for_stream) F(cairo_pdf_surface_set_metadata) \
  F(cairo_scale) F(cairo_set_dash) F(cairo_set_line_width) F(cairo_set_source_rgb) \
  F(cairo_status_to_string) F(cairo_stroke) F(cairo_surface_destroy) F(cairo_surface_finish) \
  F(cairo_surface_status) F(cairo_surface_write_to_png_stream) F(cairo_translate) F(g_object_unref) \
  F(pango_cairo_context_set_font_options) F(pango_cairo_create_layout) F(pango_cairo_show_layout_line) \
  F(pango_context_set_round_glyph_positions) F(pango_font_description_free) \
  F(pango_font_description_from_string) F(pango_font_description_set_absolute_size) \
  F(pango_font_description_set_weight) F(pango_layout_get_context) F(pango_layout_get_line_readonly) \
  F(pango_layout_get_size) F(pango_layout_get_unknown_glyphs_count) F(pango_layout_set_font_description) \
  F(pango_layout_set_text)
// clang-format on

namespace irscope::render {

#define IRSCOPE_DECLARE(name) inline decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
IRSCOPE_CAIRO_FUNCTIONS(IRSCOPE_DECLARE)
#undef IRSCOPE_DECLARE

/// Sets the pointers. Throws an Error that names the package if the libraries are not installed.
void load_cairo();

}  // namespace irscope::render
