// What the kernel says about this process's threads, and the means to restrict and await them.
#pragma once

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <sched.h>

#include <gclab/numa/cpus.hpp>

namespace gclab::test {

using Cpus = std::vector<unsigned>;

/// While it lives, the calling thread and those that it starts run as if under taskset.
class [[nodiscard]] RestrictedTo {
 public:
  explicit RestrictedTo(const Cpus& cpus) { allow(cpus); }
  RestrictedTo(const RestrictedTo&) = delete;
  RestrictedTo& operator=(const RestrictedTo&) = delete;
  ~RestrictedTo() { allow(before_); }

 private:
  static void allow(const Cpus& cpus) {
    cpu_set_t mask{};
    for (const unsigned cpu : cpus) CPU_SET(cpu, &mask);
    EXPECT_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
  }

  Cpus before_ = allowed_cpus();
};

/// While it lives, hwloc sees the machine that `description` gives in its synthetic notation.
class [[nodiscard]] DescribedMachine {
 public:
  explicit DescribedMachine(const char* description) { setenv("HWLOC_SYNTHETIC", description, 1); }
  DescribedMachine(const DescribedMachine&) = delete;
  DescribedMachine& operator=(const DescribedMachine&) = delete;
  ~DescribedMachine() { unsetenv("HWLOC_SYNTHETIC"); }
};

struct GangThread {
  Cpus affinity;
  bool asleep;
};

/// By worker number. It asks the kernel, and shares no code with the pinning that it checks.
inline std::map<unsigned, GangThread> gang_threads() {
  const std::string prefix = "(gclab-gc-";
  std::map<unsigned, GangThread> threads;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    pid_t id = 0;
    std::string name;
    char state = 0;
    std::ifstream{task.path() / "stat"} >> id >> name >> state;
    cpu_set_t mask{};
    if (!name.starts_with(prefix) || sched_getaffinity(id, sizeof mask, &mask) != 0) continue;
    GangThread& thread = threads[static_cast<unsigned>(std::stoul(name.substr(prefix.size())))];
    thread.asleep = state == 'S';
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &mask)) thread.affinity.push_back(cpu);
    }
  }
  return threads;
}

/// Whether every thread of the gang is asleep, but for the worker that asks, if one does.
inline bool others_sleep(std::optional<unsigned> asking = {}) {
  const auto threads = gang_threads();
  return std::all_of(threads.begin(), threads.end(),
                     [&](const auto& entry) { return entry.first == asking || entry.second.asleep; });
}

/// False only after a minute, so that a test fails where it would hang.
template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds{200});
  }
  return true;
}

}  // namespace gclab::test
