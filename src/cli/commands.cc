#include "cli/commands.h"

#include <new>

#include "base/error.h"
#include "cli/common.h"
#include "codec/truncation.h"

namespace irscope::cli {
namespace {

int run_request(const Request& request, Console& console) {
  if (request.command == nullptr) return 0;
  for (const auto& inputs : {request.paths,
                             request.graphs,
                             request.settings.runs,
                             {request.settings.profile, request.cutout.end_values_from}})
    protect_inputs(request.picture.output, inputs);
  start_reading();
  try {
    const int status = request.command(request, console);
    if (request.command != run_view) check_truncation();  // The viewer reads a changed file again.
    return status;
  } catch (const Error&) {
    check_truncation();  // That would be the cause.
    throw;
  }
}

}  // namespace

int run(const std::vector<std::string>& arguments, Console& console) {
  try {
    const int status = run_request(parse_request(arguments, console), console);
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
