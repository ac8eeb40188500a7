#include <algorithm>
#include <array>

#include <gclab/bench/hprof/names.hpp>

namespace gclab::bench::hprof {
namespace {

constexpr auto kKnownNames = std::to_array<std::pair<std::string_view, Name>>({
    {"java/lang/ref/Reference", Name::kReference},
    {"java/lang/ref/SoftReference", Name::kSoftReference},
    {"java/lang/ref/WeakReference", Name::kWeakReference},
    {"java/lang/ref/FinalReference", Name::kFinalReference},
    {"java/lang/ref/FinalizerReference", Name::kFinalReference},  // Android's.
    {"java/lang/ref/PhantomReference", Name::kPhantomReference},
    {"referent", Name::kReferent},
    {"next", Name::kNext},
    {"discovered", Name::kDiscovered},
    {"java/lang/Class", Name::kClass},
    {"declaredAnnotations", Name::kDeclaredAnnotations},
    {"jdk/internal/vm/StackChunk", Name::kStackChunk},
    {"java/lang/VirtualThread", Name::kVirtualThread},
    {"java/lang/ClassValue$ClassValueMap", Name::kHeldByClass},
    {"java/lang/Class$AnnotationData", Name::kHeldByClass},
    {"sun/reflect/annotation/AnnotationType", Name::kHeldByClass},
    {"sun/reflect/generics/repository/ClassRepository", Name::kHeldByClass},
    {"java/lang/Class$ReflectionData", Name::kReflectionData},
    // A class's name, constructor, enum directory and class data; the VM's threads, errors and filler.
    {"java/lang/String", Name::kOftenHeldByVm},
    {"java/lang/reflect/Constructor", Name::kOftenHeldByVm},
    {"java/util/HashMap", Name::kOftenHeldByVm},
    {"java/util/ImmutableCollections$List12", Name::kOftenHeldByVm},
    {"java/util/ImmutableCollections$ListN", Name::kOftenHeldByVm},
    {"java/lang/Thread", Name::kOftenHeldByVm},
    {"java/lang/OutOfMemoryError", Name::kOftenHeldByVm},
    {"java/lang/Object", Name::kOftenHeldByVm},
    {"jdk/internal/vm/FillerObject", Name::kOftenHeldByVm},
});

constexpr std::size_t kLongestAddress = std::string_view{"+0x0123456789abcdef"}.size();

Name name_spelt(std::string_view text) {
  // HotSpot writes slashes, and its old agent and Android write dots.
  const auto same = [](char written, char known) { return (written == '.' ? '/' : written) == known; };
  for (const auto& [known, name] : kKnownNames) {
    if (std::ranges::equal(text, known, same)) return name;
  }
  // A hidden class's name ends in its address. The JDK's own are lambdas and the like.
  const std::string_view ending = text.substr(text.size() - std::min(text.size(), kLongestAddress));
  const bool is_hidden = ending.find("+0x") != text.npos;
  return is_hidden && text.find("$$") == text.npos && !text.starts_with("java/") ? Name::kHiddenClass
                                                                                 : Name::kOther;
}

}  // namespace

void Names::add_string(Id string, std::string_view text) {
  if (const Name name = name_spelt(text); name != Name::kOther) {
    strings_[string] = name;
  } else {
    strings_.erase(string);
  }
}

Name Names::of_string(Id string) const {
  const auto found = strings_.find(string);
  return found != strings_.end() ? found->second : Name::kOther;
}

Name Names::of_class(Id id) const {
  const auto found = classes_.find(id);
  return found != classes_.end() ? of_string(found->second) : Name::kOther;
}

}  // namespace gclab::bench::hprof
