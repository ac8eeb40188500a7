// A recording is read, and replayed on a small verified heap.
//
// No mutation would get past a checksum. So the first byte chooses one block of a sound file, whose content
// the rest becomes, or else the rest is the whole file.
#include <gclab/bench/recording/playback/player.hpp>
#include <gclab/bench/recording/playback/replay_job.hpp>

#include "fuzz/support.hpp"
#include "fuzz/targets.hpp"

namespace gclab::fuzz {
namespace {

using namespace bench::recording;

constexpr std::string_view kShapes =
    R"([[0,0,2,4,"Node"],[2,0,0,0,"Node"],[3,0,0,8,"long"],[1,0,1,0,"Finalized"],[0,1,2,0,"Soft"]])";
constexpr std::string_view kSummary =
    R"({"java":"17","exit_status":0,"allocated_bytes":9,"objects":1,"unlinked_bytes":0,"threads":1,)"
    R"("snapshots":1,"resolution_bytes":9,"peak_live_bytes":9,"allocated_bytes_at_peak":9,"stores":0,)"
    R"("explicit_collections":0})";
/// One object of the first shape.
constexpr std::string_view kScript{"\0\0\0\0\x10\0", 6};

void write_with(BlockKind replaced, std::string_view content, const std::string& path) {
  const bench::File file{std::fopen(path.c_str(), "w")};
  BlockWriter writer{file.get(), path};
  for (const auto& [kind, usual] :
       {std::pair{BlockKind::kScript, kScript}, std::pair{BlockKind::kShapes, kShapes},
        std::pair{BlockKind::kSummary, kSummary}}) {
    writer.write(kind, kind == replaced ? content : usual);
  }
}

}  // namespace

bool try_recording(std::string_view input) {
  if (input.empty() || input.size() > kMaxBlockContent.count) return false;
  const MemoryFile file{input.substr(1)};
  if (const std::uint32_t kind = input[0] & 3; kind != 0)
    write_with(BlockKind{kind}, input.substr(1), file.path());
  try {
    const Recording recording{file.path(), std::filesystem::temp_directory_path()};
    Heap heap{collectors(), kVerifiedSerial + "-Xms4m -Xmx4m -Xmn1m"};
    run_replay(heap, recording, {}, {});
    return true;
  } catch (const GraphDiffers&) {
    return false;
  } catch (const ConfigError& error) {
    GCLAB_CHECK(std::string_view{error.what()}.find(": offset ") != input.npos, "a refusal names no place");
    return false;
  }
}

}  // namespace gclab::fuzz
