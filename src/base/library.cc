#include "base/library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/error.h"

namespace irscope {
namespace {

std::string file_of_library(const std::string& name, int version) {
#ifdef __APPLE__
  return fmt::format("lib{}.{}.dylib", name, version);
#else
  return fmt::format("lib{}.so.{}", name, version);
#endif
}

}  // namespace

Library::Library(const std::string& name, int version, std::string need)
    : need_(std::move(need)), handle_(checked(::dlopen(file_of_library(name, version).c_str(), RTLD_LAZY))) {}

void* Library::address_of(const char* symbol) const { return checked(::dlsym(handle_, symbol)); }

void* Library::checked(void* address) const {
  if (address == nullptr) throw Error(fmt::format("{} ({})", need_, ::dlerror()));
  return address;
}

}  // namespace irscope
