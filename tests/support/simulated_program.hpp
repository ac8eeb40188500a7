// A Java program without a JVM: a graph to mutate, with its own collector, that reports as the agent does.
#pragma once

#include <filesystem>
#include <memory>
#include <set>

#include <gclab/bench/base/child.hpp>
#include <gclab/bench/base/open_file.hpp>
#include <gclab/bench/recording/playback/replay_job.hpp>
#include <gclab/bench/recording/script/scriptwriter.hpp>

namespace gclab::bench::recording {

class SimulatedProgram {
 public:
  struct Object {
    Birth birth;
    Layout layout;
    std::vector<Object*> slots;
    std::vector<Id> reported;
    bool is_marked = false;
  };

  SimulatedProgram(const std::vector<Layout>& layouts, Bytes resolution)
      : layouts_{layouts}, resolution_{resolution} {
    for (const Layout& layout : layouts) writer_.add(Shape{layout, "Simulated"});
  }

  Object* allocate(std::uint32_t shape, std::uint32_t length = 0, std::uint32_t thread = 0) {
    const Layout& layout = layouts_.at(shape);
    const std::size_t slots = layout.slots(length);
    since_snapshot_ += Bytes{layout.bytes(length)};
    objects_.push_back(std::make_unique<Object>(
        Object{{shape, length, thread, kNull}, layout, std::vector<Object*>(slots), std::vector<Id>(slots)}));
    return objects_.back().get();
  }

  /// Only roots stay good across it.
  void poll() {
    if (since_snapshot_ >= resolution_) snapshot();
  }

  void snapshot(bool is_born_old = false) {
    mark();
    Interval interval{.resolution = resolution_.count, .is_born_old = is_born_old};
    for (const auto& object : objects_) {
      Id& id = object->birth.id;
      if (id != kNull) {
        if (!object->is_marked) interval.deaths.push_back(id);
        continue;
      }
      if (object->is_marked)
        id = free_ids_.empty() ? ++last_id_ : free_ids_.extract(free_ids_.begin()).value();
      interval.births.push_back(object->birth);
    }
    for (const auto& object : objects_) {
      if (object->birth.id != kNull) report_stores(*object, interval);
    }
    for (const Object* const root : roots) {
      if (root != nullptr) interval.roots.push_back(root->birth.id);
    }
    std::erase_if(objects_, [](const auto& object) { return !std::exchange(object->is_marked, false); });
    free_ids_.insert(interval.deaths.begin(), interval.deaths.end());
    since_snapshot_ = {};
    writer_.add(std::move(interval));
  }

  /// As of the last snapshot.
  std::size_t live_objects() const { return objects_.size(); }

  Recording finish() {
    snapshot();
    writer_.add(Interval{Ending::kExit, resolution_.count});
    writer_.finish("simulated", 0);
    return {inherited_name(file_.get()), std::filesystem::temp_directory_path()};
  }

  std::vector<Object*> roots;
  std::vector<Object*> hidden_roots;  ///< As the JVM's own, which JVMTI does not report.
  bool clears_soft_references = false;

 private:
  void mark() {
    std::vector<Object*> stack = roots;
    stack.insert(stack.end(), hidden_roots.begin(), hidden_roots.end());
    while (!stack.empty()) {
      Object* const object = stack.back();
      stack.pop_back();
      if (object == nullptr || std::exchange(object->is_marked, true)) continue;
      const Strength strength = object->layout.strength;
      const bool holds = strength == Strength::kStrong || strength == Strength::kFinal ||
                         (strength == Strength::kSoft && !clears_soft_references);
      stack.insert(stack.end(), object->slots.begin() + (holds ? 0 : 1), object->slots.end());
    }
  }

  static void report_stores(Object& holder, Interval& interval) {
    for (std::uint32_t slot = 0; slot < holder.slots.size(); ++slot) {
      Object*& target = holder.slots[slot];
      if (target != nullptr && !holder.is_marked) continue;
      if (target != nullptr && !target->is_marked) target = nullptr;
      const Id id = target != nullptr ? target->birth.id : kNull;
      if (std::exchange(holder.reported[slot], id) != id)
        interval.stores.push_back({holder.birth.id, slot, id});
    }
  }

  std::vector<Layout> layouts_;
  Bytes resolution_;
  File file_{open_nameless(std::filesystem::temp_directory_path())};
  Scriptwriter writer_{file_.get(), "the simulated recording"};
  std::vector<std::unique_ptr<Object>> objects_;
  std::set<Id> free_ids_;
  Id last_id_ = kNull;
  Bytes since_snapshot_;
};

}  // namespace gclab::bench::recording
