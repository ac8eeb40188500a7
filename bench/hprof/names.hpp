// The few classes and fields of the JDK whose names change what a dump's graph means. No other name is kept.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include <gclab/bench/hprof/parser.hpp>
#include <gclab/bench/hprof/seeded_hash.hpp>

namespace gclab::bench::hprof {

enum class Name : std::uint8_t {
  kOther,
  // The classes of java.lang.ref, and the fields of Reference.
  kReference,
  kSoftReference,
  kWeakReference,
  kFinalReference,
  kPhantomReference,
  kReferent,
  kNext,
  kDiscovered,
  // What holds references that HotSpot does not write.
  kClass,
  kDeclaredAnnotations,  ///< A field that Class has up to JDK 7.
  kHiddenClass,          ///< One that a program defined, so its class data may be any object.
  kStackChunk,
  kVirtualThread,
  // What those references lead to.
  kHeldByClass,     ///< Only a field of Class ever holds one.
  kReflectionData,  ///< Likewise, but through a SoftReference.
  kOftenHeldByVm,
};

/// Strings and classes may come in any order, and a later record of an id replaces an earlier one.
class Names {
 public:
  void add_string(Id string, std::string_view text);
  void add_class(Id id, Id string) { classes_[id] = string; }

  Name of_string(Id string) const;
  Name of_class(Id id) const;

 private:
  std::unordered_map<Id, Name, SeededHash> strings_;
  std::unordered_map<Id, Id, SeededHash> classes_;
};

}  // namespace gclab::bench::hprof
