#include "codec/truncation.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "base/error.h"

namespace irscope {
namespace {

/// The handler may take no lock, so it leaves just the address.
std::atomic<const char*> cut_address = nullptr;

thread_local size_t first_serial = 0;

struct Mapping {
  std::string path;
  size_t size = 0;
  ino_t inode = 0;
  size_t serial = 0;
  bool has_faulted = false;

  /// A cut within the last page that is read raises no signal, and one that was filled again leaves no trace
  /// in the size.
  bool is_cut() const {
    struct stat now = {};
    return has_faulted ||
           (::stat(path.c_str(), &now) == 0 && now.st_ino == inode && std::cmp_less(now.st_size, size));
  }
  void check() const {
    if (is_cut())
      throw Error(path + ": it was cut short while it was being read; open it again when it is whole");
  }
};

struct Mappings {
  std::mutex mutex;
  std::map<const char*, Mapping> live;  ///< By first byte.
  Mapping last_cut;                     ///< Of those that are gone.
  size_t count = 0;

  Mapping* around(const char* address) {
    const auto after = live.upper_bound(address);
    if (after == live.begin()) return nullptr;
    auto& [start, mapping] = *std::prev(after);
    return address < start + mapping.size ? &mapping : nullptr;
  }

  /// Also finds whose the handler's address is, while that mapping is still there.
  std::unique_lock<std::mutex> lock() {
    std::unique_lock held(mutex);
    if (Mapping* mapping = around(cut_address.exchange(nullptr))) mapping->has_faulted = true;
    return held;
  }
};

Mappings& mappings() {
  static auto* const kAll = new Mappings;  // Sources may outlive other static objects.
  return *kAll;
}

}  // namespace

void survive_truncation() {
  static const auto kPageSize = static_cast<uintptr_t>(::sysconf(_SC_PAGESIZE));
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
    char* page = static_cast<char*>(info->si_addr) - reinterpret_cast<uintptr_t>(info->si_addr) % kPageSize;
    cut_address = page;
    if (info->si_code != BUS_ADRERR ||
        ::mmap(page, kPageSize, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
      ::signal(SIGBUS, SIG_DFL);
  };
  ::sigaction(SIGBUS, &action, nullptr);
}

void check_truncation(std::string_view bytes) {
  const auto lock = mappings().lock();
  if (const Mapping* mapping = mappings().around(bytes.begin())) mapping->check();
}

void check_truncation() {
  const auto lock = mappings().lock();
  if (mappings().last_cut.serial > first_serial) mappings().last_cut.check();
  for (const auto& [start, mapping] : mappings().live) {
    if (mapping.serial > first_serial) mapping.check();
  }
}

void start_reading() {
  const auto lock = mappings().lock();
  first_serial = mappings().count;
}

void note_mapping(std::string_view bytes, const std::string& path, const struct stat& status) {
  const auto lock = mappings().lock();
  mappings().live[bytes.data()] = {path, bytes.size(), status.st_ino, ++mappings().count};
}

void forget_mapping(std::string_view bytes) {
  const auto lock = mappings().lock();
  Mapping mapping = std::move(mappings().live.extract(bytes.data()).mapped());
  mapping.has_faulted = mapping.is_cut();
  if (mapping.has_faulted && mapping.serial > mappings().last_cut.serial)
    mappings().last_cut = std::move(mapping);
}

}  // namespace irscope
