#include <algorithm>
#include <array>
#include <string_view>

#include <classfile_constants.h>

#include <gclab/bench/recording/agent/classes.hpp>

namespace gclab::bench::recording {
namespace {

struct Primitive {
  char signature;
  const char* name;
  std::uint32_t size;
};

/// Null for a reference.
const Primitive* primitive_of(std::string_view signature) {
  static constexpr std::array<Primitive, 8> kAll{{{'Z', "boolean", 1},
                                                  {'B', "byte", 1},
                                                  {'C', "char", 2},
                                                  {'S', "short", 2},
                                                  {'I', "int", 4},
                                                  {'F', "float", 4},
                                                  {'J', "long", 8},
                                                  {'D', "double", 8}}};
  for (const Primitive& primitive : kAll) {
    if (signature.starts_with(primitive.signature)) return &primitive;
  }
  return nullptr;
}

std::string java_name(std::string_view signature) {
  const std::size_t dimensions = signature.find_first_not_of('[');
  signature.remove_prefix(dimensions);
  const Primitive* const primitive = primitive_of(signature);
  std::string name{primitive != nullptr ? primitive->name : signature.substr(1, signature.size() - 2)};
  std::ranges::replace(name, '/', '.');
  for (std::size_t done = 0; done < dimensions; ++done) name += "[]";
  return name;
}

Shape shape_of(std::string_view signature) {
  if (!signature.starts_with('[')) return {{}, java_name(signature)};
  const Primitive* const element = primitive_of(signature.substr(1));
  return {element != nullptr ? Layout{.form = Form::kDataArray, .data = element->size}
                             : Layout{.form = Form::kReferenceArray},
          java_name(signature.substr(1))};
}

constexpr std::string_view kReference = "Ljava/lang/ref/Reference;";

Strength strength_of(std::string_view signature, Strength inherited) {
  if (signature == "Ljava/lang/ref/SoftReference;") return Strength::kSoft;
  if (signature == "Ljava/lang/ref/WeakReference;") return Strength::kWeak;
  if (signature == "Ljava/lang/ref/FinalReference;") return Strength::kFinal;
  if (signature == "Ljava/lang/ref/PhantomReference;") return Strength::kPhantom;
  return inherited;
}

}  // namespace

Classes::Classes(jvmtiEnv& jvmti, JNIEnv& jni, std::function<void(Shape)> announce)
    : jvmti_{jvmti}, announce_{std::move(announce)} {
  constexpr jsize kLength = 1024;  // Beside which the header is lost in the division.
  const LocalFrame frame{jni, 2};
  const jobject array = jni.NewObjectArray(kLength, jni.FindClass("java/lang/Object"), nullptr);
  require(jvmti_.GetObjectSize(array, &reference_size_), "GetObjectSize");
  reference_size_ /= kLength;
}

const Type& Classes::type_of_newborn(JNIEnv& jni, jclass of, jlong size) {
  Class& known = find(jni, of);
  const Type*& type = known.types[known.shape.layout.is_array() ? 0 : size];
  if (type == nullptr) type = &define(known, known.fields.size(), size);
  return *type;
}

std::pair<const Type&, bool> Classes::type_of(JNIEnv& jni, jobject object) {
  const LocalFrame frame{jni, 1};
  const jclass of = jni.GetObjectClass(object);
  jlong size = 0;
  require(jvmti_.GetObjectSize(object, &size), "GetObjectSize");
  const Class& known = find(jni, of);
  const bool is_class = !known.shape.layout.is_array() && known.shape.name == "java.lang.Class";
  const bool has_statics = is_class && is_prepared(static_cast<jclass>(object));
  if (has_statics) {
    Class with_statics{known.shape, known.fields};
    add_declared_fields(static_cast<jclass>(object), /*statics=*/true, with_statics);
    if (with_statics.fields.size() > known.fields.size())
      return {define(with_statics, known.fields.size(), size), false};
  }
  return {type_of_newborn(jni, of, size), is_class && !has_statics};
}

/// Arrays and primitive types need no preparing. The shared archive has Class objects with no class behind
/// them.
bool Classes::is_prepared(jclass java_class) {
  jint status = 0;
  return jvmti_.GetClassStatus(java_class, &status) == JVMTI_ERROR_NONE &&
         (status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY | JVMTI_CLASS_STATUS_PRIMITIVE)) !=
             0;
}

