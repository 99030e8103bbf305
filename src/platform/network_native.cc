#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "platform/network.h"

namespace irscope::platform {

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool is_ip_address(const std::string& text, bool is_v6) {
  in6_addr address{};
  return ::inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), &address) == 1;
}

void reuse_address(int socket) {
  const int yes = 1;
  ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

}  // namespace irscope::platform
