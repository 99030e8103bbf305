#include "server/guard.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace irscope::server {

std::string random_token() {
  std::array<uint64_t, 2> bits{};
  if (::getentropy(bits.data(), sizeof bits) != 0)
    throw Error("the system gave no random numbers for the address");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

bool is_same_secret(std::string_view given, std::string_view secret) {
  unsigned differences = given.size() == secret.size() ? 0 : 1;
  for (size_t i = 0; i < secret.size() && i < given.size(); ++i)
    differences |= static_cast<unsigned char>(given[i] ^ secret[i]);
  return differences == 0;
}

bool is_own_host(std::string_view host, std::string_view listening) {
  const bool is_v6 = host.starts_with('[');
  const std::string name = lower(is_v6 ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':')));
  in6_addr address{};
  if (::inet_pton(is_v6 ? AF_INET6 : AF_INET, name.c_str(), &address) == 1) return true;
  return name == "localhost" || (!name.empty() && name == lower(listening));
}

bool is_own_origin(std::string_view origin, std::string_view host) {
  return origin.empty() || origin == "http://" + std::string(host);
}

}  // namespace irscope::server
