// The tags of a dump's objects in a heap. A tag is a kind of object and no class, since a dump may have more
// classes than there are tags.
#pragma once

#include <gclab/bench/hprof/parser.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

constexpr Tag tag_of(ObjectKind kind) { return static_cast<Tag>(kind); }

/// An instance of a soft, weak or phantom Reference. While it is active, its referent's slot holds a *proxy*:
/// a reference object of gclab's with that strength, which has no room for the instance's other fields.
inline constexpr Tag kReferenceTag = tag_of(ObjectKind::kPrimitiveArray) + 1;
/// An instance of FinalReference. Its referent is registered for finalization, and its proxy is phantom.
inline constexpr Tag kFinalReferenceTag = kReferenceTag + 1;

inline bool is_class(Ref object) { return ObjectAccess::tag(object) == tag_of(ObjectKind::kClass); }

}  // namespace gclab::bench::hprof
