#include <algorithm>
#include <cerrno>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/bench/run/hardware_counters.hpp>

namespace gclab::bench {
namespace {

/// The highest kernel.perf_event_paranoid that lets anyone count their own threads in user space.
constexpr int kMostParanoia = 2;

constexpr std::size_t index_of(CountedSide side) { return static_cast<std::size_t>(side); }

/// Each event stands alone: a group would not be inherited by older kernels, nor run unless all of it fits.
int open_counter(const CountedEvent& event, pid_t thread) {
  perf_event_attr attributes{};
  attributes.size = sizeof(attributes);
  attributes.type = event.type;
  attributes.config = event.config;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  attributes.inherit = 1;
  attributes.exclude_kernel = 1;
  attributes.exclude_hv = 1;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, thread, /*cpu=*/-1, /*group_fd=*/-1, PERF_FLAG_FD_CLOEXEC));
}

int perf_event_paranoia() {
  int level = 0;
  std::ifstream{"/proc/sys/kernel/perf_event_paranoid"} >> level;
  return level;
}

/// There an event counts only on the performance cores, so its rate says nothing of the time that it missed.
bool is_hybrid_cpu() {
  std::error_code ignored;
  return std::filesystem::exists("/sys/devices/cpu_atom", ignored);
}

std::optional<std::uint64_t> figure_of(const CounterReading& reading) {
  return reading.running < reading.enabled && is_hybrid_cpu() ? std::nullopt : reading.scaled();
}

/// Each thread that is added takes one for each event, and the usual soft limit is spent on 256 workers.
void allow_most_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

std::span<const CountedEvent> hardware_events() {
  static constexpr std::array<CountedEvent, 4> kEvents{{
      {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
      {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
      {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
      {"tlb_misses", PERF_TYPE_HW_CACHE,
       PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_OP_READ << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16},
  }};
  return kEvents;
}

CounterReading CounterReading::operator+(const CounterReading& other) const {
  return {value + other.value, enabled + other.enabled, running + other.running};
}

CounterReading CounterReading::operator-(const CounterReading& other) const {
  return {value - other.value, enabled - other.enabled, running - other.running};
}

std::optional<std::uint64_t> CounterReading::scaled() const {
  if (running >= enabled) return value;
  if (running == 0) return std::nullopt;
  const double factor = static_cast<double>(enabled) / static_cast<double>(running);
  return static_cast<std::uint64_t>(std::round(static_cast<double>(value) * factor));
}

CounterReading HardwareCounters::Event::total(CountedSide side) const {
  CounterReading sum;
  for (const int descriptor : descriptors[index_of(side)]) {
    CounterReading reading;
    GCLAB_CHECK(::read(descriptor, &reading, sizeof(reading)) == sizeof(reading), "a counter cannot be read");
    sum = sum + reading;
  }
  return sum;
}

std::optional<EventCount::Sides> HardwareCounters::Event::sides() const {
  if (!refusal.empty()) return std::nullopt;
  const auto gain = [this](CountedSide side) { return total(side) - at_restart[index_of(side)]; };
  // Scaled last, since one pause may be too short for the event to get a turn in it.
  const std::optional<std::uint64_t> mutator = figure_of(gain(CountedSide::kMutator) - in_pauses);
  const std::optional<std::uint64_t> gc = figure_of(gain(CountedSide::kGc) + in_pauses);
  if (!mutator || !gc) return std::nullopt;
  return {{*mutator, *gc}};
}

void HardwareCounters::Event::close() {
  for (std::vector<int>& of_side : descriptors) {
    for (const int descriptor : of_side) ::close(descriptor);
    of_side.clear();
  }
}

HardwareCounters::HardwareCounters(std::span<const CountedEvent> events) {
  for (const CountedEvent& event : events) events_.push_back({event});
}

HardwareCounters::~HardwareCounters() {
  for (Event& event : events_) event.close();
}

void HardwareCounters::add(pid_t thread, CountedSide side) {
  for (Event& event : events_) {
    if (!event.refusal.empty()) continue;
    if (const int descriptor = open_counter(event.what, thread); descriptor >= 0) {
      event.descriptors[index_of(side)].push_back(descriptor);
      allow_most_descriptors();
    } else if (const int error = errno; error != ESRCH) {
      event.close();
      event.refusal = explain_counter_refusal(error, perf_event_paranoia());
    }
  }
}

bool HardwareCounters::counts_any() const {
  return std::ranges::any_of(events_, [](const Event& event) { return event.refusal.empty(); });
}

void HardwareCounters::restart() {
  for (Event& event : events_) {
    event.in_pauses = {};
    for (const CountedSide side : {CountedSide::kMutator, CountedSide::kGc})
      event.at_restart[index_of(side)] = event.total(side);
  }
}

void HardwareCounters::begin_pause() {
  for (Event& event : events_) event.at_pause = event.total(CountedSide::kMutator);
}

void HardwareCounters::end_pause() {
  for (Event& event : events_)
    event.in_pauses = event.in_pauses + (event.total(CountedSide::kMutator) - event.at_pause);
}

HardwareCounts HardwareCounters::read() const {
  constexpr std::string_view kNoTurn =
      "the CPU's counters were taken whenever it was due; measure for longer, and with no profiler running";
  constexpr std::string_view kHybrid =
      "this hybrid CPU counts only on its performance cores; keep to those with taskset -c $(cat "
      "/sys/devices/cpu_core/cpus)";
  const std::string_view missed = is_hybrid_cpu() ? kHybrid : kNoTurn;
  HardwareCounts counts;
  std::map<std::string_view, std::vector<std::string_view>> names_by_reason;
  for (const Event& event : events_) {
    counts.events.push_back({event.what.name, event.sides()});
    if (!counts.events.back().sides)
      names_by_reason[event.refusal.empty() ? missed : event.refusal].emplace_back(event.what.name);
  }
  for (const auto& [reason, names] : names_by_reason) {
    if (!counts.refusal.empty()) counts.refusal += ". ";
    if (names.size() < events_.size()) counts.refusal += fmt::format("{}: ", fmt::join(names, ", "));
    counts.refusal += reason;
  }
  if (std::ranges::none_of(counts.events, [](const EventCount& count) { return count.sides.has_value(); }))
    counts.events.clear();
  return counts;
}

std::vector<pid_t> threads_of(pid_t process) {
  std::vector<pid_t> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator task{fmt::format("/proc/{}/task", process), gone};
       task != std::filesystem::directory_iterator{}; task.increment(gone))
    threads.push_back(std::stoi(task->path().filename()));
  return threads;
}

std::string explain_counter_refusal(int error, int paranoia) {
  switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
      return "the kernel finds no such counter in this CPU; a virtual machine needs its host to expose the "
             "PMU";
    case EACCES:
    case EPERM:
      if (paranoia > kMostParanoia) {
        return fmt::format(
            "kernel.perf_event_paranoid is {}; as root, run sysctl kernel.perf_event_paranoid={}", paranoia,
            kMostParanoia);
      }
      return "a seccomp filter or security module forbids perf_event_open; give a container CAP_PERFMON";
    case ENOSYS:
      return "perf_event_open is missing; it needs a kernel with CONFIG_PERF_EVENTS, and no sandbox that "
             "hides it";
    case EMFILE:
      return "too many open files, at one for each event and thread; raise ulimit -Hn";
    case EBUSY:
      return "another program has the CPU's counters to itself; stop that profiler";
    default:
      return "perf_event_open failed: " + std::generic_category().message(error);
  }
}

}  // namespace gclab::bench
