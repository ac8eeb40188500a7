// How many workers a collector gets, in pauses and beside the mutators.
#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/plan.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab::sizing {
namespace {

void check_limit(const Setting& count, std::string_view flag) {
  if (*count <= kMaxWorkers) return;
  refuse(fmt::format("{} of {} is invalid; gclab runs at most {} workers", flag, *count, kMaxWorkers),
         fmt::format("Give a smaller -XX:{}.", flag));
}

[[noreturn]] void refuse_no_workers(const Choice& collector) {
  std::string who;
  if (collector.young == Young::kParNew) who = "The ParNew GC";
  if (collector.young == Young::kPsScavenge) who = "The Parallel GC";
  if (collector.young == Young::kG1) who = "The flag -XX:+UseG1GC";
  if (collector.has_plug_in_part() || who.empty()) who = fmt::format(R"(The collector "{}")", collector.name);
  refuse(who + " can not be combined with -XX:ParallelGCThreads=0",
         "Give 1 or more, or leave the flag out for the default.");
}

}  // namespace

void count_workers(Plan& plan) {
  Setting& workers = plan.workers;
  const unsigned cpus = plan.machine.cpus;
  if (plan.collector.young == Young::kDefNew && !plan.collector.has_plug_in_part()) {
    // Beside DefNew, only CMS has a use for the workers that the flag asks for.
    if (!workers.given() || plan.collector.old != Old::kCms) workers.derive(0, "DefNew works alone");
  } else if (!workers.given()) {
    workers.derive(default_worker_count(cpus), fmt::format("default for a CPU count of {}", cpus));
  } else if (*workers == 0 && plan.jdk7() && plan.parallel()) {
    plan.warnings.emplace_back("ParallelGCThreads=0 leaves the Parallel collector no worker; using 1");
    workers.raise_to(1, "1");
  } else if (*workers == 0 && !(plan.jdk7() && plan.collector.young == Young::kG1)) {
    refuse_no_workers(plan.collector);
  }
  check_limit(workers, "ParallelGCThreads");
}

void count_concurrent_workers(Plan& plan) {
  Setting& count = plan.concurrent_workers;
  const Size workers = *plan.workers;
  if (plan.collector.old == Old::kCms) {
    if (!count.given()) count.derive((workers + 3) / 4, "a quarter of ParallelGCThreads, rounded up");
    if (*count == 1) count.derive(0, count.reason() + "; the CMS thread itself does the work of one");
    if (!stated(plan.collector_flags.cms_concurrent_mt_enabled)) {
      count.derive(0, "given -XX:-CMSConcurrentMTEnabled");
    }
  } else if (plan.collector.old == Old::kG1) {
    if (*count == 0 && workers > 0) {
      count.derive((workers + 2) / 4, "a quarter of ParallelGCThreads, rounded");
      count.raise_to(1, "1");
    }
    if (*count > workers) {
      refuse(plan.jdk7() ? "Can't have more ConcGCThreads than ParallelGCThreads."
                         : "Could not create/initialize ConcurrentMark",
             fmt::format("ConcGCThreads ({}) must not exceed ParallelGCThreads ({}).", *count, workers));
    }
  } else if (plan.collector.old != Old::kPlugIn) {
    count.derive(0, "no concurrent phase");
  }
  check_limit(count, "ConcGCThreads");
}

}  // namespace gclab::sizing
