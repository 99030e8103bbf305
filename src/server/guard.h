#pragma once

// Who may talk to the server. Models are confidential, and machines are shared.

#include <string>
#include <string_view>

namespace irscope::server {

/// 128 bits from the system's generator, in hex.
std::string random_token();

/// In a time that does not depend on where they differ.
bool is_same_secret(std::string_view given, std::string_view secret);

/// Whether a Host header names this machine, on any port, since a tunnel may have another. A name that some
/// other site could point here (DNS rebinding) does not count: only localhost, a numeric address, or
/// `listening`.
bool is_own_host(std::string_view host, std::string_view listening);

/// Whether a request with these headers comes from the viewer's own page, or from no page.
bool is_own_origin(std::string_view origin, std::string_view host);

}  // namespace irscope::server
