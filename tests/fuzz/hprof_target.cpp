// A dump is indexed, walked for its shape, rebuilt in the heap fitted to it, and collected. Its gzip must
// give the same graph or be refused too.
#include <optional>

#include <zlib.h>

#include <gclab/bench/hprof/checksum.hpp>
#include <gclab/bench/hprof/heap_defaults.hpp>
#include <gclab/bench/hprof/rebuilt_graph.hpp>
#include <gclab/bench/shape/dump_shape.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {
namespace {

namespace hprof = bench::hprof;

void rebuild(hprof::ByteInput& input, const hprof::ObjectIndex& index, const bench::shape::Levels& levels) {
  HeapOptions options{split_flags(kVerifiedSerial)};
  if (index.size() % 2 == 0) options.flags.emplace_back("-XX:-UseCompressedOops");
  for (const std::string& flag : default_flags(collectors(), options, index)) options.flags.push_back(flag);
  Heap heap{collectors(), options};
  Mutator mutator{heap};
  const hprof::RebuiltGraph graph{mutator, input, index};
  const hprof::GraphSummary before = hprof::summarize_graph(mutator, graph.roots());
  GCLAB_CHECK(before.objects == levels.objects() && before.references == levels.references(),
              "the rebuilt graph is not the one whose shape was taken");
  mutator.collect(Collection::kFull);
  GCLAB_CHECK(hprof::summarize_graph(mutator, graph.roots()).follows_from(before),
              "collecting changed the graph");
}

/// Its objects, the reachable ones and their references; nothing if it is refused.
std::optional<std::array<std::uint64_t, 3>> read_dump(const MemoryFile& file, bool rebuilds) {
  try {
    hprof::ByteInput input{file.path()};
    const hprof::ObjectIndex index{input};
    const bench::shape::Levels levels = bench::shape::shape_of_dump(input, index).levels;
    // An array without values asks for up to 1 GiB in a few bytes.
    if (rebuilds && index.total_size(kWord, kWord) < 256_KiB) rebuild(input, index, levels);
    return {{index.size(), levels.objects(), levels.references()}};
  } catch (const hprof::DumpError& error) {
    GCLAB_CHECK(std::string_view{error.what()}.starts_with(file.path() + ": offset "),
                "a refusal names no place");
    return std::nullopt;
  }
}

}  // namespace

bool try_hprof(std::string_view input) {
  const auto graph = read_dump(MemoryFile{input}, /*rebuilds=*/true);
  if (input.starts_with("JAVA")) {
    const MemoryFile packed{""};
    gzFile writer = gzopen(packed.path().c_str(), "wb1");
    gzfwrite(input.data(), 1, input.size(), writer);
    GCLAB_CHECK(gzclose(writer) == Z_OK, "the input could not be packed");
    GCLAB_CHECK(read_dump(packed, /*rebuilds=*/false) == graph, "gzip changes the graph");
  }
  return graph.has_value();
}

}  // namespace gclab::fuzz
