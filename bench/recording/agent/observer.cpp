#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <gclab/bench/recording/agent/observer.hpp>

namespace gclab::bench::recording {
namespace {

/// Enough for a young generation of 2 MiB.
constexpr std::uint64_t kFinestResolution = 512 << 10;
/// Of allocation for each second that a snapshot takes. So snapshots take some 200 s for each gigabyte,
/// whatever the live set.
constexpr double kBytesPerSecond = 5 << 20;
/// The coarsest is about a third of the live set. On a slow machine, longer intervals would give longer
/// snapshots.
constexpr std::uint64_t kMostBytesPerObjectOrSlot = 4;

/// The observer's own allocations are announced too.
thread_local bool is_observing = false;

std::string property(jvmtiEnv& jvmti, const char* name) {
  Allocated<char> value{jvmti};
  require(jvmti.GetSystemProperty(name, &value.items), "GetSystemProperty");
  return value.items;
}

/// After JDK 17, nearly all that a JVM starts with is loaded from the shared archive into the old generation.
bool starts_from_an_archive(jvmtiEnv& jvmti) {
  return std::stoi(property(jvmti, "java.vm.specification.version")) > 17 &&
         property(jvmti, "java.vm.info").find("sharing") != std::string::npos;
}

}  // namespace

template <class Step>
void Observer::observe(Step step) {
  if (is_observing) return;
  is_observing = true;
  Lock lock{mutex_};
  collected_.wait(lock, [&] { return !is_collecting_ || has_stopped_; });
  try {
    if (!has_stopped_) step(lock);
  } catch (const std::exception& error) {
    if (!lock) lock.lock();
    send(Message::kFailure, std::string{error.what()});
    stop();
  }
  is_observing = false;
}

template <class Part>
void Observer::send(Message message, Part part) {
  if (!has_stopped_ && !sender_.transfer(message, part)) stop();
}

void Observer::stop() {
  has_stopped_ = true;
  collected_.notify_all();
  jvmti_.SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, nullptr);
}

void Observer::start(JNIEnv& jni) noexcept {
  observe([&](Lock& lock) {
    send(Message::kJava, property(jvmti_, "java.vm.version"));
    if (!collect(jni)) throw std::runtime_error{"this JVM's collector frees nothing; choose another"};
    classes_.emplace(class_tags_, jni, [this](Shape shape) { send(Message::kShape, std::move(shape)); });
    heap_.emplace(jvmti_, *classes_);
    heap_->note_first_roots(jni, starts_from_an_archive(jvmti_));
    require(jvmti_.SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, nullptr),
            "SetEventNotificationMode");
    plan_next_snapshot({});
    take_snapshot(jni, lock, Ending::kSnapshot);
  });
}

void Observer::note_birth(JNIEnv& jni, jobject object, jclass of, jlong size) noexcept {
  observe([&](Lock& lock) {
    // As with a collection, the object that does not fit comes after. Otherwise every large array would be
    // seen alive, however brief its life.
    bytes_until_snapshot_ -= size;
    if (bytes_until_snapshot_ <= 0) take_snapshot(jni, lock, Ending::kSnapshot);
    heap_->note_birth(jni, object, of, size, this_thread());
  });
}

void Observer::note_explicit_collection(JNIEnv& jni) noexcept {
  observe([&](Lock& lock) {
    if (heap_) take_snapshot(jni, lock, Ending::kExplicitCollection);
  });
}

void Observer::finish() noexcept {
  const Lock lock{mutex_};
  if (has_stopped_ || !heap_) return;  // Another agent can end the JVM before start().
  Interval last = heap_->take_last_births();
  last.resolution = resolution_;
  send(Message::kInterval, std::move(last));
  stop();
}

void Observer::take_snapshot(JNIEnv& jni, Lock& lock, Ending ending) {
  const auto start = std::chrono::steady_clock::now();
  heap_->compare_slots(jni);
  is_collecting_ = true;
  lock.unlock();
  // The JVM skips a collection while a thread is in a JNI critical region.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{1};
  while (!collect(jni)) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error{"the JVM has refused to collect for a minute"};
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  lock.lock();
  is_collecting_ = false;
  collected_.notify_all();
  if (has_stopped_) return;

  Interval interval = heap_->take_snapshot(jni, this_thread());
  interval.ending = ending;
  interval.resolution = resolution_;
  send(Message::kInterval, std::move(interval));
  plan_next_snapshot(std::chrono::steady_clock::now() - start);
}

/// False if an object that nothing holds has outlived it.
bool Observer::collect(JNIEnv& jni) {
  const jobject bait = jni.NewByteArray(0);
  if (bait == nullptr) jni.ExceptionClear();  // The heap is full, which is for the program to find.
  const jweak handle = jni.NewWeakGlobalRef(bait);
  jni.DeleteLocalRef(bait);
  require(jvmti_.ForceGarbageCollection(), "ForceGarbageCollection");
  const bool was_freed = jni.IsSameObject(handle, nullptr) == JNI_TRUE;
  jni.DeleteWeakGlobalRef(handle);
  return was_freed;
}

void Observer::plan_next_snapshot(std::chrono::duration<double> last_took) {
  // The quicker of two, since one may have been held up.
  const double seconds = std::min(last_took.count(), std::exchange(snapshot_seconds_, last_took.count()));
  const auto affordable = std::min(static_cast<std::uint64_t>(seconds * kBytesPerSecond),
                                   heap_->objects_and_slots() * kMostBytesPerObjectOrSlot);
  resolution_ = chosen_resolution_ != 0 ? chosen_resolution_ : std::max(kFinestResolution, affordable);
  // At even intervals, a program with a period of its own could always be caught at one point of it.
  const double stretch = std::uniform_real_distribution{0.85, 1.15}(jitter_);
  bytes_until_snapshot_ = static_cast<std::int64_t>(static_cast<double>(resolution_) * stretch);
}

/// A virtual thread counts as its carrier.
std::uint32_t Observer::this_thread() {
  thread_local const std::uint32_t number = threads_++;
  return number;
}

}  // namespace gclab::bench::recording
