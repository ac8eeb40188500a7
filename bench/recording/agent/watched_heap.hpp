// Finds what has changed in a JVM's heap since the last snapshot.
//
// The JVM's own collector says what lives: every object has a weak JNI reference, and a snapshot is taken
// around a full collection. That finds what JVMTI's walk of the heap cannot see, and leaves only survivors to
// tag. Slots are compared through JNI, at a fraction of that walk's cost. That comes before the collection,
// so it also sees a dying object being unlinked. Otherwise, once promoted, it would hold all of a queue that
// it has left.
//
// Invariant: between snapshots, a slot's remembered target is null or a watched object. Threads that do not
// allocate run on during one, so each slot is as it was at some moment of it, and a live object may have no
// path.
#pragma once

#include <gclab/bench/recording/agent/classes.hpp>
#include <gclab/bench/recording/observations.hpp>

namespace gclab::bench::recording {

class WatchedHeap {
 public:
  /// It keeps the tags of `jvmti` to itself.
  WatchedHeap(jvmtiEnv& jvmti, Classes& classes) : jvmti_{jvmti}, classes_{classes} {}

  void note_birth(JNIEnv& jni, jobject object, jclass of, jlong size, std::uint32_t thread);
  /// For the objects that the JVM made before it would tell of any. The first snapshot finds the rest.
  void note_first_roots(JNIEnv& jni, bool are_old);

  /// Call it before the full collection.
  void compare_slots(JNIEnv& jni);
  /// Call it after. `thread` gets the objects that no birth has announced.
  Interval take_snapshot(JNIEnv& jni, std::uint32_t thread);
  /// Without a snapshot, all that was born since the last one counts as dead.
  Interval take_last_births() { return {.ending = Ending::kExit, .births = std::move(interval_.births)}; }

  std::uint64_t objects_and_slots() const { return watched_.size() + slots_.size(); }

 private:
  enum class Verdict : std::uint32_t { kChanged, kUnlinked, kSame };  // A new slot is zeroed.
  static constexpr unsigned kIdBits = 30;

  struct Slot {
    Id target : kIdBits;
    Verdict verdict : 2;
  };

  struct Watched {
    jweak handle;
    const Type* type;
    Id id;
    std::uint32_t slot_count;
  };

  void prefetch_objects_after(std::size_t index) const;
  void prefetch_targets_after(std::size_t place) const;
  Verdict judge(JNIEnv& jni, jobject holder, jobject value, Id remembered) const;
  void renew_prepared_classes(JNIEnv& jni, std::uint32_t thread);
  void forget_the_dead(JNIEnv& jni);
  void note_found(JNIEnv& jni, jobject object, std::uint32_t thread);
  void watch_survivors(JNIEnv& jni);
  Birth watch(JNIEnv& jni, jobject object, jweak handle, std::uint32_t thread);
  void read_changed_slots(JNIEnv& jni, Watched object, std::size_t first, std::uint32_t thread);
  Id id_of(jobject object);
  void visit_roots(jint filter, std::function<void(jlong& tag)> visit);

  jvmtiEnv& jvmti_;
  Classes& classes_;
  Interval interval_;
  std::vector<jweak> newborn_;           ///< In step with the interval's births.
  std::vector<Watched> watched_;         ///< In the order of birth, which is roughly that of memory.
  std::vector<Slot> slots_;              ///< Theirs, end to end.
  std::vector<jweak> handles_{nullptr};  ///< By Id, which is also the object's tag.
  std::vector<bool> has_died_;           ///< By Id, in this interval.
  std::vector<Id> free_ids_;
  std::vector<Id> unprepared_classes_;
};

}  // namespace gclab::bench::recording
