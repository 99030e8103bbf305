#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <system_error>
#include <vector>

#include "platform/mapping.h"

namespace irscope::platform {

/// The addresses of a mapping, for the signal handler, which cannot take a lock. States are reused and never
/// freed.
struct Mapping::State {
  std::atomic<const char*> begin = nullptr;
  std::atomic<const char*> end = nullptr;  ///< Null while it is not in use.
  std::atomic<bool> has_faulted = false;
  State* next = nullptr;
};

namespace {

std::atomic<Mapping::State*> first_state = nullptr;
struct sigaction outer_action = {};
const auto kPageSize = static_cast<uintptr_t>(::sysconf(_SC_PAGESIZE));

struct Registry {
  std::mutex mutex;
  std::vector<Mapping::State*> spare_states;
  size_t guards = 0;
};

Registry& registry() {
  static auto* const kRegistry = new Registry;  // Mappings may outlive other static objects.
  return *kRegistry;
}

Mapping::State* take_state() {
  const std::lock_guard lock(registry().mutex);
  if (registry().spare_states.empty()) return first_state = new Mapping::State{.next = first_state};
  Mapping::State* state = registry().spare_states.back();
  registry().spare_states.pop_back();
  return state;
}

/// Maps zeros over the page at `address`, if it belongs to one of our mappings.
bool fill_page(char* address) {
  for (Mapping::State* state = first_state; state != nullptr; state = state->next) {
    if (address >= state->end || address < state->begin) continue;
    state->has_faulted = true;
    char* page = address - reinterpret_cast<uintptr_t>(address) % kPageSize;
    return ::mmap(page, kPageSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
  }
  return false;
}

void handle_bus_error(int number, siginfo_t* info, void* /*context*/) {
  if (info->si_code == BUS_ADRERR && fill_page(static_cast<char*>(info->si_addr))) return;
  // A real fault recurs on return, and then reaches the previous handler. A signal that was sent does not
  // recur, so it is raised again.
  ::sigaction(number, &outer_action, nullptr);
  if (info->si_code <= 0) ::raise(number);
}

}  // namespace

std::unique_ptr<Mapping> Mapping::of(const File& file, uint64_t size) {
  if (!std::in_range<size_t>(size)) throw std::system_error(std::make_error_code(std::errc::file_too_large));
  void* memory = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (memory == MAP_FAILED) return nullptr;
  const std::string_view bytes(static_cast<const char*>(memory), size);
  State* state = take_state();
  state->has_faulted = false;
  state->begin = bytes.data();
  state->end = bytes.data() + bytes.size();
  return std::unique_ptr<Mapping>(new Mapping(bytes, state));
}

Mapping::~Mapping() {
  state_->end = nullptr;
  ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  const std::lock_guard lock(registry().mutex);
  registry().spare_states.push_back(state_);
}

bool Mapping::has_faulted() const { return state_->has_faulted; }

TruncationGuard::TruncationGuard() {
  const std::lock_guard lock(registry().mutex);
  if (registry().guards++ > 0) return;
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = handle_bus_error;
  ::sigaction(SIGBUS, &action, &outer_action);
}

TruncationGuard::~TruncationGuard() {
  const std::lock_guard lock(registry().mutex);
  if (--registry().guards > 0) return;
  struct sigaction replaced = {};
  ::sigaction(SIGBUS, &outer_action, &replaced);
  // The host may have set a handler of its own in the meantime.
  if (replaced.sa_sigaction != handle_bus_error) ::sigaction(SIGBUS, &replaced, nullptr);
}

}  // namespace irscope::platform
