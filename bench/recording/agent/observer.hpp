// Decides when a snapshot is due, holds up the allocating threads for it, and sends what it shows.
//
// Invariant: the mutex guards everything, but is not held across a collection. A concurrent collector never
// ends one that is asked for as the JVM shuts down, and finish() must not wait for that.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <random>

#include <gclab/bench/recording/agent/watched_heap.hpp>

namespace gclab::bench::recording {

/// Any thread may call any member. After a failure they do nothing, and the program runs on.
class Observer {
 public:
  /// The two environments are two sets of tags. A `resolution` of 0 follows the time that a snapshot takes.
  Observer(jvmtiEnv& objects, jvmtiEnv& classes, std::FILE* pipe, std::uint64_t resolution)
      : jvmti_{objects}, class_tags_{classes}, sender_{pipe}, chosen_resolution_{resolution} {}

  void start(JNIEnv& jni) noexcept;
  void note_birth(JNIEnv& jni, jobject object, jclass of, jlong size) noexcept;
  void note_explicit_collection(JNIEnv& jni) noexcept;
  void finish() noexcept;

 private:
  using Lock = std::unique_lock<std::mutex>;

  template <class Step>
  void observe(Step step);
  void take_snapshot(JNIEnv& jni, Lock& lock, Ending ending);
  bool collect(JNIEnv& jni);
  void plan_next_snapshot(std::chrono::duration<double> last_took);
  std::uint32_t this_thread();
  template <class Part>
  void send(Message message, Part part);
  void stop();

  jvmtiEnv& jvmti_;
  jvmtiEnv& class_tags_;
  Sender sender_;
  std::uint64_t chosen_resolution_;

  std::mutex mutex_;
  std::condition_variable collected_;
  bool is_collecting_ = false;
  bool has_stopped_ = false;
  std::optional<Classes> classes_;
  std::optional<WatchedHeap> heap_;
  std::uint32_t threads_ = 0;
  std::uint64_t resolution_ = 0;
  double snapshot_seconds_ = 0;
  std::int64_t bytes_until_snapshot_ = 0;
  std::minstd_rand jitter_;
};

}  // namespace gclab::bench::recording
