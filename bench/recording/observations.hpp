// What the agent in the JVM tells `gclab record`, through a pipe. Both are of one build, so this is no
// format.
//
// An *interval* is a stretch of allocation that ends in a *snapshot* of the live graph. An object that a
// snapshot has seen has an Id, which another may take from the interval after that of its death.
#pragma once

#include <cstdio>
#include <vector>

#include <gclab/bench/recording/shape.hpp>

namespace gclab::bench::recording {

using Id = std::uint32_t;
inline constexpr Id kNull = 0;

struct Birth {
  std::uint32_t shape;  ///< Shapes are numbered from 0, as they are announced.
  std::uint32_t length;
  std::uint32_t thread;
  Id id;  ///< Null if it died before the snapshot.
};

struct Store {
  Id holder;
  std::uint32_t slot;
  Id value;
};

enum class Ending : std::uint8_t {
  kSnapshot,
  kExplicitCollection,  ///< A snapshot, as the program called System.gc().
  kExit,                ///< No snapshot, so it has only births.
};

struct Interval {
  Ending ending = Ending::kSnapshot;
  std::uint64_t resolution = 0;  ///< The bytes after which the snapshot was due.
  std::vector<Birth> births;
  std::vector<Id> deaths;
  std::vector<Store> stores;  ///< The slots that differ from the last snapshot. Of the dead, only null ones.
  std::vector<Id> roots;      ///< Those that JVMTI reports, perhaps more than once.
  bool is_born_old = false;   ///< Its survivors were put straight into the old generation.
};

/// Each is followed by what its comment names.
enum class Message : std::uint8_t {
  kJava,      ///< The JVM's version.
  kShape,     ///< A Shape.
  kInterval,  ///< An Interval.
  kFailure,   ///< Why the agent has stopped.
};

/// One end of the pipe. A transfer is false once the other end is closed.
template <bool kSends>
class Channel {
 public:
  explicit Channel(std::FILE* pipe) : pipe_{pipe} {}

  template <class... Parts>
  bool transfer(Parts&&... parts) {
    return (move(parts) && ...) && (!kSends || std::fflush(pipe_) == 0);
  }

 private:
  bool move(Shape& shape) { return move(shape.layout) && move(shape.name); }
  bool move(Interval& interval) {
    return move(interval.ending) && move(interval.resolution) && move(interval.births) &&
           move(interval.deaths) && move(interval.stores) && move(interval.roots) &&
           move(interval.is_born_old);
  }
  template <class Part>
  bool move(Part& part) {
    if constexpr (std::is_trivially_copyable_v<Part>) {
      return move_items(&part, 1);
    } else {
      std::size_t count = part.size();
      if (!move(count)) return false;
      part.resize(count);
      return count == 0 || move_items(part.data(), count);
    }
  }
  template <class Item>
  bool move_items(Item* items, std::size_t count) {
    return count == (kSends ? std::fwrite(items, sizeof(Item), count, pipe_)
                            : std::fread(items, sizeof(Item), count, pipe_));
  }

  std::FILE* pipe_;
};

using Sender = Channel<true>;
using Receiver = Channel<false>;

}  // namespace gclab::bench::recording
