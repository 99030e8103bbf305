#pragma once

#include <string>

namespace irscope::platform {

std::string host_name();

/// Whether the text is a numeric address of that version of IP.
bool is_ip_address(const std::string& text, bool is_v6);

/// Lets a listening socket take a port that was just given up, but not one that another server holds.
void reuse_address(int socket);

}  // namespace irscope::platform
