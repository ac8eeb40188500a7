// What a recording says of itself, and its shapes: the blocks that follow its script.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/recording/file/blocks.hpp>
#include <gclab/bench/recording/shape.hpp>

namespace gclab::bench::recording {

inline constexpr std::size_t kMaxShapes = 1 << 20;

/// Sizes are those of Layout::bytes().
struct Summary {
  std::string java;  ///< The JVM's version.
  std::uint64_t exit_status = 0;
  Bytes allocated;
  std::uint64_t objects = 0;
  Bytes unlinked;  ///< In the objects that no snapshot saw, of which only class, size and order are known.
  std::uint64_t threads = 0;
  std::uint64_t snapshots = 0;
  Bytes resolution;  ///< Between two snapshots, around the average byte.
  Bytes peak_live;
  Bytes allocated_at_peak;
  std::uint64_t stores = 0;
  std::uint64_t explicit_collections = 0;

  double unlinked_share() const;
  /// Such as "512.0 MiB in 9000000 objects by 2 threads".
  std::string describe_allocation() const;
  /// What it does not know.
  std::string describe_resolution() const;
};

Json json_of(const Summary& summary);

struct Contents {
  Summary summary;
  std::vector<Shape> shapes;
  Bytes script_size;  ///< Without compression.
};

/// Ends the file.
void write_contents(BlockWriter& file, const Summary& summary, std::span<const Shape> shapes);

// These two check the whole file. They throw ConfigError, with the place.

Contents read_contents(const std::string& path);
inline Summary read_summary(const std::string& path) { return read_contents(path).summary; }

}  // namespace gclab::bench::recording
