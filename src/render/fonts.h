#pragma once

#include <cairo.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace irscope::render {

/// Finds a font for each character: irscope's own Latin and Chinese ones, and then any that is installed.
/// Glyphs are not shaped, so the letters of Arabic are not joined. An object serves one thread.
class Fonts {
 public:
  struct Glyph {
    cairo_font_face_t* face = nullptr;
    unsigned index = 0;  ///< It is 0 if no font has the character.
    double advance = 0;  ///< For a font of size 1.
  };

  /// Throws Error if irscope's own fonts are missing.
  Fonts();
  Fonts(const Fonts&) = delete;
  Fonts& operator=(const Fonts&) = delete;
  ~Fonts();

  const Glyph& glyph(char32_t character, bool is_bold);

 private:
  class Face;

  const Face* fallback_for(char32_t character);

  std::unique_ptr<Face> regular_;
  std::unique_ptr<Face> bold_;
  std::vector<std::unique_ptr<Face>> fallbacks_;
  std::vector<std::string> untried_paths_;  // Installed fonts, the next one last.
  std::unordered_map<uint64_t, Glyph> glyphs_;
};

}  // namespace irscope::render