Classes::Class& Classes::find(JNIEnv& jni, jclass java_class) {
  jlong tag = 0;
  require(jvmti_.GetTag(java_class, &tag), "GetTag");
  if (tag != 0) return classes_[tag - 1];
  Class& found = classes_.emplace_back(Class{shape_of(signature_of(java_class))});
  // The JVM itself makes a few objects of classes that are not prepared. Later ones must not get their shape.
  if (!is_prepared(java_class)) return found;
  if (!found.shape.layout.is_array()) add_fields(jni, java_class, found);
  require(jvmti_.SetTag(java_class, static_cast<jlong>(classes_.size())), "SetTag");
  return found;
}

/// The inherited ones come first.
void Classes::add_fields(JNIEnv& jni, jclass java_class, Class& to) {
  const LocalFrame frame{jni, 1};
  const jclass superclass = jni.GetSuperclass(java_class);
  if (superclass == nullptr) return;
  add_fields(jni, superclass, to);
  add_declared_fields(java_class, /*statics=*/false, to);
  to.shape.layout.strength = strength_of(signature_of(java_class), to.shape.layout.strength);
  heed_finalizer(java_class, to.shape.layout);
}

void Classes::add_declared_fields(jclass java_class, bool statics, Class& to) {
  Allocated<jfieldID> fields{jvmti_};
  require(jvmti_.GetClassFields(java_class, &fields.count, &fields.items), "GetClassFields");
  const bool is_reference = signature_of(java_class) == kReference;
  for (const jfieldID field : fields) {
    jint modifiers = 0;
    require(jvmti_.GetFieldModifiers(java_class, field, &modifiers), "GetFieldModifiers");
    if (((modifiers & JVM_ACC_STATIC) != 0) != statics) continue;
    Allocated<char> name{jvmti_};
    Allocated<char> signature{jvmti_};
    require(jvmti_.GetFieldName(java_class, field, &name.items, &signature.items, nullptr), "GetFieldName");
    const auto is_references = [&](std::string_view own) { return is_reference && name.items == own; };
    if (const Primitive* const primitive = primitive_of(signature.items)) {
      to.shape.layout.data += primitive->size;
    } else if (is_references("discovered") || to.fields.size() == kMaxRecordReferences) {
      to.shape.layout.data += 4;  // The former links the lists of the JVM's own collector.
    } else {
      to.fields.insert(is_references("referent") ? to.fields.begin() : to.fields.end(), field);
    }
  }
}

/// HotSpot registers no object whose finalize() is a bare return.
void Classes::heed_finalizer(jclass java_class, Layout& layout) {
  Allocated<jmethodID> methods{jvmti_};
  require(jvmti_.GetClassMethods(java_class, &methods.count, &methods.items), "GetClassMethods");
  for (const jmethodID method : methods) {
    Allocated<char> name{jvmti_};
    Allocated<char> signature{jvmti_};
    require(jvmti_.GetMethodName(method, &name.items, &signature.items, nullptr), "GetMethodName");
    if (name.items != std::string_view{"finalize"} || signature.items != std::string_view{"()V"}) continue;
    jlocation first = 0;
    jlocation last = 0;
    const bool is_native = jvmti_.GetMethodLocation(method, &first, &last) == JVMTI_ERROR_NATIVE_METHOD;
    layout.form = is_native || last > first ? Form::kFinalizable : Form::kRecord;
  }
}

std::string Classes::signature_of(jclass java_class) {
  Allocated<char> signature{jvmti_};
  require(jvmti_.GetClassSignature(java_class, &signature.items, nullptr), "GetClassSignature");
  return signature.items;
}

const Type& Classes::define(const Class& of, std::size_t instance_fields, jlong size) {
  Layout layout = of.shape.layout;
  if (!layout.is_array()) {
    layout.references = static_cast<std::uint16_t>(of.fields.size());
    // More than padding can explain is the JVM's own: injected fields, @Contended, or a stack's frames.
    const jlong hidden = size - 12 - reference_size_ * layout.references - layout.data;
    layout.data = static_cast<std::uint32_t>(
        std::min<jlong>(layout.data + (hidden >= 16 ? hidden : 0), kMaxRecordData));
  }
  announce_({layout, of.shape.name});
  return types_.emplace_back(
      Type{static_cast<std::uint32_t>(types_.size()), layout, of.fields, instance_fields});
}

}  // namespace gclab::bench::recording
