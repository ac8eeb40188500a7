// The JVMTI agent that `gclab record` loads into the JVM, as -agentpath:FILE=DESCRIPTOR,RESOLUTION.
//
// It changes no bytecode, and uses only what JVMTI and JNI document. Sampling at an interval of 0 makes the
// JVM announce every allocation.
#include <cinttypes>
#include <string_view>

#include <fcntl.h>

#include <gclab/bench/recording/agent/observer.hpp>

namespace gclab::bench::recording {
namespace {

/// Never destroyed, since daemon threads may call it while the process exits.
Observer* observer = nullptr;

using NativeMethod = void(JNICALL*)(JNIEnv*, jobject);
NativeMethod runtime_gc = nullptr;

void JNICALL observed_runtime_gc(JNIEnv* jni, jobject runtime) {
  observer->note_explicit_collection(*jni);
  runtime_gc(jni, runtime);
}

/// System.gc() calls the native Runtime.gc(), and no event tells a collection's cause.
void JNICALL wrap_runtime_gc(jvmtiEnv* jvmti, JNIEnv* /*jni*/, jthread /*thread*/, jmethodID method,
                             void* address, void** replacement) {
  Allocated<char> name{*jvmti};
  Allocated<char> signature{*jvmti};
  jclass declaring = nullptr;
  // These fail in the JVM's first phase, in which it does not bind that method.
  if (jvmti->GetMethodName(method, &name.items, nullptr, nullptr) != JVMTI_ERROR_NONE ||
      name.items != std::string_view{"gc"} ||
      jvmti->GetMethodDeclaringClass(method, &declaring) != JVMTI_ERROR_NONE ||
      jvmti->GetClassSignature(declaring, &signature.items, nullptr) != JVMTI_ERROR_NONE ||
      signature.items != std::string_view{"Ljava/lang/Runtime;"}) {
    return;
  }
  runtime_gc = reinterpret_cast<NativeMethod>(address);
  *replacement = reinterpret_cast<void*>(observed_runtime_gc);
}

jvmtiEnv& new_environment(JavaVM& vm, const jvmtiCapabilities& capabilities) {
  constexpr jint kVersion17 = JVMTI_VERSION_INTERFACE_JVMTI | 17 << JVMTI_VERSION_SHIFT_MAJOR;
  jvmtiEnv* jvmti = nullptr;
  if (vm.GetEnv(reinterpret_cast<void**>(&jvmti), kVersion17) != JNI_OK)
    throw std::runtime_error{"recording needs JDK 17 or later"};
  require(jvmti->AddCapabilities(&capabilities), "AddCapabilities");
  return *jvmti;
}

void load(JavaVM& vm, std::FILE* pipe, std::uint64_t resolution) {
  jvmtiEnv& jvmti = new_environment(vm, {.can_tag_objects = 1,
                                         .can_generate_native_method_bind_events = 1,
                                         .can_generate_sampled_object_alloc_events = 1});
  observer = new Observer{jvmti, new_environment(vm, {.can_tag_objects = 1}), pipe, resolution};

  const jvmtiEventCallbacks callbacks{
      .VMInit = [](jvmtiEnv*, JNIEnv* jni, jthread) { observer->start(*jni); },
      .VMDeath = [](jvmtiEnv*, JNIEnv*) { observer->finish(); },
      .NativeMethodBind = wrap_runtime_gc,
      .SampledObjectAlloc = [](jvmtiEnv*, JNIEnv* jni, jthread, jobject object, jclass of,
                               jlong size) { observer->note_birth(*jni, object, of, size); }};
  require(jvmti.SetEventCallbacks(&callbacks, sizeof callbacks), "SetEventCallbacks");
  require(jvmti.SetHeapSamplingInterval(0), "SetHeapSamplingInterval");
  for (const jvmtiEvent event : {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_NATIVE_METHOD_BIND})
    require(jvmti.SetEventNotificationMode(JVMTI_ENABLE, event, nullptr), "SetEventNotificationMode");
}

}  // namespace
}  // namespace gclab::bench::recording

// NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  using namespace gclab::bench::recording;
  int descriptor = -1;
  std::uint64_t resolution = 0;
  if (options == nullptr || std::sscanf(options, "%d,%" SCNu64, &descriptor, &resolution) != 2)
    return JNI_ERR;
  std::FILE* const pipe = fdopen(descriptor, "w");
  if (pipe == nullptr) return JNI_ERR;
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);  // The program's children must not keep the pipe open.
  try {
    load(*vm, pipe, resolution);
    return JNI_OK;
  } catch (const std::exception& error) {
    Sender{pipe}.transfer(Message::kFailure, std::string{error.what()});
    return JNI_ERR;
  }
}
