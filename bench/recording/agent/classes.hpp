// The shapes of a JVM's objects, and where their references are. It reads no field, and runs no Java code.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include <gclab/bench/recording/agent/jvmti_calls.hpp>
#include <gclab/bench/recording/shape.hpp>

namespace gclab::bench::recording {

/// What the objects of one shape have in common. It stays where it is.
struct Type {
  std::uint32_t shape;
  Layout layout;
  std::vector<jfieldID> fields;  ///< By slot.
  std::size_t instance_fields;   ///< The rest are static, and the object is their class.
};

class Classes {
 public:
  /// It keeps the tags of `jvmti` to itself. `announce` gets each new shape.
  Classes(jvmtiEnv& jvmti, JNIEnv& jni, std::function<void(Shape)> announce);

  /// For an object that may still be under construction. A class has no static fields yet.
  const Type& type_of_newborn(JNIEnv& jni, jclass of, jlong size);
  /// And whether it is a class whose static fields cannot be known yet.
  std::pair<const Type&, bool> type_of(JNIEnv& jni, jobject object);
  bool is_prepared(jclass java_class);

 private:
  struct Class {
    Shape shape;
    std::vector<jfieldID> fields;
    std::map<jlong, const Type*> types;  ///< By size. Only classes and stacks have more than one.
  };

  Class& find(JNIEnv& jni, jclass java_class);
  void add_fields(JNIEnv& jni, jclass java_class, Class& to);
  void add_declared_fields(jclass java_class, bool statics, Class& to);
  void heed_finalizer(jclass java_class, Layout& layout);
  std::string signature_of(jclass java_class);
  const Type& define(const Class& of, std::size_t instance_fields, jlong size);

  jvmtiEnv& jvmti_;
  std::function<void(Shape)> announce_;
  jlong reference_size_ = 0;
  std::deque<Class> classes_;  ///< A class's tag is its place here, from 1.
  std::deque<Type> types_;
};

}  // namespace gclab::bench::recording
