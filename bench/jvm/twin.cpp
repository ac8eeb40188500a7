#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>

#include <endian.h>
#include <fmt/format.h>
#include <unistd.h>

#include <gclab/bench/jvm/log_file.hpp>
#include <gclab/bench/jvm/threads.hpp>
#include <gclab/bench/jvm/transcript.hpp>
#include <gclab/bench/jvm/twin.hpp>
#include <gclab/bench/jvm/twin_classes.hpp>

namespace gclab::bench::jvm {
namespace {

std::vector<std::string> twin_command(const JvmJob& job, const Twin& twin, const LogFile& log,
                                      std::FILE* reports, std::FILE* replies) {
  std::vector<std::string> words = job.options.command(job.jdk);
  // Workers that the JVM starts on demand would come too late to be pinned.
  if (!job.worker_cpus.empty()) words.insert(words.begin() + 1, "-XX:-UseDynamicNumberOfGCThreads");
  for (std::string& option : log.options()) words.push_back(std::move(option));
  // The requests' times are in direct buffers, which by default may be no larger than the heap.
  words.emplace_back("-XX:MaxDirectMemorySize=1024t");
  const WorkloadSettings& settings = twin.settings;
  words.insert(words.end(),
               {"-Dgclab.reports=" + inherited_name(reports), "-Dgclab.replies=" + inherited_name(replies),
                "-cp", twin_classes(job.jdk), "Workloads", twin.workload});
  const auto add = [&](const char* option, auto value) {
    words.insert(words.end(), {option, fmt::to_string(value)});
  };
  add("--scale", settings.scale);
  add("--work", settings.work);
  add("--mutators", settings.mutators);
  add("--seed", settings.seed);
  add("--warmup", twin.measuring.warmup);
  add("--window", name_of(twin.measuring.window));
  if (!twin.measuring.latency) words.emplace_back("--no-latency");
  return words;
}

std::vector<RequestLog::Request> read_requests(std::FILE* reports, std::size_t count) {
  std::vector<RequestLog::Request> requests(count);
  requests.resize(std::fread(requests.data(), sizeof(RequestLog::Request), count, reports));
  for (auto& [start, end] : requests) {
    start = static_cast<std::int64_t>(be64toh(start));
    end = static_cast<std::int64_t>(be64toh(end));
  }
  return requests;
}

/// gclab's end of the protocol.
class Supervisor {
 public:
  Supervisor(const JvmJob& job, pid_t jvm, LogFile& log, JvmRun& run)
      : job_{job}, process_{jvm}, log_{log}, run_{run} {}

  /// Until the twin has gone.
  void listen(std::FILE* reports, std::FILE* replies) {
    for (std::string line; read_line(reports, line);) {
      const std::string key = line.substr(0, line.find(' '));
      const std::string value = line.substr(std::min(line.size(), key.size() + 1));
      if (key == "open" || key == "close") {
        key == "open" ? open() : close();
        if (write(fileno(replies), "\n", 1) != 1) return;
      } else if (key == "thread") {
        process_.learn_name(value);
      } else if (key == "requests") {
        requests_.push_back(read_requests(reports, std::stoull(value)));
      } else {
        told_[key] = value;
      }
    }
    if (told_.contains("opened") && !told_.contains("closed")) close_after_exit();
  }

  void conclude(const Exit& exit) {
    if (told_.contains("refusal")) throw ConfigError{told_.at("refusal")};
    RunResult& result = run_.result;
    if (exit.status == kOutOfMemoryStatus) {
      result.outcome =
          told_["shortage"].starts_with("GC overhead") ? Shortage::kOverheadLimit : Shortage::kHeap;
    } else if (exit.succeeded() && told_.contains("checksum")) {
      result.checksum = std::stoull(told_.at("checksum"), nullptr, 16);
      result.latency = latency_of_requests(std::move(requests_));
    } else {
      throw ConfigError{fmt::format("the JVM ended with {}, and without a result", exit.description())};
    }
    run_.compressed_references = told_["references"];
    if (told_.contains("allocated"))
      result.measurement.totals.allocated = Bytes{std::stoull(told_["allocated"])};
    if (seconds("closed") == seconds("opened")) return;
    result.measurement.wall_seconds = seconds("closed") - seconds("opened");
    run_.window_start_seconds = seconds("opened") - seconds("origin");
    run_.log = log_.events(*run_.window_start_seconds, result.measurement.wall_seconds);
  }

 private:
  void open() {
    run_.is_pinned = !job_.worker_cpus.empty() && process_.pin_workers(job_.worker_cpus);
    for (const JvmThread& thread : process_.threads()) {
      if (thread.role != ThreadRole::kOther)
        counters_.add(thread.id, thread.role == ThreadRole::kMain ? CountedSide::kMutator : CountedSide::kGc);
    }
    at_opening_ = process_.usage();
    counters_.restart();
    log_.note_opening();
    note_time("opened");
  }

  void close() {
    note_time("closed");
    log_.note_closing();
    Measurement& measurement = run_.result.measurement;
    measurement.hardware = counters_.read();
    const ProcessUsage now = process_.usage();
    measurement.cpu_seconds = now.cpu_seconds - at_opening_.cpu_seconds;
    measurement.page_faults = now.page_faults - at_opening_.page_faults;
    measurement.peak_rss = now.peak_rss;
    measurement.totals.pause_cpu_seconds = now.pause_cpu_seconds - at_opening_.pause_cpu_seconds;
    measurement.totals.concurrent_cpu_seconds =
        now.concurrent_cpu_seconds - at_opening_.concurrent_cpu_seconds;
    run_.knows_gc_cpu = now.has_thread_clocks;
    if (now.peak_rss != 0_B) run_.in_large_pages = process_.in_large_pages();
  }

  /// Until it is waited for, the kernel keeps a process's totals, but not its threads' or its memory's.
  void close_after_exit() {
    close();
    Totals& totals = run_.result.measurement.totals;
    totals.pause_cpu_seconds = totals.concurrent_cpu_seconds = 0;
    run_.knows_gc_cpu = false;
  }

  /// On the clock of System.nanoTime. The twin's own reading replaces it, if the twin lives to tell.
  void note_time(const std::string& key) {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    told_[key] = std::to_string(now.count());
  }

  /// Zero if it was not told.
  double seconds(const std::string& key) { return std::strtod(told_[key].c_str(), nullptr) / 1e9; }

  const JvmJob& job_;
  JvmProcess process_;
  LogFile& log_;
  JvmRun& run_;
  HardwareCounters counters_;
  ProcessUsage at_opening_;
  std::map<std::string, std::string> told_;
  std::vector<std::vector<RequestLog::Request>> requests_;
};

}  // namespace

JvmRun run_twin(const JvmJob& job, const Twin& twin, std::FILE* output) {
  LogFile log{job.jdk, job.options, job.settings};
  Pipe reports;
  const Pipe replies;
  JvmRun run{.command = twin_command(job, twin, log, reports.writer.get(), replies.reader.get())};
  describe_workload(run.result, twin.workload, twin.settings, twin.measuring);

  Child jvm{run.command,
            {.output = output,
             .inherited = {log.file(), reports.writer.get(), replies.reader.get()},
             .withheld = holds_jvm_options}};
  reports.writer.reset();
  Supervisor supervisor{job, jvm.id(), log, run};
  supervisor.listen(reports.reader.get(), replies.writer.get());
  const Exit exit = jvm.wait();
  log.pass_on(output);
  supervisor.conclude(exit);
  return run;
}

}  // namespace gclab::bench::jvm
