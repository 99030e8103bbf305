#include "server/guard.h"

#include <fmt/core.h>

#include "base/text.h"
#include "platform/network.h"
#include "platform/random.h"

namespace irscope::server {

std::string random_token() {
  return fmt::format("{:016x}{:016x}", platform::random_bits(), platform::random_bits());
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
  if (platform::is_ip_address(name, is_v6)) return true;
  return name == "localhost" || (!name.empty() && name == lower(listening));
}

bool is_own_origin(std::string_view origin, std::string_view host) {
  return origin.empty() || origin == "http://" + std::string(host);
}

}  // namespace irscope::server
