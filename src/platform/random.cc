#include "platform/random.h"

#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace irscope::platform {

uint64_t random_bits() {
  uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) != 0)
    throw std::system_error(errno, std::generic_category(), "the system gave no random numbers");
  return bits;
}

}  // namespace irscope::platform
