#include <algorithm>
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

std::uint64_t WatchedHeap::note_birth(JNIEnv& jni, jobject object, jclass of, jlong size,
                                      std::uint32_t thread) {
  const Type& type = classes_.type_of_newborn(jni, of, size);
  const std::uint32_t length = length_of(jni, object, type);
  newborn_.push_back(new_handle(jni, object));
  interval_.births.push_back({type.shape, length, thread, kNull});
  return type.layout.bytes(length);
}

void WatchedHeap::note_all_objects(JNIEnv& jni) {
  static constexpr jlong kFound = -1;
  const jvmtiHeapCallbacks callbacks{.heap_iteration_callback = [](jlong, jlong, jlong* tag, jint, void*) {
    *tag = kFound;
    return jint{0};
  }};
  require(jvmti_.IterateThroughHeap(0, nullptr, &callbacks, nullptr), "IterateThroughHeap");
  const LocalFrame frame{jni, 1 << 16};
  Allocated<jobject> objects{jvmti_};
  require(jvmti_.GetObjectsWithTags(1, &kFound, &objects.count, &objects.items, nullptr),
          "GetObjectsWithTags");
  for (const jobject object : objects) {
    require(jvmti_.SetTag(object, 0), "SetTag");
    jlong size = 0;
    require(jvmti_.GetObjectSize(object, &size), "GetObjectSize");
    const jclass of = jni.GetObjectClass(object);
    note_birth(jni, object, of, size, 0);
    jni.DeleteLocalRef(of);
    jni.DeleteLocalRef(object);
  }
}

Interval WatchedHeap::take_snapshot(JNIEnv& jni, std::uint32_t thread) {
  interval_.deaths = forget_the_dead(jni);
  watch_survivors(jni);
  // It grows meanwhile, by the objects that are first found in a slot.
  for (std::size_t index = 0; index < watched_.size(); ++index) compare_slots(jni, index, thread);
  list_roots();
  // Only now does no slot remember them.
  for (const Id id : interval_.deaths) {
    jni.DeleteWeakGlobalRef(handles_[id]);
    free_ids_.push_back(id);
  }
  return std::exchange(interval_, {});
}

std::vector<Id> WatchedHeap::forget_the_dead(JNIEnv& jni) {
  std::vector<Id> dead;
  std::erase_if(watched_, [&](const Watched& object) {
    if (jni.IsSameObject(object.handle, nullptr) == JNI_FALSE) return false;
    dead.push_back(object.id);
    slots_ -= object.slot_count;
    return true;
  });
  return dead;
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
    free_ids_.push_back(static_cast<Id>(handles_.size()));
    handles_.emplace_back();
  }
  const Id id = free_ids_.back();
  free_ids_.pop_back();
  handles_[id] = handle;
  require(jvmti_.SetTag(object, id), "SetTag");

  const Type& type = classes_.type_of(jni, object);
  const std::uint32_t length = length_of(jni, object, type);
  const std::uint32_t slots = type.layout.slots(length);
  watched_.push_back({handle, &type, id, slots, slots > 0 ? std::make_unique<jweak[]>(slots) : nullptr});
  slots_ += slots;
  return {type.shape, length, thread, id};
}

void WatchedHeap::compare_slots(JNIEnv& jni, std::size_t index, std::uint32_t thread) {
  const std::uint32_t slots = watched_[index].slot_count;
  if (slots == 0) return;
  // Copies, since watching another object moves the entry.
  const Type& type = *watched_[index].type;
  const Id holder_id = watched_[index].id;
  jweak* const targets = watched_[index].targets.get();

  const jobject holder = jni.NewLocalRef(watched_[index].handle);  // Null if it has died even since.
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const jobject value = holder != nullptr ? read_slot(jni, holder, type, slot) : nullptr;
    if (value == nullptr) {
      if (std::exchange(targets[slot], nullptr) != nullptr)
        interval_.stores.push_back({holder_id, slot, kNull});
      continue;
    }
    if (targets[slot] == nullptr || jni.IsSameObject(value, targets[slot]) == JNI_FALSE) {
      Id id = id_of(value);
      if (id == kNull)
        id = interval_.births.emplace_back(watch(jni, value, new_handle(jni, value), thread)).id;
      targets[slot] = handles_[id];
      interval_.stores.push_back({holder_id, slot, id});
    }
    jni.DeleteLocalRef(value);
  }
  if (holder != nullptr) jni.DeleteLocalRef(holder);
}

Id WatchedHeap::id_of(jobject object) {
  jlong tag = 0;
  require(jvmti_.GetTag(object, &tag), "GetTag");
  return static_cast<Id>(tag);
}

void WatchedHeap::list_roots() {
  const jvmtiHeapCallbacks callbacks{
      .heap_reference_callback = [](jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo*, jlong, jlong,
                                    jlong, jlong* tag, jlong*, jint, void* roots) {
        if (*tag != 0) static_cast<std::vector<Id>*>(roots)->push_back(static_cast<Id>(*tag));
        return jint{0};  // Without JVMTI_VISIT_OBJECTS, the walk goes no further than the roots.
      }};
  require(jvmti_.FollowReferences(0, nullptr, nullptr, &callbacks, &interval_.roots), "FollowReferences");
}

}  // namespace gclab::bench::recording
