#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>

#include <fmt/format.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/base/check.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/detail/cgroup.hpp>

namespace gclab {
namespace {

/// The kernel refuses a mask shorter than its own.
using Mask = std::array<cpu_set_t, kMaxCpus / CPU_SETSIZE>;

std::optional<unsigned> take_cpu(std::string_view& text) {
  unsigned cpu = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), cpu);
  if (error != std::errc{} || cpu >= kMaxCpus) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return cpu;
}

bool take(std::string_view& text, char separator) {
  if (!text.starts_with(separator)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::vector<unsigned> allowed_cpus(pthread_t thread) {
  Mask mask{};
  GCLAB_CHECK(pthread_getaffinity_np(thread, sizeof mask, mask.data()) == 0, "cannot read the CPU affinity");
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  std::vector<unsigned> cpus;
  for (unsigned cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool set_allowed_cpus(const std::vector<unsigned>& cpus) {
  Mask mask{};
  for (const unsigned cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

unsigned usable_cpu_count() {
  return std::min(static_cast<unsigned>(allowed_cpus().size()),
                  detail::cgroup_limits().cpus.value_or(kMaxCpus));
}

std::optional<Whereabouts> whereabouts() {
  if (const detail::Simulator* const simulator = detail::Simulator::here()) return simulator->whereabouts();
  Whereabouts here{};
#if __GLIBC_PREREQ(2, 29)  // Its getcpu does not enter the kernel.
  if (getcpu(&here.cpu, &here.node) != 0) return std::nullopt;
#else
  if (syscall(SYS_getcpu, &here.cpu, &here.node, nullptr) != 0) return std::nullopt;
#endif
  return here;
}

std::optional<std::vector<unsigned>> parse_cpu_list(std::string_view text) {
  std::vector<unsigned> cpus;
  std::bitset<kMaxCpus> seen;
  do {
    const std::optional<unsigned> first = take_cpu(text);
    const std::optional<unsigned> last = take(text, '-') ? take_cpu(text) : first;
    if (!first || !last || *last < *first) return std::nullopt;
    for (unsigned cpu = *first; cpu <= *last; ++cpu) {
      if (seen[cpu]) return std::nullopt;
      seen[cpu] = true;
      cpus.push_back(cpu);
    }
  } while (take(text, ','));
  if (!text.empty()) return std::nullopt;
  return cpus;
}

std::string format_cpu_list(const std::vector<unsigned>& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", cpus[first]);
    if (last != first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

}  // namespace gclab
