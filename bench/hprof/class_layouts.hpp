// What the values of an instance mean: the fields of its class, then of the superclass, and so on.
//
// Invariant: no chain of superclasses is copied or resolved twice, and a walk passes over classes without
// fields. So time and memory stay linear however deep the hierarchy is.
#pragma once

#include <unordered_map>
#include <vector>

#include <gclab/bench/hprof/names.hpp>

namespace gclab::bench::hprof {

enum class Strength : std::uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };

/// What HotSpot's dump of the VM at hand leaves out, as far as its classes tell.
struct VmTraits {
  std::uint64_t classes = 0;
  std::uint64_t hidden_classes = 0;
  bool omits_class_fields = false;
  bool has_metadata_arrays = false;  ///< Up to JDK 7, the VM keeps a class's tables in Java arrays.
};

class Layout {
 public:
  /// Both count inherited fields.
  std::uint64_t references() const { return references_; }
  Bytes data() const { return data_; }

  /// Of the class itself.
  Name name() const { return name_; }
  /// Of an instance's referent. Strong if it has none.
  Strength strength() const { return referent_ != 0 ? strength_ : Strength::kStrong; }
  /// The slots of the fields that Reference declares. One that it lacks is references().
  std::uint64_t referent_slot() const { return references_ - referent_; }
  std::uint64_t next_slot() const { return references_ - next_; }
  std::uint64_t discovered_slot() const { return references_ - discovered_; }

  /// In the order of an instance's values.
  template <std::invocable<FieldWidth> Visit>
  void for_each_field(Visit visit) const {
    for (const Layout* layout = this; layout != nullptr; layout = layout->inherited_) {
      for (const FieldWidth width : layout->own_fields_) visit(width);
    }
  }

 private:
  friend class ClassLayouts;

  void inherit(const Layout* superclass);
  void find_fields_of_reference(const Names& names);

  Id superclass_ = 0;
  std::vector<FieldWidth> own_fields_;
  std::vector<Id> own_field_names_;
  Name name_ = Name::kOther;
  Strength strength_ = Strength::kStrong;
  bool resolved_ = false;
  const Layout* inherited_ = nullptr;  ///< The nearest superclass that has fields.
  std::uint64_t references_ = 0;
  Bytes data_;
  // Counted back from the last slot, which is 1, so that they hold for every subclass.
  std::uint64_t referent_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t discovered_ = 0;
};

class ClassLayouts {
 public:
  /// The first record of a class wins.
  void add(Id id, const ClassContents& contents);
  Names& names() { return names_; }

  /// Call it once every class is in, since they come in any order. Refuses a class that is absent or its
  /// own superclass, at the offset of the instance that needs it.
  const Layout& resolve(Id id, const ByteInput& input, std::uint64_t offset);
  VmTraits vm_traits() const;

 private:
  Names names_;
  std::unordered_map<Id, Layout, SeededHash> layouts_;
};

}  // namespace gclab::bench::hprof
