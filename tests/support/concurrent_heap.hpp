// A heap whose events any thread may read, and a gate that holds its background thread.
#pragma once

#include <atomic>
#include <mutex>

#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {

/// Makes collect_full() one whole cycle.
inline const std::string kExplicitCycles = "-XX:+ExplicitGCInvokesConcurrent ";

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
template <class Stage>
class StageGate {
 public:
  std::function<void(Stage)> between_steps() {
    return [this](Stage stage) {
      if (stage == Stage::kIdle || stage != closed_at_) return;
      held_at_ = stage;
      eventually([&] { return stage != closed_at_; });
      held_at_ = Stage::kIdle;
    };
  }

  void close_at(Stage stage) { closed_at_ = stage; }
  void open() { closed_at_ = Stage::kIdle; }
  bool is_holding(Stage stage) const { return held_at_ == stage; }

 private:
  std::atomic<Stage> closed_at_{Stage::kIdle};
  std::atomic<Stage> held_at_{Stage::kIdle};
};

/// The built-in collectors, but with another way to make one of them.
inline Registry with_factory(const std::string& collector, Collector::Factory make) {
  Registry registry = builtin_collectors();
  const_cast<Registered<Collector>&>(registry.find<Collector>(collector)).make = std::move(make);
  return registry;
}

/// Read its journal, and not its recorder, which is for one thread.
class ConcurrentHeap : public TestHeap {
 public:
  ConcurrentHeap(const std::string& flags, const HeapOptions& options, const Registry& registry)
      : TestHeap{flags, options, registry} {
    heap().subscribe(journal_);
  }
  ~ConcurrentHeap() { heap().unsubscribe(journal_); }

  const Journal& journal() const { return journal_; }

  /// Lets pauses go ahead meanwhile.
  template <class Condition>
  void await(Condition holds) {
    const BlockingRegion waiting{mutator()};
    ASSERT_TRUE(eventually(holds)) << testing::PrintToString(journal_.outline());
  }

  /// A reference array of `count` blobs.
  Ref new_blobs_of(Bytes size, std::size_t count) {
    const Local blobs{mutator(), mutator().allocate_references(count)};
    for (std::size_t index = 0; index < count; ++index) mutator().store(blobs, index, new_blob(size));
    return blobs.get();
  }

 private:
  Journal journal_;
};

}  // namespace gclab::test
