// What the values of an instance mean: the fields of its class, then of the superclass, and so on.
//
// Invariant: no chain of superclasses is copied or resolved twice, and a walk passes over classes without
// fields. So time and memory stay linear however deep the hierarchy is.
#pragma once

#include <unordered_map>
#include <vector>

#include <gclab/bench/hprof/parser.hpp>

namespace gclab::bench::hprof {

class Layout {
 public:
  /// Both count inherited fields.
  std::uint64_t references() const { return references_; }
  Bytes data() const { return data_; }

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

  Id superclass_ = 0;
  std::vector<FieldWidth> own_fields_;
  bool resolved_ = false;
  const Layout* inherited_ = nullptr;  ///< The nearest superclass that has fields.
  std::uint64_t references_ = 0;
  Bytes data_;
};

class ClassLayouts {
 public:
  /// The first record of a class wins.
  void add(Id id, const ClassContents& contents);

  /// Call it once every class is in, since they come in any order. Refuses a class that is absent or its
  /// own superclass, at the offset of the instance that needs it.
  const Layout& resolve(Id id, const ByteInput& input, std::uint64_t offset);

 private:
  std::unordered_map<Id, Layout> layouts_;
};

}  // namespace gclab::bench::hprof
