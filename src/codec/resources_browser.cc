#include "codec/resources.h"

namespace irscope {

// The browser build draws with the browser's fonts, and is itself the other resource.
std::shared_ptr<const Source> find_resource(const std::string& /*name*/) { return nullptr; }

}  // namespace irscope
