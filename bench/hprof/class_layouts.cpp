#include <algorithm>

#include <fmt/format.h>

#include <gclab/bench/hprof/class_layouts.hpp>

namespace gclab::bench::hprof {

void Layout::inherit(const Layout* superclass) {
  if (superclass != nullptr) {
    inherited_ = superclass->own_fields_.empty() ? superclass->inherited_ : superclass;
    references_ = superclass->references_;
    data_ = superclass->data_;
    strength_ = superclass->strength_;
    referent_ = superclass->referent_;
    next_ = superclass->next_;
    discovered_ = superclass->discovered_;
  }
  for (const FieldWidth width : own_fields_) {
    if (width == kReferenceField) {
      ++references_;
    } else {
      data_ += Bytes{width};
    }
  }
  resolved_ = true;
}

void Layout::find_fields_of_reference(const Names& names) {
  if (name_ == Name::kSoftReference) strength_ = Strength::kSoft;
  if (name_ == Name::kWeakReference) strength_ = Strength::kWeak;
  if (name_ == Name::kFinalReference) strength_ = Strength::kFinal;
  if (name_ == Name::kPhantomReference) strength_ = Strength::kPhantom;
  if (name_ != Name::kReference) return;

  std::uint64_t from_last = references_;
  for (std::size_t field = 0; field < own_fields_.size(); ++field) {
    if (own_fields_[field] != kReferenceField) continue;
    const Name name = names.of_string(own_field_names_[field]);
    if (name == Name::kReferent) referent_ = from_last;
    if (name == Name::kNext) next_ = from_last;
    if (name == Name::kDiscovered) discovered_ = from_last;
    --from_last;
  }
}

void ClassLayouts::add(Id id, const ClassContents& contents) {
  const auto [entry, is_new] = layouts_.try_emplace(id);
  if (!is_new) return;
  entry->second.superclass_ = contents.superclass;
  entry->second.own_fields_ = contents.fields;
  entry->second.own_field_names_ = contents.field_names;
}

const Layout& ClassLayouts::resolve(Id id, const ByteInput& input, std::uint64_t offset) {
  const auto refuse = [&](Id culprit, std::string_view fault) {
    input.refuse(fmt::format("an instance needs class {:#x}, which {}; {}", culprit, fault, kDamaged),
                 offset);
  };

  std::vector<Layout*> unresolved;
  const Layout* above = nullptr;
  Id next = id;
  do {
    const auto found = layouts_.find(next);
    if (found == layouts_.end()) refuse(next, "is not in the dump");
    Layout& layout = found->second;
    if (layout.resolved_) {
      above = &layout;
      break;
    }
    if (unresolved.size() == layouts_.size()) refuse(next, "is part of a superclass cycle");
    layout.name_ = names_.of_class(next);
    unresolved.push_back(&layout);
    next = layout.superclass_;
  } while (next != 0);

  for (; !unresolved.empty(); unresolved.pop_back()) {
    unresolved.back()->inherit(above);
    unresolved.back()->find_fields_of_reference(names_);
    above = unresolved.back();
  }
  return layouts_.at(id);
}

VmTraits ClassLayouts::vm_traits() const {
  VmTraits vm{.classes = layouts_.size()};
  for (const auto& [id, layout] : layouts_) {
    const Name name = names_.of_class(id);
    if (name == Name::kHiddenClass) ++vm.hidden_classes;
    if (name != Name::kClass) continue;
    vm.omits_class_fields = true;
    vm.has_metadata_arrays |= std::ranges::any_of(layout.own_field_names_, [&](Id field) {
      return names_.of_string(field) == Name::kDeclaredAnnotations;
    });
  }
  return vm;
}

}  // namespace gclab::bench::hprof
