#include <filesystem>
#include <map>

#include "codec/resources.h"
#include "platform/process.h"

namespace irscope {
namespace {

std::map<std::string, std::string_view>& embedded_resources() {
  static std::map<std::string, std::string_view> resources;
  return resources;
}

}  // namespace

std::shared_ptr<const Source> find_resource(const std::string& name) {
  if (const auto found = embedded_resources().find(name); found != embedded_resources().end())
    return Source::from_bytes(name, std::string(found->second));
  const std::filesystem::path binary = platform::binary_path();
  const std::string path = binary.parent_path() / "resources" / name;
  return !binary.empty() && platform::status_of(path) ? Source::open(path) : nullptr;
}

bool embed_resource(const std::string& name, std::string_view bytes) {
  embedded_resources()[name] = bytes;
  return true;
}

}  // namespace irscope
