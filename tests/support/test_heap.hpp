// A heap with one mutator, verification around every collection, a record of them, and nodes to fill it with.
#pragma once

#include <cctype>
#include <cstdint>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include <gclab/collectors/hotspot/logs/vocabulary.hpp>
#include <gclab/core/runtime/runtime.hpp>
#include <gclab/gclab.hpp>

namespace gclab {

inline void PrintTo(Bytes size, std::ostream* out) { *out << size.count << " bytes"; }
inline void PrintTo(CollectionKind kind, std::ostream* out) { *out << kind.name; }
inline void PrintTo(Cause cause, std::ostream* out) { *out << cause.name; }

}  // namespace gclab

namespace gclab::test {

inline constexpr std::size_t kLeft = 0;
inline constexpr std::size_t kRight = 1;

inline const std::string kVerify = "-XX:+VerifyBeforeGC -XX:+VerifyAfterGC ";

inline const std::string kSerial = "-XX:+UseSerialGC ";
inline const std::string kParNew = "-XX:+UseParNewGC -XX:ParallelGCThreads=3 ";
inline const std::string kParallel = "-XX:+UseParallelGC -XX:ParallelGCThreads=2 ";
inline const std::string kParallelSerialOld =
    "-XX:+UseParallelGC -XX:-UseParallelOldGC -XX:ParallelGCThreads=2 ";
inline const std::string kCms =
    "-XX:+UseConcMarkSweepGC -XX:ParallelGCThreads=2 -XX:+UseCMSInitiatingOccupancyOnly ";

inline const std::string kImmix = "-XX:GCCollector=immix -XX:ParallelGCThreads=2 ";
inline const std::string kStickyImmix = "-XX:GCCollector=sticky-immix -XX:ParallelGCThreads=2 ";
inline const std::string kLxr = "-XX:GCCollector=lxr -XX:ParallelGCThreads=2 ";
inline const std::string kShenandoah = "-XX:GCCollector=shenandoah -XX:ParallelGCThreads=2 ";

/// Under every classic collector: an eden of 6 MiB, survivor spaces of 1 MiB and an old generation of 8 MiB.
inline const std::string kSmall = "-Xms16m -Xmx16m -Xmn8m -XX:SurvivorRatio=6 -XX:-UseAdaptiveSizePolicy ";

using Outline = std::vector<std::string>;

class Recorder final : public EventSink {
 public:
  void on_pause(const PauseEvent& pause) override {
    pauses.push_back(pause);
    for (const CollectionEvent& collection : pause.collections) {
      if (!collection.skipped) collections.push_back(collection);
    }
  }

  /// Such as {"young Allocation Failure", "full Ergonomics"}.
  Outline outline() const {
    Outline lines;
    lines.reserve(collections.size());
    for (const CollectionEvent& collection : collections) {
      lines.push_back(std::string{name_of(collection.kind)} + " " + std::string{name_of(collection.cause)});
    }
    return lines;
  }

  std::vector<PauseEvent> pauses;
  std::vector<CollectionEvent> collections;
};

class TestHeap {
 public:
  explicit TestHeap(const std::string& flags, const Registry& registry = builtin_collectors())
      : TestHeap{flags, HeapOptions{}, registry} {}
  TestHeap(const std::string& flags, HeapOptions options, const Registry& registry = builtin_collectors())
      : heap_{registry, with_flags(std::move(options), kVerify + flags)} {
    heap_.subscribe(recorder_);
  }

  Heap& heap() { return heap_; }
  /// Without the notes on flags, since tests give the same ones to every collector.
  std::vector<std::string> complaints() const {
    std::vector<std::string> all = heap_.warnings();
    for (const std::string& flag : heap_.sizes().unheeded)
      std::erase_if(all, [&](const std::string& warning) { return warning.starts_with(flag); });
    return all;
  }
  Mutator& mutator() { return mutator_; }
  const Record<std::int64_t>& node_type() const { return node_; }
  double metric(std::string_view name) const {
    const std::vector<Metric> all = heap_.metrics();
    return all.at(std::ranges::find(all, name, &Metric::name) - all.begin()).value;
  }
  Recorder& recorder() { return recorder_; }
  const CollectionEvent& last() const { return recorder_.collections.at(recorder_.collections.size() - 1); }

  void collect_young() { mutator_.collect(Collection::kYoung); }
  void collect_full() { mutator_.collect(Collection::kFull); }

