#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/output.hpp>
#include <gclab/bench/base/status_line.hpp>
#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/study/attempt.hpp>
#include <gclab/bench/study/heap_search.hpp>
#include <gclab/bench/study/machine.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::study {
namespace {

constexpr int kAttemptsToPass = 3;

/// Named after all that the answer depends on. Empty if the user has no cache folder.
fs::path cache_file(const Setup& setup, double timeout) {
  const fs::path folder = cache_folder();
  if (folder.empty()) return {};
  // A cluster's machines share their users' cache folders.
  std::string key = fmt::format("{}\n{}\n{}\n{}", hash_of_this_build(), id_of_machine(machine_json()),
                                timeout, fmt::join(setup.arguments("run", {}), "\n"));
  FileHashes hashes;
  key += document_text(setup.engine->identity(hashes));
  if (names_a_file(setup.input)) key += hash_of_file(setup.input);
  return folder / "minheap" / (hash_of_text(key) + ".json");
}

class Prober {
 public:
  Prober(const Setup& setup, double timeout) : setup_{setup}, timeout_{timeout} {}

  std::string_view outcome_in(Bytes heap) {
    try {
      setup_.check(heap);
    } catch (const ConfigError&) {
      return "refused";
    }
    line_.show(fmt::format("{}: trying a heap of {} MiB", setup_.input, heap / 1_MiB));
    for (int passed = 0; passed < kAttemptsToPass; ++passed) {
      const Attempt done =
          attempt(setup_.arguments("run", heap), scratch_.path() / "probe", timeout_, checksum_);
      if (done.is_fault()) {
        throw ProbeFault{fmt::format("{} in a heap of {} MiB: {}: {}", setup_.input, heap / 1_MiB,
                                     name_of(done.ending), done.detail)};
      }
      if (done.ending != Ending::kOk) return name_of(done.ending);
      checksum_ = done.checksum;
    }
    return "ok";
  }

 private:
  const Setup& setup_;
  double timeout_;
  ScratchFolder scratch_;
  StatusLine line_;
  std::optional<std::string> checksum_;
};

/// In a heap that is just too small, HotSpot's Serial may collect for hours before it gives up.
double patience_with_program(const Setup& setup, double timeout) {
  constexpr double kMostSlowdown = 20;
  constexpr double kLeastSeconds = 10;
  const ScratchFolder scratch;
  const Attempt roomy = attempt(setup.arguments("run", {}), scratch.path() / "roomy", timeout);
  if (roomy.is_fault())
    throw ProbeFault{fmt::format("{} in the default heap: {}", setup.input, roomy.detail)};
  return roomy.ending == Ending::kOk
             ? std::min(timeout, std::max(kLeastSeconds, kMostSlowdown * roomy.seconds))
             : timeout;
}

Json search(const Setup& setup, Bytes live_data, double timeout) {
  Prober prober{setup, setup.program.empty() ? timeout : patience_with_program(setup, timeout)};
  Json probes = Json::array();
  const Bytes limit = this_machine().memory;
  const auto passes = [&](Bytes heap) {
    probes.push_back({{"bytes", heap.count}, {"outcome", prober.outcome_in(heap)}});
    return probes.back()["outcome"] == "ok";
  };
  const std::optional<Bytes> minimum = search_minimum(limit, passes, live_data);
  if (!minimum) {
    throw ConfigError{fmt::format("{} completes in no heap up to this machine's {} MiB; the last gave: {}",
                                  setup.input, limit / 1_MiB, probes.back()["outcome"].get<std::string>())};
  }
  return {{"bytes", minimum->count}, {"probes", probes}, {"cached", false}};
}

}  // namespace

Json find_minimum_heap(const Setup& setup, Bytes live_data, double timeout, bool use_cache) {
  setup.check(std::nullopt);
  // Nothing tells when a real program's classes or data have changed.
  if (!setup.program.empty()) return search(setup, live_data, timeout);
  const fs::path cache = cache_file(setup, timeout);
  if (Json known = use_cache ? read_json(cache) : Json(); known["bytes"].is_number_unsigned())
    return {{"bytes", known["bytes"]}, {"probes", known["probes"]}, {"cached", true}};

  Json found = search(setup, live_data, timeout);
  try {
    fs::create_directories(cache.parent_path());
    write_json(cache, found);
  } catch (const std::system_error& error) {
    complain(fmt::format("warning: the minimum heap is not cached: {}", error.what()));
  }
  return found;
}

}  // namespace gclab::bench::study
