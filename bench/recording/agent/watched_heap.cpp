#include <algorithm>
#include <span>
#include <utility>

#include <gclab/bench/recording/agent/watched_heap.hpp>

namespace gclab::bench::recording {
namespace {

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

void WatchedHeap::compare_slots(JNIEnv& jni) {
  for (const Watched& object : watched_) {
    const jobject holder = object.slot_count > 0 ? jni.NewLocalRef(handles_[object.id]) : nullptr;
    if (holder == nullptr) continue;
    for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
      const jobject value = read_slot(jni, holder, *object.type, slot);
      object.slots[slot].verdict = judge(jni, holder, value, object.slots[slot].target);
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
  renew_prepared_classes(jni, thread);
  const std::vector<bool> has_died = forget_the_dead(jni);
  watch_survivors(jni);
  // It grows meanwhile, by the objects that are first found in a slot.
  for (std::size_t index = 0; index < watched_.size(); ++index)
    read_changed_slots(jni, index, has_died, thread);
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
    jni.DeleteWeakGlobalRef(std::exchange(handles_[id], nullptr));
    return true;
  });
}

/// Returns, by Id, which they are.
std::vector<bool> WatchedHeap::forget_the_dead(JNIEnv& jni) {
  std::vector<bool> has_died(handles_.size());
  std::erase_if(watched_, [&](const Watched& object) {
    if (jni.IsSameObject(handles_[object.id], nullptr) == JNI_FALSE) return false;
    jni.DeleteWeakGlobalRef(handles_[object.id]);
    has_died[object.id] = true;
    interval_.deaths.push_back(object.id);
    for (std::uint32_t slot = 0; slot < object.slot_count; ++slot) {
      if (object.slots[slot].verdict == Verdict::kUnlinked)
        interval_.stores.push_back({object.id, slot, kNull});
    }
    slots_ -= object.slot_count;
    return true;
  });
  return has_died;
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
  watched_.push_back({&type, id, slots, slots > 0 ? std::make_unique<Slot[]>(slots) : nullptr});
  slots_ += slots;
  return {type.shape, length, thread, id};
}

/// A slot whose target has died was changed after it was compared, by the collector or by a running thread.
void WatchedHeap::read_changed_slots(JNIEnv& jni, std::size_t index, const std::vector<bool>& has_died,
                                     std::uint32_t thread) {
  // Copies, since watching another object moves the entry.
  const Type& type = *watched_[index].type;
  const Id holder_id = watched_[index].id;
  const std::span<Slot> slots{watched_[index].slots.get(), watched_[index].slot_count};
  const auto is_stale = [&](Slot slot) { return slot.verdict != Verdict::kSame || has_died[slot.target]; };
  if (std::ranges::none_of(slots, is_stale)) return;

  const jobject holder = jni.NewLocalRef(handles_[holder_id]);  // Null if it has died even since.
  for (std::uint32_t slot = 0; slot < slots.size(); ++slot) {
    if (!is_stale(slots[slot])) continue;
    Id id = kNull;
    if (const jobject value = holder != nullptr ? read_slot(jni, holder, type, slot) : nullptr) {
      id = id_of(value);
      if (id == kNull)
        id = interval_.births.emplace_back(watch(jni, value, new_handle(jni, value), thread)).id;
      jni.DeleteLocalRef(value);
    }
    if (id != slots[slot].target) interval_.stores.push_back({holder_id, slot, id});
    slots[slot].target = id & ((1U << kIdBits) - 1);
    slots[slot].verdict = Verdict::kSame;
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
