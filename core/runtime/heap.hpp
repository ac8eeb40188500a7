// A garbage-collected heap. Everything hangs from one, so a process may have several.
//
//   Heap heap{builtin_collectors(), "-XX:+UseParallelGC -Xmx1g"};
//   const RecordType pair = heap.define_record(/*tag=*/1, /*references=*/2);
//   Mutator mutator{heap};
//   const Local list{mutator, mutator.allocate(pair)};
//   mutator.store(list, 0, mutator.allocate(pair));
#pragma once

#include <future>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/events/metrics.hpp>
#include <gclab/core/memory/memory_report.hpp>
#include <gclab/core/mutator/mutator.hpp>
#include <gclab/core/object/record.hpp>
#include <gclab/core/plugin/heap_options.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab {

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
  MemoryReport obtained() const;
  /// Those that the flags gave rise to, and then what the machine has refused so far.
  std::vector<std::string> warnings() const;
  /// Of those that have one in base/warnings.hpp.
  std::set<std::string> warning_codes() const;
  /// How often each path that the flags force has run, by name.
  std::map<std::string, std::uint64_t> forced_paths() const;
  /// What the collector has declared, with the totals since the heap was made.
  std::vector<Metric> metrics() const;
  /// 4 or 8 bytes.
  Bytes reference_size() const;
  /// On the clock of the events.
  double uptime_seconds() const;
  /// Its workers are simulated, so that clock is a prediction.
  bool is_simulated() const;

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
