// What the flags ask for around each collection: verification, histograms, and zapping what it frees.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <gclab/core/debug/histogram.hpp>
#include <gclab/core/debug/poisoner.hpp>
#include <gclab/core/debug/verifier.hpp>
#include <gclab/core/events/event_stream.hpp>
#include <gclab/core/flags/runtime_flags.hpp>

namespace gclab::detail {

/// For pauses, but for name_tag().
class HeapChecks {
 public:
  /// What is checked.
  struct Subject {
    const HeapContext& heap;
    const Collector& collector;
    EventStream& events;
    std::function<HeapUsage()> usage;
    std::function<void(RootSet& embedders, RootSet& queued)> list_roots;
  };

  explicit HeapChecks(Subject subject) : subject_{std::move(subject)} {}

  void name_tag(Tag tag, std::string name);

  void before_pause() const { poisoner_.lift(); }
  void after_pause();
  void before(CollectionEvent& collection);
  void after(CollectionEvent& collection);
  void verify_marks(const CollectionEvent& collection, FunctionRef<bool(Ref)> is_marked) const;

 private:
  bool zaps() const { return subject_.heap.forced.is_on(ForcedPath::kZap) && is_walkable_; }
  /// Each is objects and filler, end to end.
  std::vector<Span> object_runs() const;
  std::optional<Histogram> histogram(std::string_view when, const CollectionEvent& collection);
  Verified verify(std::string_view when, const CollectionEvent& collection,
                  std::optional<FunctionRef<bool(Ref)>> is_marked = {}) const;
  [[noreturn]] void fail(std::string_view when, const CollectionEvent& collection,
                         std::string_view why) const;

  Subject subject_;
  const RuntimeFlags& flags_ = subject_.heap.flags.get<RuntimeFlags>();
  const bool is_walkable_ = subject_.heap.traits().walkable;
  Poisoner poisoner_;
  std::uint64_t pauses_ = 0;
  std::optional<std::uint64_t> hash_before_;
  std::vector<Span> runs_before_;
  std::mutex naming_;
  TagNames tag_names_;
};

}  // namespace gclab::detail
