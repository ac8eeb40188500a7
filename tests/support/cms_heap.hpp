// A heap under CMS whose events any thread may read, and a gate that holds its background thread.
#pragma once

#include <atomic>
#include <mutex>

#include <gclab/collectors/cms/cms_collector.hpp>

#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {

/// An eden of 6 MiB and an old generation of 24 MiB. Nothing ages, and occupancy starts no cycle.
inline const std::string kQuietCms =
    "-XX:+UseConcMarkSweepGC -XX:ParallelGCThreads=2 -Xms32m -Xmx32m -Xmn8m -XX:SurvivorRatio=6 "
    "-XX:MaxTenuringThreshold=0 -XX:+UseCMSInitiatingOccupancyOnly -XX:CMSInitiatingOccupancyFraction=100 "
    "-XX:CMSWaitDuration=0 -XX:CMSMaxAbortablePrecleanTime=0 -XX:+VerifyDuringGC ";
/// Makes collect_full() one whole cycle.
inline const std::string kExplicitCycles = "-XX:+ExplicitGCInvokesConcurrent ";
/// Makes each collection start one.
inline const std::string kCycleAfterEachPause = "-XX:CMSTriggerInterval=0 ";

inline std::string name_of_stage(const testing::TestParamInfo<cms::Stage>& info) {
  constexpr std::array kNames{"Idle", "Mark", "Preclean", "AbortablePreclean", "Sweep", "Reset"};
  return kNames.at(static_cast<std::size_t>(info.param));
}

class Journal final : public EventSink {
 public:
  void on_pause(const PauseEvent& pause) override {
    const std::scoped_lock lock{mutex_};
    for (const CollectionEvent& collection : pause.collections) {
      if (collection.skipped) continue;
      collections_.push_back(collection);
      add(std::string{name_of(collection.kind)});
    }
  }
  void on_phase_end(const ConcurrentPhase& phase) override {
    const std::scoped_lock lock{mutex_};
    phases_.push_back(phase);
    add(phase.name + std::string{phase.abandoned ? " abandoned" : ""});
  }

  /// The kinds of the collections and the names of the phases, as they ended.
  Outline outline() const { return copy_of(outline_); }
  std::vector<ConcurrentPhase> phases() const { return copy_of(phases_); }
  std::vector<CollectionEvent> collections(CollectionKind kind) const {
    auto all = copy_of(collections_);
    std::erase_if(all, [&](const CollectionEvent& collection) { return collection.kind != kind; });
    return all;
  }
  std::ptrdiff_t count(const std::string& entry) const {
    const std::scoped_lock lock{mutex_};
    return counts_[entry];
  }

 private:
  void add(const std::string& entry) {
    outline_.push_back(entry);
    ++counts_[entry];
  }

  template <class T>
  T copy_of(const T& member) const {
    const std::scoped_lock lock{mutex_};
    return member;
  }

  mutable std::mutex mutex_;
  Outline outline_;
  mutable std::map<std::string, std::ptrdiff_t> counts_;
  std::vector<CollectionEvent> collections_;
  std::vector<ConcurrentPhase> phases_;
};

/// Holds the background thread after its next step in a stage. Open it before the heap ends.
class Gate {
 public:
  cms::Hooks hooks() {
    return {.between_steps = [this](cms::Stage stage) {
      if (stage == cms::Stage::kIdle || stage != closed_at_) return;
      held_at_ = stage;
      eventually([&] { return stage != closed_at_; });
      held_at_ = cms::Stage::kIdle;
    }};
  }

  void close_at(cms::Stage stage) { closed_at_ = stage; }
  void open() { closed_at_ = cms::Stage::kIdle; }
  bool is_holding(cms::Stage stage) const { return held_at_ == stage; }

 private:
  std::atomic<cms::Stage> closed_at_{cms::Stage::kIdle};
  std::atomic<cms::Stage> held_at_{cms::Stage::kIdle};
};

/// The built-in collectors, but with hooks in "cms".
inline Registry with_hooks(const cms::Hooks& hooks) {
  Registry registry = builtin_collectors();
  const_cast<Registered<Collector>&>(registry.find<Collector>("cms")).make = [hooks](HeapContext& heap) {
    return cms::make_collector(heap, hooks);
  };
  return registry;
}

/// Read its journal, and not its recorder, which is for one thread.
class CmsHeap : public TestHeap {
 public:
  explicit CmsHeap(const std::string& flags, const cms::Hooks& hooks = {}, const HeapOptions& options = {})
      : TestHeap{kQuietCms + flags, options, with_hooks(hooks)} {
    heap().subscribe(journal_);
  }
  ~CmsHeap() { heap().unsubscribe(journal_); }

  const Journal& journal() const { return journal_; }

  /// Lets pauses go ahead meanwhile.
  template <class Condition>
  void await(Condition holds) {
    const BlockingRegion waiting{mutator()};
    ASSERT_TRUE(eventually(holds)) << testing::PrintToString(journal_.outline());
  }
  void await_cycles(std::ptrdiff_t count) {
    await([&] { return journal_.count("reset") >= count; });
  }

  /// Starts a cycle under kCycleAfterEachPause, and returns once the gate holds it at that stage.
  void run_to(Gate& gate, cms::Stage stage) {
    gate.close_at(stage);
    collect_young();
    await([&] { return gate.is_holding(stage); });
  }

  Bytes old_used() { return space(SpaceRole::kOld).used(); }
  FreeBlocks free_blocks() { return usage().free_blocks().value_or(FreeBlocks{}); }

  /// A reference array of `count` blobs.
  Ref new_blobs_of(Bytes size, std::size_t count) {
    const Local blobs{mutator(), mutator().allocate_references(count)};
    for (std::size_t index = 0; index < count; ++index) mutator().store(blobs, index, new_blob(size));
    return blobs.get();
  }
  /// Drops all but every `period`-th.
  void thin(Operand array, std::size_t period) {
    for (std::size_t index = 0; index < mutator().reference_count(array); ++index) {
      if (index % period != 0) mutator().store(array, index, Ref{});
    }
  }

 private:
  Journal journal_;
};

}  // namespace gclab::test
