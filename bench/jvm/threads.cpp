#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <sstream>

#include <fmt/format.h>
#include <sched.h>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/words.hpp>
#include <gclab/bench/jvm/logs/log_reader.hpp>
#include <gclab/bench/jvm/threads.hpp>
#include <gclab/bench/run/hardware_counters.hpp>
#include <gclab/bench/run/window.hpp>
#include <gclab/numa/cpus.hpp>

namespace gclab::bench::jvm {
namespace {

/// The kernel keeps only 15 letters of a name.
ThreadRole role_of(std::string_view name) {
  const auto is = [&](std::initializer_list<std::string_view> leads) { return starts_with_any(name, leads); };
  if (name == "main" || name == "java") return ThreadRole::kMain;
  if (is({"GC Thread#", "ParGC Thread#", "GC task thread#"}) || name.ends_with("(Parallel GC Threads)"))
    return ThreadRole::kWorker;
  if (is({"VM Thread", "RuntimeWorker", "Safepoint Clean"})) return ThreadRole::kPausing;
  // JDK 21 and 22 give an X to the ZGC that has no generations.
  if (is({"G1 ", "CMS ", "Concurrent Mark", "Gang worker#", "Shenandoah", "Z", "X", "StrDedup", "StringDedup",
          "String Dedup"}))
    return ThreadRole::kConcurrent;
  return ThreadRole::kOther;
}

Bytes kibibytes_after(std::string_view text, std::string_view label) {
  return 1_KiB * std::strtoull(std::string{after(text, label).substr(0, 40)}.c_str(), nullptr, 10);
}

bool pin_thread(pid_t thread, unsigned cpu) {
  std::array<cpu_set_t, kMaxCpus / CPU_SETSIZE> mask{};
  CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(thread, sizeof mask, mask.data()) == 0;
}

}  // namespace

std::string JvmProcess::read(const std::string& file) const {
  return read_text(fmt::format("/proc/{}/{}", id_, file));
}

void JvmProcess::learn_name(const std::string& line) {
  const std::string_view name = after(line, "\"");
  const auto thread = static_cast<pid_t>(std::strtol(std::string{after(line, " nid=")}.c_str(), nullptr, 0));
  names_[thread] = name.substr(0, name.find('"'));
}

std::vector<JvmThread> JvmProcess::threads() const {
  std::vector<JvmThread> all;
  for (const pid_t thread : threads_of(id_)) {
    std::string name;
    if (names_.contains(thread)) {
      name = names_.at(thread);
    } else if (names_.empty()) {
      std::getline(std::istringstream{read(fmt::format("task/{}/comm", thread))}, name);
    }
    all.push_back({thread, name, role_of(name)});
  }
  return all;
}

ProcessUsage JvmProcess::usage() const {
  ProcessUsage usage{.peak_rss = peak_rss(std::to_string(id_))};
  timespec time{};
  if (clockid_t clock = 0; clock_getcpuclockid(id_, &clock) == 0) clock_gettime(clock, &time);
  usage.cpu_seconds = static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;

  // Only its own process may ask for a thread's clock, but the scheduler shows the same nanoseconds.
  usage.has_thread_clocks = !read("schedstat").empty();
  for (const JvmThread& thread : threads()) {
    if (thread.role == ThreadRole::kMain || thread.role == ThreadRole::kOther) continue;
    const double seconds =
        leading_number(read(fmt::format("task/{}/schedstat", thread.id))).value_or(0) / 1e9;
    (thread.role == ThreadRole::kConcurrent ? usage.concurrent_cpu_seconds : usage.pause_cpu_seconds) +=
        seconds;
  }

  // After the name come the state and six other fields, and then minflt, cminflt and majflt.
  std::istringstream fields{std::string{after(read("stat"), ") ")}};
  std::string skipped;
  for (int field = 0; field < 7; ++field) fields >> skipped;
  std::int64_t major_faults = 0;
  fields >> usage.page_faults >> skipped >> major_faults;
  usage.page_faults += major_faults;
  return usage;
}

Bytes JvmProcess::in_large_pages() const {
  Bytes sum;
  std::istringstream mappings{read("smaps")};
  for (std::string line; std::getline(mappings, line);) {
    for (const char* label : {"AnonHugePages:", "ShmemPmdMapped:", "Private_Hugetlb:", "Shared_Hugetlb:"})
      sum += kibibytes_after(line, label);
  }
  return sum;
}

bool JvmProcess::pin_workers(const std::vector<unsigned>& cpus) const {
  std::vector<JvmThread> workers = threads();
  std::erase_if(workers, [](const JvmThread& thread) { return thread.role != ThreadRole::kWorker; });
  std::ranges::stable_sort(workers, {}, [](const JvmThread& worker) {
    return leading_number(after(worker.name, "#")).value_or(0);
  });
  if (workers.size() != cpus.size()) return false;
  for (std::size_t index = 0; index < workers.size(); ++index) {
    if (!pin_thread(workers[index].id, cpus[index])) return false;
  }
  return true;
}

}  // namespace gclab::bench::jvm
