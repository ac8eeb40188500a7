#include <chrono>
#include <fstream>
#include <string>
#include <utility>

#include <sys/resource.h>

#include <gclab/bench/run/window.hpp>
#include <gclab/core/os/libc.hpp>

namespace gclab::bench {
namespace {

double seconds_of(timeval time) {
  const auto exact = std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec};
  return std::chrono::duration<double>{exact}.count();
}

Measurement totals_so_far(const Heap& heap) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {.wall_seconds = heap.uptime_seconds(),
          .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
          .page_faults = usage.ru_minflt + usage.ru_majflt,
          .involuntary_switches = usage.ru_nivcsw,
          .metrics = heap.metrics()};
}

void move_earlier(CollectionEvent& collection, double seconds) {
  collection.start_seconds -= seconds;
  for (CollectionStep& step : collection.steps) step.start_seconds -= seconds;
  for (WorkerFigures& worker : collection.workers) {
    for (WorkerInterval& interval : worker.timeline) {
      interval.start_seconds -= seconds;
      interval.end_seconds -= seconds;
    }
  }
}

MetricSample sample_of(const std::vector<Metric>& metrics, double seconds) {
  MetricSample sample{seconds};
  for (const Metric& metric : metrics) sample.values.push_back(metric.value);
  return sample;
}

}  // namespace

Bytes peak_rss(const std::string& process) {
  std::ifstream status{"/proc/" + process + "/status"};
  std::size_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return 1_KiB * kibibytes;
}

Window::Window(Mutator& mutator, EventSpool* spool, std::span<const CountedEvent> counted)
    : mutator_{mutator}, spool_{spool}, counters_{counted} {
  const detail::Standstill standstill{mutator_};
  const pid_t own_thread = detail::kernel_thread_id();
  counters_.add(own_thread, CountedSide::kMutator);
  watches_pauses_ = counters_.counts_any();
  if (watches_pauses_) {
    for (const pid_t thread : threads_of(getpid())) {
      if (thread != own_thread) counters_.add(thread, CountedSide::kGc);
    }
    standstill.set_watcher(&counters_);
    counters_.restart();
  }
  allocated_before_ = standstill.allocated();
  concurrent_cpu_seconds_before_ = standstill.concurrent_cpu_seconds();
  at_opening_ = totals_so_far(heap_);
  sample_metrics();
  heap_.subscribe(*this);
}

Window::~Window() {
  if (open_) stop_listening(detail::Standstill{mutator_});
}

void Window::stop_listening(const detail::Standstill& standstill) {
  heap_.unsubscribe(*this);
  if (watches_pauses_) standstill.set_watcher(nullptr);
  open_ = false;
}

Measurement Window::close() {
  const detail::Standstill standstill{mutator_};
  stop_listening(standstill);
  Measurement inside = totals_so_far(heap_);
  inside.hardware = counters_.read();
  inside.wall_seconds -= at_opening_.wall_seconds;
  inside.cpu_seconds -= at_opening_.cpu_seconds;
  inside.page_faults -= at_opening_.page_faults;
  inside.involuntary_switches -= at_opening_.involuntary_switches;
  inside.peak_rss = peak_rss();
  totals_.allocated = standstill.allocated() - allocated_before_;
  totals_.concurrent_cpu_seconds = standstill.concurrent_cpu_seconds() - concurrent_cpu_seconds_before_;
  inside.totals = totals_;
  inside.metrics = gains();
  if (spool_ != nullptr) spool_->add(sample_of(inside.metrics, inside.wall_seconds));
  inside.last_collection = std::move(last_collection_);
  return inside;
}

void Window::on_pause(const PauseEvent& pause) {
  const double opening = at_opening_.wall_seconds;
  PauseEvent kept{pause.start_seconds - opening, pause.seconds, pause.stopping_seconds,
                  without_skipped(pause.collections)};
  for (CollectionEvent& collection : kept.collections) move_earlier(collection, opening);
  if (kept.collections.empty()) return;
  totals_.add(kept);
  if (spool_ != nullptr) spool_->add(kept);
  sample_metrics();
  last_collection_ = std::move(kept.collections.back());
}

template <class Event>
void Window::keep(Event event) {
  event.start_seconds -= at_opening_.wall_seconds;
  if (event.start_seconds < 0) return;
  totals_.add(event);
  if (spool_ != nullptr) spool_->add(event);
  sample_metrics();
}

void Window::on_phase_end(const ConcurrentPhase& phase) { keep(phase); }

void Window::on_stall(const StallEvent& stall) { keep(stall); }

std::vector<Metric> Window::gains() const {
  std::vector<Metric> metrics = heap_.metrics();
  for (std::size_t index = 0; index < at_opening_.metrics.size(); ++index)
    metrics[index].value -= at_opening_.metrics[index].value;
  return metrics;
}

void Window::sample_metrics() {
  if (spool_ == nullptr) return;
  if (const std::vector<Metric> metrics = gains(); !metrics.empty())
    spool_->add(sample_of(metrics, heap_.uptime_seconds() - at_opening_.wall_seconds));
}

}  // namespace gclab::bench
