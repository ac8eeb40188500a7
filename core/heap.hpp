// A garbage-collected heap. Everything hangs from one, so a process may have several.
//
//   Heap heap{builtin_collectors(), "-XX:+UseParallelGC -Xmx1g"};
//   const RecordType pair = heap.define_record(/*tag=*/1, /*references=*/2);
//   Mutator mutator{heap};
//   const Local list{mutator, mutator.allocate(pair)};
//   mutator.store(list, 0, mutator.allocate(pair));
#pragma once

#include <cstdio>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/api.hpp>
#include <gclab/core/events.hpp>
#include <gclab/core/mutator.hpp>
#include <gclab/core/obtained.hpp>
#include <gclab/core/record.hpp>
#include <gclab/core/registry.hpp>

namespace gclab {

namespace detail {
/// Hidden, so that each executable and library has its own.
[[gnu::visibility("hidden")]] inline constexpr char kInThisModule = 0;
}  // namespace detail

/// An archive_identity for a program that takes no object from the archive, and so can map any.
inline constexpr const char* kAnyArchive = "*";

struct HeapOptions {
  std::vector<std::string> flags{};  ///< HotSpot's, one to an element.
  Dialect dialect = Dialect::kJdk8;
  /// Pin each worker to a CPU of its own, if there are enough. Flags on pinning override it.
  bool pin_workers = false;
  /// Give each worker's figures a timeline.
  bool record_timelines = false;
  std::FILE* log = stdout;  ///< Where GC logs go, unless a flag names a file.
  /// Hears once why a log or the counters failed to be written; it must not use the heap. If empty,
  /// standard error does.
  std::function<void(std::string_view message)> on_log_failure{};
  /// Replaces real time for the size policy and the overhead limit, which makes them repeatable. It gives the
  /// seconds since the heap was made, and is read at the start and at the end of each collection.
  std::function<double()> policy_clock{};
  /// What a shared archive's objects are built from, such as the runtime's version. An archive that was
  /// written under another is stale. If empty, it is the build of the program.
  std::string archive_identity{};
  /// For heaps that share their logs' files: write at the end of each, and neither rename nor rotate it.
  bool append_to_logs = false;
  /// Lies in the executable or library that made these options, which is part of that build.
  const void* caller = &detail::kInThisModule;
};

/// Outlives its mutators, roots and queues. Any thread may call any member.
class GCLAB_API Heap {
 public:
  /// Throws ConfigError.
  Heap(const Registry& registry, const HeapOptions& options);
  Heap(const Registry& registry, std::string_view flags) : Heap{registry, HeapOptions{split_flags(flags)}} {}
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// A record of `references` slots and then `data` bytes, aligned to `data_alignment` (1, 2, 4 or 8).
  /// Throws ConfigError past the limits in Header.
  RecordType define_record(Tag tag, std::size_t references, Bytes data = 0_B,
                           Bytes data_alignment = 1_B) const;

  template <class Data>
  Record<Data> define_record(Tag tag, std::size_t references) const {
    static_assert(std::is_trivially_copyable_v<Data>, "collectors move data bit by bit");
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the data may be a pointer.
    return Record<Data>{define_record(tag, references, Bytes{sizeof(Data)}, Bytes{alignof(Data)})};
  }

  /// What histograms call the records that have this tag; its arrays get "[]" added.
  void name_tag(Tag tag, std::string name);

  const FlagSet& flags() const;
  const HeapSizes& sizes() const;
  /// Asks the kernel, which takes a while for a large heap.
  Obtained obtained() const;
  /// Those that the flags gave rise to, and then what the machine has refused so far.
  std::vector<std::string> warnings() const;
  /// How often each path that the flags force has run, by name.
  std::map<std::string, std::uint64_t> forced_paths() const;
  /// 4 or 8 bytes.
  Bytes reference_size() const;
  /// On the clock of the events.
  double uptime_seconds() const;

  /// The sink must stay alive until it is unsubscribed or the heap is gone.
  void subscribe(EventSink& sink);
  void unsubscribe(EventSink& sink);

  /// Runs the operation later, on a thread of the heap's. The future says false if its prologue cancelled
  /// it. A mutator must be in a BlockingRegion to wait for that.
  std::future<bool> submit(std::unique_ptr<VmOperation> operation);

 private:
  friend struct detail::Internals;
  std::unique_ptr<detail::Runtime> runtime_;
};

}  // namespace gclab
