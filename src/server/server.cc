#include "server/server.h"

#include <fmt/core.h>
#include <httplib.h>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "page/assets.h"
#include "page/html.h"
#include "platform/network.h"
#include "routes/routes.h"
#include "server/drops.h"
#include "server/guard.h"

namespace irscope::server {
namespace {

using httplib::Request;
using httplib::Response;
using routes::BadRequest;
using routes::Parameters;

/// A browser keeps six connections open for each tab, and each holds a thread.
constexpr size_t kThreads = 48;
constexpr size_t kLargestDrop = UINT32_MAX;
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; connect-src 'self'; base-uri "
    "'none'; form-action 'none'";

/// A body that is given by a provider is not compressed: the library's Brotli takes seconds on a large
/// picture.
void send(Response& response, int status, std::string_view type, std::string body) {
  response.status = status;
  const size_t size = body.size();
  response.set_content_provider(
      size, std::string(type),
      [body = std::move(body)](size_t offset, size_t length, httplib::DataSink& sink) {
        return sink.write(body.data() + offset, length);
      });
}

void send_error(Response& response, int status, std::string_view message) {
  Output out;
  JsonWriter(out).begin_object().field("error", message).end_object();
  send(response, status, "application/json", out.text());
}

/// A fault in a file or a query is not the fault of the request, so its status is 200.
template <class Work>
void guarded(Response& response, Work work) {
  try {
    work();
  } catch (const BadRequest& error) {
    send_error(response, 400, error.what());
  } catch (const Error& error) {
    send_error(response, 200, error.what());
  } catch (const std::exception& error) {
    send_error(response, 500, message_of(error));
  }
}

}  // namespace

class Server::Http {
 public:
  Http(std::shared_ptr<workspace::Watcher> opened, std::string address, int wanted_port, bool can_be_framed)
      : host(std::move(address)),
        opened_(std::move(opened)),
        drops_(opened_->current()->workspace->settings()) {
    configure(can_be_framed);
    add_routes();
    port = wanted_port != 0 ? wanted_port : http_.bind_to_any_port(host);
    if (port < 0 || (wanted_port != 0 && !http_.bind_to_port(host, port)))
      throw Error(fmt::format("cannot listen on {} port {}; give another --port or --host, or none", host,
                              wanted_port));
    thread_ = std::thread([this] { http_.listen_after_bind(); });
    while (!http_.is_running()) std::this_thread::yield();
  }
  Http(const Http&) = delete;
  Http& operator=(const Http&) = delete;
  ~Http() {
    http_.stop();
    thread_.join();
  }

  const std::string host;
  const std::string token = random_token();
  const std::string launch_token = random_token();
  int port = 0;

