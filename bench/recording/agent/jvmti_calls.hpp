// JVMTI's errors as exceptions, and its memory and JNI's local references as scopes.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <jvmti.h>

namespace gclab::bench::recording {

inline void require(jvmtiError error, const char* function) {
  if (error != JVMTI_ERROR_NONE)
    throw std::runtime_error{std::string{function} + " failed with JVMTI error " + std::to_string(error)};
}

/// An array or a string that a JVMTI function allocates.
template <class Item>
class Allocated {
 public:
  explicit Allocated(jvmtiEnv& jvmti) : jvmti_{jvmti} {}
  Allocated(const Allocated&) = delete;
  Allocated& operator=(const Allocated&) = delete;
  ~Allocated() { jvmti_.Deallocate(reinterpret_cast<unsigned char*>(items)); }

  Item* begin() const { return items; }
  Item* end() const { return items + count; }

  jint count = 0;
  Item* items = nullptr;

 private:
  jvmtiEnv& jvmti_;
};

/// Frees the local references that are made while it lives.
class LocalFrame {
 public:
  LocalFrame(JNIEnv& jni, jint capacity) : jni_{jni} {
    if (jni.PushLocalFrame(capacity) != JNI_OK) throw std::bad_alloc{};
  }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;
  ~LocalFrame() { jni_.PopLocalFrame(nullptr); }

 private:
  JNIEnv& jni_;
};

}  // namespace gclab::bench::recording
