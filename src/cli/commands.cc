#include "cli/commands.h"

#include <new>

#include "base/error.h"

namespace irscope::cli {

int run(const std::vector<std::string>& arguments, Console& console) {
  try {
    const Request request = parse_request(arguments, console);
    const int status = request.command != nullptr ? request.command(request, console) : 0;
    console.out.finish();
    return status;
  } catch (const Error& error) {
    console.error(error.what());
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
  }
  return 2;
}

}  // namespace irscope::cli