 private:
  void configure(bool can_be_framed) {
    http_.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    http_.set_tcp_nodelay(true);
    http_.set_keep_alive_max_count(1000);
    http_.set_payload_max_length(kLargestDrop);
    http_.set_socket_options(platform::reuse_address);  // The default lets a second server share the port.
    http_.set_default_headers({{"Content-Security-Policy",
                                std::string(kPolicy) + (can_be_framed ? "" : "; frame-ancestors 'none'")},
                               {"X-Content-Type-Options", "nosniff"},
                               {"Referrer-Policy", "same-origin"},
                               {"Cross-Origin-Resource-Policy", "same-origin"},
                               {"Cache-Control", "no-store"}});
    http_.set_pre_routing_handler([this](const Request& request, Response& response) {
      return admits(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                       : httplib::Server::HandlerResponse::Handled;
    });
  }

  /// Answers the request itself unless it may go on. Runs before any body is read.
  bool admits(const Request& request, Response& response) {
    // The library would hand a provider any range unchecked, even one past the end.
    const_cast<Request&>(request).ranges.clear();
    const std::string asked_host = request.get_header_value("Host");
    const std::string_view path = request.path;
    const std::string_view secret = path.empty() ? path : path.substr(1, path.find('/', 1) - 1);
    const bool is_launch = is_same_secret(secret, launch_token);
    if (!is_own_host(asked_host, host) || !is_own_origin(request.get_header_value("Origin"), asked_host)) {
      send_error(response, 403, "this server answers only its own page, at localhost or a numeric address");
    } else if (is_launch ? was_launched_.exchange(true) : !is_same_secret(secret, token)) {
      send_error(response, 403, "open the whole address that irscope printed");
    } else if (is_launch || path.size() == secret.size() + 1) {
      response.set_redirect("/" + token + "/");
    } else if (request.method != "GET" && request.method != "HEAD" &&
               (request.method != "POST" || !path.ends_with("/api/drop"))) {
      send_error(response, 405, "this route takes only GET");
    } else {
      return true;
    }
    response.set_header("Connection", "close");
    return false;
  }

  void add_routes() {
    const auto add_file = [&](const char* name, const char* type, std::string body) {
      http_.Get("/" + token + "/" + name,
                [type, body = std::move(body)](const Request& /*request*/, Response& response) {
                  send(response, 200, type, body);
                });
    };
    add_file("", "text/html; charset=utf-8", page::served_page());
    add_file(R"(app\.js)", "text/javascript; charset=utf-8", std::string(page::viewer_script()));
    add_file(R"(app\.css)", "text/css; charset=utf-8", std::string(page::viewer_style()));
    http_.Get("/" + token + "/api/([a-z]{1,20})", [this](const Request& request, Response& response) {
      guarded(response, [&] { ask(request, response); });
    });
    http_.Post("/" + token + "/api/drop",
               [this](const Request& request, Response& response, const httplib::ContentReader& reader) {
                 guarded(response, [&] { take_drop(request, response, reader); });
               });
  }

  void ask(const Request& request, Response& response) {
    const std::optional<size_t> drop = Parameters{request.params}.number("drop");
    const std::shared_ptr<workspace::Watcher> watcher = drop ? drops_.find(*drop) : opened_;
    if (!watcher) throw Error("that dropped file is no longer held; drop it again");
    Output out;
    const std::optional<std::string_view> type =
        routes::answer(request.matches[1].str(), request.params, *watcher, out);
    if (type) {
      send(response, 200, *type, out.text());
    } else {
      send_error(response, 404, "there is no such route");
    }
  }

  void take_drop(const Request& request, Response& response, const httplib::ContentReader& reader) {
    if (!request.is_multipart_form_data()) throw BadRequest("the files must come as multipart/form-data");
    std::vector<std::pair<std::string, std::string>> parts;
    const bool is_whole = reader(
        [&](const auto& part) {
          parts.emplace_back(part.filename, "");  // A path is only a name in memory, and never one on disk.
          return true;
        },
        [&](const char* data, size_t size) {
          parts.back().second.append(data, size);
          return true;
        });
    if (!is_whole || parts.empty()) throw BadRequest("the files did not arrive whole, or are over 4 GB");
    std::vector<std::shared_ptr<const Source>> files(parts.size());
    std::ranges::transform(parts, files.begin(),
                           [](auto& part) { return Source::from_bytes(part.first, std::move(part.second)); });
    send(response, 200, "application/json", fmt::format(R"({{"drop": {}}})", drops_.add(std::move(files))));
  }

  std::shared_ptr<workspace::Watcher> opened_;
  Drops drops_;
  std::atomic<bool> was_launched_ = false;
  httplib::Server http_;
  std::thread thread_;
};

Server::Server(std::shared_ptr<workspace::Watcher> opened, const std::string& host, int port,
               bool can_be_framed)
    : http_(std::make_unique<Http>(std::move(opened), host, port, can_be_framed)) {}

Server::~Server() = default;

int Server::port() const { return http_->port; }

std::string Server::address() const {
  std::string shown = http_->host;
  if (shown == "0.0.0.0") shown = "127.0.0.1";
  if (shown == "::") shown = "::1";
  if (contains(shown, ":")) shown = "[" + shown + "]";
  return fmt::format("http://{}:{}/{}/", shown, port(), http_->token);
}

std::string Server::launch_address() const {
  const std::string whole = address();
  return whole.substr(0, whole.find(http_->token)) + http_->launch_token;
}

}  // namespace irscope::server
