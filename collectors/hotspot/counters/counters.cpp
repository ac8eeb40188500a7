// Keeps the counters' file current: after each event, and from a thread that samples the heap in between.
//
// The file is written, not mapped, and readers see that at once through the page cache. A store to a mapping
// would raise SIGBUS if somebody emptied the file, or if a disk that copies on write filled up.
//
// Locks, in order: the pause lock, the event stream's, then `mutex_`. So only the sampler, which holds
// neither of the last two when it asks, may wait for a sample.
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <pthread.h>

#include <gclab/collectors/hotspot/counters/counters.hpp>
#include <gclab/collectors/hotspot/counters/heap_counters.hpp>
#include <gclab/collectors/hotspot/logs/counter_flags.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/draft_file.hpp>

namespace gclab::detail {
namespace {

class LiveCounters final : public EventSink {
 public:
  LiveCounters(const ObserverSetup& sources, const CounterFlags& flags)
      : sample_{sources.sample},
        on_failure_{sources.options.on_log_failure},
        clock_{sources.heap.clock},
        interval_{*flags.sampling_interval_ms},
        counters_{sources.heap.sizes, sources.initial, clock_.system_time(0)},
        file_{expand_file_pattern(*flags.file, "", clock_)} {
    write();
    file_.publish();
    sampler_ = std::jthread{[this](const std::stop_token& stop) { keep_sampling(stop); }};
  }

  void on_pause(const PauseEvent& pause) override {
    const std::scoped_lock lock{mutex_};
    counters_.record(pause);
    publish_event();
  }

  void on_phase_end(const ConcurrentPhase& phase) override {
    const std::scoped_lock lock{mutex_};
    counters_.record(phase.sizing);
    publish_event();
    // The event does not say what the phase freed.
    sample_wanted_ = true;
    woken_.notify_one();
  }

  void on_shutdown(const HeapUsage& usage) override {
    sampler_ = {};  // No thread is left to pause the world, so it cannot be waiting for long.
    const std::scoped_lock lock{mutex_};
    counters_.record(usage);
    publish_event();
  }

 private:
  void keep_sampling(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "gclab-counters");
    while (await_next_sample(stop)) {
      // Recorded under the pause lock: any later, it could overwrite the figures of a newer pause.
      sample_([this](const std::optional<HeapUsage>& usage) {
        const std::scoped_lock lock{mutex_};
        if (usage) counters_.record(*usage);
      });
      const std::scoped_lock lock{mutex_};
      publish();
    }
  }

  /// False once it is time to stop.
  bool await_next_sample(const std::stop_token& stop) {
    std::unique_lock lock{mutex_};
    woken_.wait_for(lock, stop, interval_, [this] { return sample_wanted_; });
    sample_wanted_ = false;
    return !stop.stop_requested();
  }

  /// Under `mutex_`, so that the clock never runs backwards.
  void publish() {
    counters_.set_clock(clock_.now());
    try {
      write();
    } catch (const std::system_error& error) {
      failure_ = fmt::format("{}; the counters may be out of date", error.what());
    }
  }

  /// The sampler's failures wait for an event too, so that the embedder hears of one thing at a time.
  void publish_event() {
    publish();
    if (!failure_.empty() && !std::exchange(has_reported_, true)) report_failed_write(on_failure_, failure_);
  }

  void write() const {
    const std::span bytes = counters_.bytes();
    file_.write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  }

  decltype(ObserverSetup::sample) sample_;
  decltype(HeapOptions::on_log_failure) on_failure_;
  LogClock clock_;
  std::chrono::milliseconds interval_;

  std::mutex mutex_;
  HeapCounters counters_;
  DraftFile file_;
  std::string failure_;
  bool has_reported_ = false;
  bool sample_wanted_ = false;
  std::condition_variable_any woken_;
  std::jthread sampler_;  ///< Last, so that it ends before the rest.
};

}  // namespace

std::unique_ptr<EventSink> open_counters(const ObserverSetup& sources) {
  const CounterFlags& flags = sources.heap.flags.get<CounterFlags>();
  if (!*flags.use_perf_data || flags.file->empty()) return nullptr;
  try {
    return std::make_unique<LiveCounters>(sources, flags);
  } catch (const std::system_error& error) {
    throw ConfigError{fmt::format("-XX:PerfDataSaveFile: {}", error.what())};
  }
}

}  // namespace gclab::detail
