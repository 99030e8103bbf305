#include "cli/serve.h"

#include <fmt/core.h>

#include <cstdlib>

#include "platform/heap.h"
#include "platform/network.h"
#include "platform/process.h"
#include "questions/view.h"
#include "server/server.h"

namespace irscope::cli {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string tunnel_command(const std::string& host, int port) {
  const std::string user = variable("USER");
  return fmt::format("ssh -L {0}:{1}:{0} {2}{3}{4}", port, host, user, user.empty() ? "" : "@",
                     platform::host_name());
}

void announce(const server::Server& server, const questions::ViewAnswer& view, questions::Context& context,
              Console& console) {
  const std::string& host = view.given.host;
  console.out << server.address() << "\n";
  console.out.finish();
  console.report(context.diagnostics);
  const bool is_loopback = host.starts_with("127.") || ir::is_among(host, "localhost ::1");
  if (!is_loopback)
    console.warn("other machines can connect, and nothing is encrypted; an SSH tunnel is safer");
  const bool can_browse = platform::has_display() || !variable("BROWSER").empty();
  if (!can_browse) {
    console.note("there is no display here. To open that address on your own machine, first run there: " +
                 tunnel_command(is_loopback && host != "::1" ? host : "localhost", server.port()));
  } else if (!view.given.has_no_browser &&
             !platform::open_in_browser(server.launch_address(), variable("BROWSER"))) {
    console.note("no browser could be started; open that address in one");
  }
  console.note("Ctrl-C stops the viewer");
}

}  // namespace

void serve(questions::Request& request, Console& console) {
  platform::let_heap_shrink();
  const std::unique_ptr<questions::Answer> answer = request.ask();
  const auto& view = dynamic_cast<const questions::ViewAnswer&>(*answer);
  std::optional<server::Server> server;
  platform::run_until_interrupted([&] {
    server.emplace(view.watcher, view.given.host, static_cast<int>(view.given.port));
    announce(*server, view, request.context, console);
  });
  std::_Exit(0);  // Nothing is unsaved, and a layout that is under way is not worth waiting for.
}

}  // namespace irscope::cli
