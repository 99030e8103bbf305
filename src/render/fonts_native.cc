#include <cairo-ft.h>
#include <freetype/freetype.h>
#include <freetype/ftadvanc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "codec/resources.h"
#include "render/fonts.h"

namespace irscope::render {
namespace {

/// A font file that FreeType has opened. Cairo caches fonts, so it is Cairo that frees this.
struct OpenFont {
  explicit OpenFont(std::shared_ptr<const Source> source) : file(std::move(source)) {
    const auto* bytes = reinterpret_cast<const FT_Byte*>(file->bytes().data());
    if (FT_Init_FreeType(&library) != 0) throw std::bad_alloc();
    if (FT_New_Memory_Face(library, bytes, static_cast<FT_Long>(file->size()), 0, &face) != 0) face = nullptr;
  }
  OpenFont(const OpenFont&) = delete;
  OpenFont& operator=(const OpenFont&) = delete;
  ~OpenFont() { FT_Done_FreeType(library); }

  std::shared_ptr<const Source> file;
  FT_Library library = nullptr;
  FT_Face face = nullptr;
};

std::shared_ptr<const Source> own_font(const std::string& name) {
  std::shared_ptr<const Source> file = find_resource(name);
  if (!file) throw Error("the font " + name + " is missing from this installation of irscope; write SVG");
  return file;
}

/// Lists the installed fonts in falling order of their paths.
std::vector<std::string> installed_fonts() {
  namespace fs = std::filesystem;
  std::vector<std::string> folders = {"/usr/share/fonts", "/usr/local/share/fonts", "/System/Library/Fonts",
                                      "/Library/Fonts"};
  if (const char* home = std::getenv("HOME")) {
    for (const char* folder : {"/.fonts", "/.local/share/fonts", "/Library/Fonts"})
      folders.push_back(home + std::string(folder));
  }
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
         !error && entry != fs::end(entry); entry.increment(error)) {
      const std::string extension = lower(entry->path().extension().string());
      if (extension == ".ttf" || extension == ".ttc" || extension == ".otf") paths.push_back(entry->path());
    }
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

}  // namespace

class Fonts::Face {
 public:
  /// Throws Error if the file is no font with outlines.
  explicit Face(std::shared_ptr<const Source> file) {
    static const cairo_user_data_key_t kOwner = {};
    auto font = std::make_unique<OpenFont>(std::move(file));
    if (font->face == nullptr || !FT_IS_SCALABLE(font->face))
      throw Error(font->file->path() + ": it is no font with outlines");
    face_ = font->face;
    for_cairo_ = cairo_ft_font_face_create_for_ft_face(face_, FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP);
    cairo_font_face_set_user_data(for_cairo_, &kOwner, font.release(),
                                  [](void* owned) { delete static_cast<OpenFont*>(owned); });
  }
  Face(const Face&) = delete;
  Face& operator=(const Face&) = delete;
  ~Face() { cairo_font_face_destroy(for_cairo_); }

  bool has(char32_t character) const { return FT_Get_Char_Index(face_, character) != 0; }

  Glyph glyph(char32_t character) const {
    const FT_UInt index = FT_Get_Char_Index(face_, character);
    FT_Fixed advance = 0;
    FT_Get_Advance(face_, index, FT_LOAD_NO_SCALE, &advance);
    return {for_cairo_, index, static_cast<double>(advance) / face_->units_per_EM};
  }

 private:
  FT_Face face_;
  cairo_font_face_t* for_cairo_;
};

Fonts::Fonts()
    : regular_(std::make_unique<Face>(own_font("LiberationSans-Regular.ttf"))),
      bold_(std::make_unique<Face>(own_font("LiberationSans-Bold.ttf"))) {}

Fonts::~Fonts() = default;

const Fonts::Face* Fonts::fallback_for(char32_t character) {
  if (fallbacks_.empty()) {
    fallbacks_.push_back(std::make_unique<Face>(own_font("wqy-microhei.ttc")));
    untried_paths_ = installed_fonts();
  }
  for (const std::unique_ptr<Face>& face : fallbacks_) {
    if (face->has(character)) return face.get();
  }
  while (!untried_paths_.empty()) {
    const std::string path = std::move(untried_paths_.back());
    untried_paths_.pop_back();
    try {
      fallbacks_.push_back(std::make_unique<Face>(Source::open(path)));
    } catch (const Error&) {
      continue;  // Another font may have the character.
    }
    if (fallbacks_.back()->has(character)) return fallbacks_.back().get();
  }
  return nullptr;
}

const Fonts::Glyph& Fonts::glyph(char32_t character, bool is_bold) {
  const uint64_t key = uint64_t{character} * 2 + (is_bold ? 1 : 0);
  if (const auto known = glyphs_.find(key); known != glyphs_.end()) return known->second;
  const Face& usual = is_bold ? *bold_ : *regular_;
  const Face* fallback = usual.has(character) ? nullptr : fallback_for(character);
  return glyphs_[key] = (fallback != nullptr ? *fallback : usual).glyph(character);
}

}  // namespace irscope::render
