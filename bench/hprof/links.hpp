// The second pass over a dump: what each object refers to and holds, and which objects are roots, all by
// object number. It knows no heap.
//
// Invariant: each indexed object is handed over once, and nothing handed over lies outside its Shape.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gclab/bench/hprof/object_index.hpp>

namespace gclab::bench::hprof {

class LinkSink {
 public:
  virtual ~LinkSink() = default;

  /// Starts an object, and returns where its primitive values go: at least Shape::data() bytes, or none.
  virtual std::span<std::byte> begin_object(ObjectNumber object, const ObjectRecord& record) = 0;
  /// A slot that keeps its target alive, of an object that was begun. Several threads call it at once.
  virtual void link(ObjectNumber object, std::size_t slot, ObjectNumber target) = 0;
};

/// An instance of Reference whose referent a collection may yet find dead. The sink hears of a soft or a
/// final one's referent, which outlives a collection, but not of a weak or phantom one's.
struct ActiveReference {
  ObjectNumber holder;
  ObjectNumber referent;
};

constexpr bool outlives_collection(Strength strength) {
  return strength != Strength::kWeak && strength != Strength::kPhantom;
}

struct Links {
  std::vector<bool> is_root;  ///< By object number. Every class is one, as with class unloading off.
  std::vector<ActiveReference> references;  ///< By holder.
  std::uint64_t dangling_references = 0;
  bool has_virtual_thread_roots = false;  ///< Then their frames are roots too.
};

/// Throws DumpError.
Links read_links(ByteInput& input, const ObjectIndex& index, LinkSink& sink);

}  // namespace gclab::bench::hprof
