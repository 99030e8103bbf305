#include "platform/text.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <clocale>
#include <cstdint>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace irscope::platform {
namespace {

#ifdef __APPLE__
constexpr const char* kUtf8LocaleName = "UTF-8";
#else
constexpr const char* kUtf8LocaleName = "C.UTF-8";
#endif

}  // namespace

std::optional<size_t> convert_to_utf8(std::string_view bytes, const char* encoding,
                                      const std::function<void(std::string_view)>& write) {
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  char* in = const_cast<char*>(bytes.data());
  size_t left = bytes.size();
  for (bool is_full = true; is_full;) {
    std::array<char, 1 << 14> chunk;
    char* out = chunk.data();
    size_t room = chunk.size();
    is_full = ::iconv(converter, &in, &left, &out, &room) == SIZE_MAX && errno == E2BIG;
    write({chunk.data(), out});
  }
  ::iconv_close(converter);
  return bytes.size() - left;
}

Utf8Locale::Utf8Locale()
    : own_(::newlocale(LC_CTYPE_MASK, kUtf8LocaleName, nullptr)),
      outer_(::uselocale(static_cast<locale_t>(own_))) {}

Utf8Locale::~Utf8Locale() {
  ::uselocale(static_cast<locale_t>(outer_));
  if (own_ != nullptr) ::freelocale(static_cast<locale_t>(own_));
}

}  // namespace irscope::platform
