#include <future>
#include <system_error>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/workloads/driver.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab::bench {
namespace {

constexpr int kDropRounds = 3;

std::future<void> start_mutator(Heap& heap, Workload& share) {
  try {
    return std::async(std::launch::async, [&heap, &share] {
      Mutator mutator{heap};
      share.run(mutator);
    });
  } catch (const std::system_error& error) {
    throw ConfigError{fmt::format("cannot start a mutator thread ({}); try fewer --mutators", error.what())};
  }
}

/// A request takes its two times in the log, and then one number while its latency is worked out.
void refuse_oversized(const std::vector<RequestLog>& logs, Bytes memory) {
  constexpr double kBytesPerRequest = sizeof(RequestLog::Request) + sizeof(double);
  constexpr double kGibibyte = 1 << 30;
  double requests = 0;
  for (const RequestLog& log : logs) requests += static_cast<double>(log.reserved());
  const double needed = requests * kBytesPerRequest / kGibibyte;
  const double present = static_cast<double>(memory.count) / kGibibyte;
  if (needed <= present) return;
  throw ConfigError{fmt::format(
      "timing {:.0f} requests needs {:.1f} GiB, and the machine has {:.1f} GiB; give --no-latency, "
      "or less --work",
      requests, needed, present)};
}

/// One run of a workload. Its data is garbage once this is gone.
class Shares {
 public:
  Shares(Mutator& main, const Registered<Workload>& workload, const WorkloadSettings& settings, bool latency)
      : main_{main},
        logs_(settings.mutators, RequestLog{latency, &detail::Internals::runtime(main).context.clock}) {
    if (settings.work != 1 && !workload.traits.heeds_work) {
      throw ConfigError{fmt::format(
          R"(workload "{}" takes no --work but 1, since it is not registered with .heeds_work = true)",
          workload.name)};
    }
    for (int index = 0; index < settings.mutators; ++index) {
      shares_.push_back(workload.make({main.heap(), settings.scale, settings.seed, settings.mutators, index,
                                       logs_[index], settings.work}));
    }
    refuse_oversized(logs_, main.heap().sizes().machine_memory);
    for (RequestLog& log : logs_) log.touch();
  }

  /// Passes on what a thread threw, once all have ended.
  void run() {
    const BlockingRegion waiting{main_};
    std::vector<std::future<void>> threads;
    for (const auto& share : shares_) threads.push_back(start_mutator(main_.heap(), *share));
    for (std::future<void>& thread : threads) thread.get();
  }

  /// Returns the checksum.
  std::uint64_t drop_and_digest() {
    for (int round = 0; round < kDropRounds; ++round) {
      for (const auto& share : shares_) share->drop(main_, round);
      main_.collect(Collection::kFull);
    }
    std::uint64_t checksum = 0;
    for (const auto& share : shares_) checksum += share->digest(main_);
    return checksum;
  }

  std::vector<RequestLog> take_logs() && {
    shares_.clear();  // They refer to the logs.
    return std::move(logs_);
  }

 private:
  Mutator& main_;
  std::vector<RequestLog> logs_;
  std::vector<std::unique_ptr<Workload>> shares_;
};

void warm_up(Mutator& main, const Registered<Workload>& workload, const WorkloadSettings& settings,
             bool latency) {
  {
    Shares shares{main, workload, settings, latency};
    shares.run();
    shares.drop_and_digest();
  }
  main.collect(Collection::kFull);
}

}  // namespace

void describe_workload(RunResult& result, const std::string& name, const WorkloadSettings& settings,
                       const MeasurementSettings& measuring) {
  result.lines.push_back(workload_line(name, settings));
  if (measuring.warmup > 0 || measuring.window != WindowExtent::kAll) {
    result.lines.push_back({"window", fmt::format("{}, after {} warm-up run{}", name_of(measuring.window),
                                                  measuring.warmup, measuring.warmup == 1 ? "" : "s")});
  }
  result.add_json = [name, settings, measuring](Json& document) {
    add_workload_keys(document, name, settings);
    document["warmup"] = measuring.warmup;
    document["window"] = name_of(measuring.window);
  };
}

RunResult run_workload(Heap& heap, const Registered<Workload>& workload, const WorkloadSettings& settings,
                       const MeasurementSettings& measuring, EventSpool* spool) {
  RunResult result;
  describe_workload(result, workload.name, settings, measuring);
  Mutator main{heap};
  // A workload has no permanent objects, but a script may count on the file.
  if (wants_archive(heap)) write_archive(main, {}, [](Ref) { return true; });
  std::optional<Shares> shares;
  std::optional<Window> window;
  const auto close_window = [&] {
    if (window) result.measurement = window->close();
    window.reset();
  };

  try {
    for (int done = 0; done < measuring.warmup; ++done) warm_up(main, workload, settings, measuring.latency);
    shares.emplace(main, workload, settings, measuring.latency);
    window.emplace(main, spool);
    shares->run();
    if (measuring.window == WindowExtent::kRun) close_window();
    result.checksum = shares->drop_and_digest();
    close_window();
    result.latency = latency_of(std::move(*shares).take_logs());
  } catch (const OutOfMemory& error) {
    result.outcome = error.shortage();
    if (!shares) window.emplace(main);  // Nothing was measured, but an empty window still has the peak RSS.
    close_window();
  }
  return result;
}

void inspect_workload(Heap& heap, const Registered<Workload>& workload, const WorkloadSettings& settings,
                      FunctionRef<void(Mutator&)> inspect) {
  Mutator main{heap};
  Shares shares{main, workload, settings, /*latency=*/false};
  shares.run();
  inspect(main);
}

TableLine workload_line(const std::string& name, const WorkloadSettings& settings) {
  const std::string work = settings.work == 1 ? "" : fmt::format(", work {}", settings.work);
  return {"workload", fmt::format("{}, scale {}{}, {} mutator{}, seed {}", name, settings.scale, work,
                                  settings.mutators, settings.mutators == 1 ? "" : "s", settings.seed)};
}

void add_workload_keys(Json& document, const std::string& name, const WorkloadSettings& settings) {
  document["workload"] = name;
  document["scale"] = settings.scale;
  document["work"] = settings.work;
  document["mutators"] = settings.mutators;
  document["seed"] = settings.seed;
}

}  // namespace gclab::bench