  /// The collections since the last call, which the recorder then forgets.
  Outline take_outline() {
    Outline outline = recorder_.outline();
    recorder_.pauses.clear();
    recorder_.collections.clear();
    return outline;
  }

  // These three see the heap between pauses, so no other mutator may be running.

  HeapUsage usage() { return detail::Internals::runtime(heap_).usage(); }
  SpaceUsage space(SpaceRole role) {
    for (const SpaceUsage& candidate : usage().spaces) {
      if (candidate.role == role) return candidate;
    }
    return {};
  }
  bool is_in(SpaceRole role, Operand object) { return space(role).range.contains(object.get().address()); }

  Ref new_node(std::int64_t value) { return new_node(mutator_, value); }
  Ref new_node(Mutator& mutator, std::int64_t value) const {
    const Ref node = mutator.allocate(node_);
    Mutator::data(node, node_) = value;
    return node;
  }
  Ref new_permanent_node(std::int64_t value) {
    const Ref node = mutator_.allocate(node_, Permanent{});
    Mutator::data(node, node_) = value;
    return node;
  }
  std::int64_t value_of(Operand node) const { return Mutator::data(node, node_); }

  /// Linked by kLeft, with the values 0 to length - 1.
  Ref new_list(std::int64_t length) {
    Local head{mutator_};
    while (length-- > 0) {
      const Ref node = new_node(length);
      mutator_.store(node, kLeft, head);
      head.set(node);
    }
    return head.get();
  }
  bool is_list(Operand head, std::int64_t length) const {
    std::int64_t expected = 0;
    for (Ref node = head.get(); node; node = mutator_.load(node, kLeft)) {
      if (value_of(node) != expected++) return false;
    }
    return expected == length;
  }

  /// One object of exactly that size.
  Ref new_blob(Bytes size) { return mutator_.allocate_array<std::byte>((size - kWord).count); }
  Ref new_permanent_blob(Bytes size) {
    return mutator_.allocate_array<std::byte>((size - kWord).count, 0, Permanent{});
  }

  /// A reference array of blobs of 1 KiB.
  Ref new_blobs(Bytes total) {
    const Local blobs{mutator_, mutator_.allocate_references(total / 1_KiB)};
    for (std::size_t index = 0; index < total / 1_KiB; ++index) mutator_.store(blobs, index, new_blob(1_KiB));
    return blobs.get();
  }

  /// Drops all but every `period`-th.
  void thin(Operand array, std::size_t period) {
    for (std::size_t index = 0; index < mutator_.reference_count(array); ++index) {
      if (index % period != 0) mutator_.store(array, index, Ref{});
    }
  }

  void make_garbage(Bytes total) {
    for (Bytes made; made < total; made += 1_KiB) new_blob(1_KiB);
  }

 private:
  static HeapOptions with_flags(HeapOptions options, const std::string& flags) {
    options.flags = split_flags(flags);
    return options;
  }

  Recorder recorder_;
  Heap heap_;
  Record<std::int64_t> node_ = heap_.define_record<std::int64_t>(1, 2);
  Mutator mutator_{heap_};
};

inline auto runs_out_of(Shortage shortage) {
  return testing::Throws<OutOfMemory>(testing::Property(&OutOfMemory::shortage, shortage));
}

/// Each collector that works only in pauses, with both reference widths and with few and many workers.
inline auto every_collector() {
  return testing::Values(
      kSerial, kParNew, kParallel,
      "-XX:+UseParallelGC -XX:ParallelGCThreads=8 -XX:-UseCompressedOops -XX:+ParallelRefProcEnabled ",
      kParallelSerialOld);
}

/// One of each pair of generations.
inline auto every_pair() {
  return testing::Values(kSerial, kParNew + "-XX:-UseCompressedOops ", kParallel, kParallelSerialOld, kCms,
                         kCms + "-XX:-UseParNewGC ");
}

/// Names a parameterised test after its flags.
inline std::string name_after_flags(const testing::TestParamInfo<std::string>& info) {
  std::string name;
  for (const std::string& flag : split_flags(info.param)) {
    if (!name.empty()) name += '_';
    if (flag.starts_with("-XX:-")) name += "No";
    for (const char letter : flag.substr(flag.starts_with("-XX:") ? 4 : 1)) {
      if (std::isalnum(static_cast<unsigned char>(letter)) != 0) name += letter;
    }
  }
  return name;
}

}  // namespace gclab::test
