#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/hprof/checksum.hpp>
#include <gclab/bench/hprof/dump_job.hpp>
#include <gclab/bench/hprof/rebuilt_graph.hpp>

namespace gclab::bench::hprof {
namespace {

constexpr int kFullCollections = 4;
/// An object that this many leave young is never promoted.
constexpr unsigned kMaxYoungCollections = Header::kMaxAge + 1;

/// What linking found. A heap that is too small never gets that far.
struct Linked {
  Liveness liveness;
  std::uint64_t dangling_references;
  GraphSummary reachable;
};

struct LoadReport {
  std::string path;
  std::vector<std::string> fitted_flags;
  ObjectNumber objects;
  Bytes bytes;
  std::uint64_t dump;
  std::uint64_t dumps;
  double seconds = 0;
  std::size_t pauses = 0;
  std::optional<Linked> linked;
};

/// True if another young collection has something to promote. After a full one, old has all that it can take.
bool scavenge(Mutator& mutator) {
  Window window{mutator, nullptr, /*counted=*/{}};
  mutator.collect(Collection::kYoung);
  const std::optional<CollectionEvent> last = window.close().last_collection;
  return last && last->kind.is_young && last->after.young_used() > 0_B;
}

Measurement measure_collections(Mutator& mutator, EventSpool* spool) {
  Window window{mutator, spool};
  for (unsigned done = 0; done < kMaxYoungCollections; ++done) {
    if (!scavenge(mutator)) break;
  }
  for (int done = 0; done < kFullCollections; ++done) mutator.collect(Collection::kFull);
  return window.close();
}

Json json_of(const LoadReport& load) {
  Json dump{{"file", load.path},         {"fitted_flags", load.fitted_flags}, {"objects", load.objects},
            {"bytes", load.bytes.count}, {"load_seconds", load.seconds},      {"load_pauses", load.pauses}};
  add_reading_keys(dump, load.dump, load.dumps,
                   load.linked ? std::optional{load.linked->liveness} : std::nullopt);
  if (!load.linked) return dump;
  const GraphSummary& reachable = load.linked->reachable;
  dump["dangling_references"] = load.linked->dangling_references;
  dump["reachable_objects"] = reachable.objects;
  dump["reachable_references"] = reachable.references;
  dump["reachable_bytes"] = reachable.bytes.count;
  dump["checksum_before"] = fmt::format("{:016x}", reachable.checksum);
  return dump;
}

std::string describe(const LoadReport& load) {
  std::string text = fmt::format("{} objects in {:.1f} MiB", load.objects,
                                 static_cast<double>(load.bytes.count) / static_cast<double>((1_MiB).count));
  if (!load.linked) return text;
  const Liveness& liveness = load.linked->liveness;
  text += fmt::format(", {} roots", liveness.recorded_roots);
  if (liveness.inferred_roots > 0) text += fmt::format(" and {} inferred", liveness.inferred_roots);
  text += fmt::format(", {} dangling references; loaded in {:.2f} s", load.linked->dangling_references,
                      load.seconds);
  return load.pauses == 0 ? text : fmt::format("{}, with {} pauses", text, load.pauses);
}

}  // namespace

void add_reading_keys(Json& facts, std::uint64_t dump, std::uint64_t dumps,
                      const std::optional<Liveness>& liveness) {
  facts["dump_number"] = dump;
  facts["dumps_in_file"] = dumps;
  if (!liveness) return;
  facts["roots"] = liveness->recorded_roots;
  facts["inferred_roots"] = liveness->inferred_roots;
  facts["unreachable"] = {{"objects", liveness->unreachable_objects},
                          {"fate", name_of(liveness->fate)},
                          {"guessed", liveness->is_guess}};
}

DumpJob::DumpJob(std::string path, const DumpChoices& choices)
    : path_{std::move(path)}, fate_{choices.fate}, input_{path_} {
  const auto start = std::chrono::steady_clock::now();
  input_.announce("indexing");
  index_.emplace(input_, choices.dump.value_or(1));
  input_.announce("");
  indexing_time_ = std::chrono::steady_clock::now() - start;
}

RunResult DumpJob::run(Heap& heap, const std::vector<std::string>& fitted_flags, EventSpool* spool) {
  LoadReport load{path_,          fitted_flags,
                  index_->size(), size_in_heap(*index_, heap.reference_size(), heap.sizes().object_alignment),
                  index_->dump(), index_->file().dumps};
  RunResult result;
  Mutator mutator{heap};
  std::optional<RebuiltGraph> graph;

  Window loading{mutator, nullptr, /*counted=*/{}};
  try {
    input_.announce("rebuilding");
    graph.emplace(mutator, input_, *index_, fate_);
  } catch (const OutOfMemory& error) {
    result.outcome = error.shortage();
  }
  input_.announce("");
  index_.reset();  // The checksum needs its memory.
  const Measurement loaded = loading.close();
  load.seconds = indexing_time_.count() + loaded.wall_seconds;
  load.pauses = loaded.totals.pauses.count;
  result.measurement.peak_rss = loaded.peak_rss;

  if (graph) {
    const GraphSummary before = summarize_graph(mutator, graph->roots());
    liveness_ = graph->liveness();
    load.bytes = graph->size();
    load.linked = {graph->liveness(), graph->dangling_references(), before};
    result.measurement = measure_collections(mutator, spool);
    const GraphSummary after = summarize_graph(mutator, graph->roots());
    // A collection counts the proxies, and not the archived classes.
    if (auto& live = result.measurement.totals.live_objects)
      *live = *live + graph->shared_classes() - after.proxies;
    result.checksum = after.checksum;
    graph_changed_ = !after.follows_from(before);
  }

  result.lines = {{"dump", path_}, {"graph", describe(load)}};
  result.add_json = [load](Json& document) { document["dump"] = json_of(load); };
  return result;
}

}  // namespace gclab::bench::hprof
