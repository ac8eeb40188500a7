// Finds what has changed in a JVM's heap since the last snapshot.
//
// The JVM's own collector says what lives: every object has a weak JNI reference, and a snapshot comes right
// after a full collection. That finds what JVMTI's walk of the heap cannot see, and leaves only survivors to
// tag. Their slots are then compared through JNI, at a fraction of that walk's cost.
//
// Invariant: a slot's remembered target is null or a watched object. Threads that do not allocate run on
// during a snapshot, so each slot is as it was at some moment of it, and a live object may have no path to
// it.
#pragma once

#include <gclab/bench/recording/agent/classes.hpp>
#include <gclab/bench/recording/observations.hpp>

namespace gclab::bench::recording {

class WatchedHeap {
 public:
  /// It keeps the tags of `jvmti` to itself.
  WatchedHeap(jvmtiEnv& jvmti, Classes& classes) : jvmti_{jvmti}, classes_{classes} {}

  /// Returns its size.
  std::uint64_t note_birth(JNIEnv& jni, jobject object, jclass of, jlong size, std::uint32_t thread);
  /// For the objects that the JVM made before it would tell of any.
  void note_all_objects(JNIEnv& jni);

  /// Call it after a full collection. `thread` gets the objects that no birth has announced.
  Interval take_snapshot(JNIEnv& jni, std::uint32_t thread);
  /// Without a snapshot, all that was born since the last one counts as dead.
  Interval take_last_births() { return {.ending = Ending::kExit, .births = std::move(interval_.births)}; }

  /// What a snapshot's time is in proportion to.
  std::uint64_t objects_and_slots() const { return watched_.size() + slots_; }

 private:
  struct Watched {
    jweak handle;
    const Type* type;
    Id id;
    std::uint32_t slot_count;
    std::unique_ptr<jweak[]> targets;
  };

  std::vector<Id> forget_the_dead(JNIEnv& jni);
  void watch_survivors(JNIEnv& jni);
  Birth watch(JNIEnv& jni, jobject object, jweak handle, std::uint32_t thread);
  void compare_slots(JNIEnv& jni, std::size_t index, std::uint32_t thread);
  Id id_of(jobject object);
  void list_roots();

  jvmtiEnv& jvmti_;
  Classes& classes_;
  Interval interval_;
  std::vector<jweak> newborn_;           ///< In step with the interval's births.
  std::vector<Watched> watched_;         ///< In the order of birth, which is roughly that of memory.
  std::vector<jweak> handles_{nullptr};  ///< By Id, which is also the object's tag.
  std::vector<Id> free_ids_;
  std::uint64_t slots_ = 0;
};

}  // namespace gclab::bench::recording
