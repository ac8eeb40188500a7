#include <algorithm>
#include <span>
#include <utility>

#include <gclab/bench/recording/agent/watched_heap.hpp>

namespace gclab::bench::recording {
namespace {

constexpr std::size_t kLookahead = 8;

std::uint32_t length_of(JNIEnv& jni, jobject object, const Type& type) {
  return type.layout.is_array() ? jni.GetArrayLength(static_cast<jarray>(object)) : 0;
}

jobject read_slot(JNIEnv& jni, jobject holder, const Type& type, std::uint32_t slot) {
  if (slot < type.instance_fields) return jni.GetObjectField(holder, type.fields[slot]);
  if (slot < type.fields.size())
    return jni.GetStaticObjectField(static_cast<jclass>(holder), type.fields[slot]);
  return jni.GetObjectArrayElement(static_cast<jobjectArray>(holder), static_cast<jsize>(slot));
}

jweak new_handle(JNIEnv& jni, jobject object) {
  const jweak handle = jni.NewWeakGlobalRef(object);
  if (handle == nullptr) throw std::bad_alloc{};
  return handle;
}

}  // namespace

void WatchedHeap::note_birth(JNIEnv& jni, jobject object, jclass of, jlong size, std::uint32_t thread) {
  const Type& type = classes_.type_of_newborn(jni, of, size);
  const std::uint32_t length = length_of(jni, object, type);
  newborn_.push_back(new_handle(jni, object));
  interval_.births.push_back({type.shape, length, thread, kNull});
}

void WatchedHeap::note_first_roots(JNIEnv& jni, bool are_old) {
  interval_.is_born_old = are_old;
  constexpr jlong kFound = -1;
  visit_roots(0, [](jlong& tag) { tag = kFound; });
  const LocalFrame frame{jni, 1 << 16};
  Allocated<jobject> objects{jvmti_};
  require(jvmti_.GetObjectsWithTags(1, &kFound, &objects.count, &objects.items, nullptr),
          "GetObjectsWithTags");
  for (const jobject object : objects) {
    note_found(jni, object, 0);
    jni.DeleteLocalRef(object);
  }
}

/// As if it were born now, whatever its tag.
void WatchedHeap::note_found(JNIEnv& jni, jobject object, std::uint32_t thread) {
  require(jvmti_.SetTag(object, 0), "SetTag");
  jlong size = 0;
  require(jvmti_.GetObjectSize(object, &size), "GetObjectSize");
  const LocalFrame frame{jni, 1};
  note_birth(jni, object, jni.GetObjectClass(object), size, thread);
}

// A snapshot mostly waits to read handles, which in HotSpot are pointers. To prefetch anything else is
// harmless.

void WatchedHeap::prefetch_objects_after(std::size_t index) const {
  if (index + kLookahead < watched_.size()) __builtin_prefetch(watched_[index + kLookahead].handle);
}

void WatchedHeap::prefetch_targets_after(std::size_t place) const {
  if (place + 2 * kLookahead >= slots_.size()) return;
  __builtin_prefetch(&handles_[slots_[place + 2 * kLookahead].target]);
  __builtin_prefetch(handles_[slots_[place + kLookahead].target]);
}

void WatchedHeap::compare_slots(JNIEnv& jni) {
  for (std::size_t index = 0, first = 0; index < watched_.size(); first += watched_[index++].slot_count) {
    prefetch_objects_after(index);
    const Watched& object = watched_[index];
    const jobject holder = object.slot_count > 0 ? jni.NewLocalRef(object.handle) : nullptr;
    if (holder == nullptr) continue;
    for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
      prefetch_targets_after(first + slot);
      const jobject value = read_slot(jni, holder, *object.type, slot);
      slots_[first + slot].verdict = judge(jni, holder, value, slots_[first + slot].target);
      if (value != nullptr) jni.DeleteLocalRef(value);
    }
    jni.DeleteLocalRef(holder);
  }
}

/// The JDK's concurrent queues unlink a node by pointing it at itself.
WatchedHeap::Verdict WatchedHeap::judge(JNIEnv& jni, jobject holder, jobject value, Id remembered) const {
  if (remembered == kNull) return value == nullptr ? Verdict::kSame : Verdict::kChanged;
  if (value == nullptr) return Verdict::kUnlinked;
  if (jni.IsSameObject(value, handles_[remembered]) == JNI_TRUE) return Verdict::kSame;
  return jni.IsSameObject(value, holder) == JNI_TRUE ? Verdict::kUnlinked : Verdict::kChanged;
}

Interval WatchedHeap::take_snapshot(JNIEnv& jni, std::uint32_t thread) {
  has_died_.assign(handles_.size(), false);
  renew_prepared_classes(jni, thread);
  forget_the_dead(jni);
  watch_survivors(jni);
  // It grows meanwhile, by the objects that are first found in a slot.
  for (std::size_t index = 0, first = 0; index < watched_.size(); first += watched_[index++].slot_count)
    read_changed_slots(jni, watched_[index], first, thread);
  // Unfiltered, the JVM would first undo its escape analysis on every stack.
  visit_roots(JVMTI_HEAP_FILTER_UNTAGGED,
              [&](jlong tag) { interval_.roots.push_back(static_cast<Id>(tag)); });
  free_ids_.insert(free_ids_.end(), interval_.deaths.rbegin(), interval_.deaths.rend());
  return std::exchange(interval_, {});
}

