#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "platform/process.h"

#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#endif

namespace irscope::platform {
namespace {

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != 0;
}

void (*clean_up_at_signal)() = nullptr;

#ifdef __APPLE__
constexpr const char* kOpener = "open";
char** environment() { return *::_NSGetEnviron(); }
#else
constexpr const char* kOpener = "xdg-open";
char** environment() { return environ; }
#endif

}  // namespace

#ifdef __APPLE__
std::string program_path() {
  std::array<char, 4096> path{};
  uint32_t size = path.size();
  std::error_code ignored;
  return ::_NSGetExecutablePath(path.data(), &size) == 0 ? std::filesystem::canonical(path.data(), ignored)
                                                         : "";
}

bool has_display() { return !is_set("SSH_CONNECTION"); }
#else
std::string program_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

bool has_display() { return is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"); }
#endif

std::string binary_path() {
  Dl_info found = {};
  const bool is_library = ::dladdr(static_cast<const void*>(&clean_up_at_signal), &found) != 0 &&
                          std::string_view(found.dli_fname).ends_with(".so");
  return is_library ? found.dli_fname : program_path();
}

void set_variable(const char* name, const std::string& value) { ::setenv(name, value.c_str(), 1); }

void replace_process(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  ::execvp(pointers[0], pointers.data());
}

bool open_in_browser(std::string address, std::string browser) {
  if (browser.empty()) browser = kOpener;
  const std::array<char*, 3> words = {browser.data(), address.data(), nullptr};
  // The browser gets a process group of its own, so that Ctrl-C here does not close it.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (int descriptor : {0, 1, 2})
    ::posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  const int error =
      ::posix_spawnp(nullptr, browser.c_str(), &actions, &attributes, words.data(), environment());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  return error == 0;
}

void handle_signals(void (*clean_up)()) {
  clean_up_at_signal = clean_up;
  const auto stop = [](int number) {
    clean_up_at_signal();
    std::signal(number, SIG_DFL);
    std::raise(number);
  };
  // A signal that the caller has switched off, as `nohup` does, stays so.
  for (int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (std::signal(number, stop) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // Unlike SIG_IGN, a handler is not inherited.
  for (int number : {SIGPIPE, SIGXFSZ}) std::signal(number, [](int /*number*/) {});
}

void run_until_interrupted(const std::function<void()>& start) {
  sigset_t endings;
  sigemptyset(&endings);
  for (int ending : {SIGINT, SIGTERM}) sigaddset(&endings, ending);
  ::pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  start();
  int ending = 0;
  ::sigwait(&endings, &ending);
}

}  // namespace irscope::platform
