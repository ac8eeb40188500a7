#include <fmt/format.h>

#include <gclab/bench/hprof/class_layouts.hpp>

namespace gclab::bench::hprof {

void Layout::inherit(const Layout* superclass) {
  if (superclass != nullptr) {
    inherited_ = superclass->own_fields_.empty() ? superclass->inherited_ : superclass;
    references_ = superclass->references_;
    data_ = superclass->data_;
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

void ClassLayouts::add(Id id, const ClassContents& contents) {
  const auto [entry, is_new] = layouts_.try_emplace(id);
  if (!is_new) return;
  entry->second.superclass_ = contents.superclass;
  entry->second.own_fields_ = contents.fields;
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
    unresolved.push_back(&layout);
    next = layout.superclass_;
  } while (next != 0);

  for (; !unresolved.empty(); unresolved.pop_back()) {
    unresolved.back()->inherit(above);
    above = unresolved.back();
  }
  return layouts_.at(id);
}

}  // namespace gclab::bench::hprof