/// A class has no static fields to read until it is prepared. A shape is for life, so it is then born again.
void WatchedHeap::renew_prepared_classes(JNIEnv& jni, std::uint32_t thread) {
  std::erase_if(unprepared_classes_, [&](Id id) {
    const LocalFrame frame{jni, 1};
    const jobject object = jni.NewLocalRef(handles_[id]);
    if (object == nullptr) return true;
    if (!classes_.is_prepared(static_cast<jclass>(object))) return false;
    note_found(jni, object, thread);
    has_died_[id] = true;
    return true;
  });
}

void WatchedHeap::forget_the_dead(JNIEnv& jni) {
  std::size_t kept = 0;
  auto next_slots = slots_.begin();
  auto kept_slots = next_slots;
  for (std::size_t index = 0; index < watched_.size(); ++index) {
    prefetch_objects_after(index);
    const Watched object = watched_[index];
    const auto slots = std::exchange(next_slots, next_slots + object.slot_count);
    if (!has_died_[object.id] && jni.IsSameObject(object.handle, nullptr) == JNI_FALSE) {
      watched_[kept++] = object;
      kept_slots = kept_slots == slots ? next_slots : std::copy_n(slots, object.slot_count, kept_slots);
      continue;
    }
    jni.DeleteWeakGlobalRef(object.handle);
    has_died_[object.id] = true;
    interval_.deaths.push_back(object.id);
    for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
      if (slots[slot].verdict == Verdict::kUnlinked) interval_.stores.push_back({object.id, slot, kNull});
    }
  }
  watched_.resize(kept);
  slots_.erase(kept_slots, slots_.end());
}

void WatchedHeap::watch_survivors(JNIEnv& jni) {
  for (std::size_t index = 0; index < newborn_.size(); ++index) {
    const jobject object = jni.NewLocalRef(newborn_[index]);
    Birth& birth = interval_.births[index];
    // The last snapshot may have found it while its thread waited to announce it.
    if (object != nullptr && id_of(object) == kNull) {
      birth = watch(jni, object, newborn_[index], birth.thread);
    } else {
      jni.DeleteWeakGlobalRef(newborn_[index]);
    }
    if (object != nullptr) jni.DeleteLocalRef(object);
  }
  newborn_.clear();
}

Birth WatchedHeap::watch(JNIEnv& jni, jobject object, jweak handle, std::uint32_t thread) {
  if (free_ids_.empty()) {
    if (handles_.size() >> kIdBits != 0) throw std::runtime_error{"over a billion objects are live"};
    free_ids_.push_back(static_cast<Id>(handles_.size()));
    handles_.emplace_back();
  }
  const Id id = free_ids_.back();
  free_ids_.pop_back();
  handles_[id] = handle;
  require(jvmti_.SetTag(object, id), "SetTag");

  const auto [type, lacks_statics] = classes_.type_of(jni, object);
  if (lacks_statics) unprepared_classes_.push_back(id);
  const std::uint32_t length = length_of(jni, object, type);
  const std::uint32_t slots = type.layout.slots(length);
  watched_.push_back({handle, &type, id, slots});
  slots_.resize(slots_.size() + slots);
  return {type.shape, length, thread, id};
}

/// A slot whose target has died was changed after it was compared, by the collector or by a running thread.
void WatchedHeap::read_changed_slots(JNIEnv& jni, Watched object, std::size_t first, std::uint32_t thread) {
  const auto is_stale = [&](Slot slot) { return slot.verdict != Verdict::kSame || has_died_[slot.target]; };
  if (std::ranges::none_of(std::span{slots_}.subspan(first, object.slot_count), is_stale)) return;

  const jobject holder = jni.NewLocalRef(object.handle);  // Null if it has died even since.
  for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
    if (!is_stale(slots_[first + slot])) continue;
    Id id = kNull;
    if (const jobject value = holder != nullptr ? read_slot(jni, holder, *object.type, slot) : nullptr) {
      id = id_of(value);
      if (id == kNull)
        id = interval_.births.emplace_back(watch(jni, value, new_handle(jni, value), thread)).id;
      jni.DeleteLocalRef(value);
    }
    Slot& remembered = slots_[first + slot];
    if (id != remembered.target) interval_.stores.push_back({object.id, slot, id});
    remembered.target = id & ((1U << kIdBits) - 1);
    remembered.verdict = Verdict::kSame;
  }
  if (holder != nullptr) jni.DeleteLocalRef(holder);
}

Id WatchedHeap::id_of(jobject object) {
  jlong tag = 0;
  require(jvmti_.GetTag(object, &tag), "GetTag");
  return static_cast<Id>(tag);
}

void WatchedHeap::visit_roots(jint filter, std::function<void(jlong& tag)> visit) {
  const jvmtiHeapCallbacks callbacks{
      .heap_reference_callback = [](jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo*, jlong, jlong,
                                    jlong, jlong* tag, jlong*, jint, void* visitor) {
        (*static_cast<decltype(visit)*>(visitor))(*tag);
        return jint{0};  // Without JVMTI_VISIT_OBJECTS, the walk goes no further.
      }};
  require(jvmti_.FollowReferences(filter, nullptr, nullptr, &callbacks, &visit), "FollowReferences");
}

}  // namespace gclab::bench::recording
