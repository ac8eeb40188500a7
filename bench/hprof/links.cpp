#include <algorithm>
#include <atomic>

#include <gclab/bench/hprof/links.hpp>
#include <gclab/bench/run/data_parallel.hpp>

namespace gclab::bench::hprof {
namespace {

class LinkReader final : public DumpVisitor {
 public:
  LinkReader(ByteInput& input, const ObjectIndex& index, LinkSink& sink)
      : input_{input},
        index_{index},
        sink_{sink},
        id_size_{index.file().id_size},
        seen_(index.size()),
        links_{.is_root = std::vector<bool>(index.size())} {}

  Links read() && {
    parse_dump(input_, index_.dump(), *this);
    if (seen_count_ != index_.size()) refuse_changed_file();
    resolve_pending();
    std::ranges::sort(links_.references, {}, &ActiveReference::holder);
    return std::move(links_);
  }

  void on_root(Id id, bool is_thread) override {
    const std::optional<ObjectNumber> object = index_.find(id);
    if (!object) return;
    links_.is_root[*object] = true;
    links_.has_virtual_thread_roots |=
        is_thread && index_.shape(*object).class_name() == Name::kVirtualThread;
  }

  void on_class(const ObjectRecord& record, const ClassContents& contents) override {
    on_root(record.id, /*is_thread=*/false);
    if (begin(record) == nullptr) return;
    for (const Id target : contents.references) next_reference(target);
    std::copy_n(contents.data.begin(), std::min(contents.data.size(), data_.size()), data_.begin());
  }

  void on_object(const ObjectRecord& record) override {
    const Shape* shape = begin(record);
    if (shape == nullptr || !record.has_values) return;
    if (shape->strength() != Strength::kStrong) {
      read_reference_instance(*shape->layout);
    } else if (shape->layout != nullptr) {
      shape->layout->for_each_field([this](FieldWidth width) {
        width == kReferenceField ? next_reference(input_.number(id_size_)) : next_data(Bytes{width});
      });
    } else {
      while (slot_ < shape->references()) next_reference(input_.number(id_size_));
      next_data(shape->data());
    }
  }

 private:
  struct Reference {
    Id target;
    std::size_t slot;
    ObjectNumber object;
  };
  static constexpr std::size_t kBatch = 1 << 17;
  static constexpr std::size_t kGrain = 1 << 11;

  /// Null for all but the first record of an id.
  const Shape* begin(const ObjectRecord& record) {
    const bool in_order = object_ + 1 < index_.size() && index_.id(object_ + 1) == record.id;
    const std::optional<ObjectNumber> object = in_order ? object_ + 1 : index_.find(record.id);
    if (!object) refuse_changed_file();
    if (seen_[*object]) return nullptr;
    const Shape& shape = index_.shape(*object);
    if (shape.form != record.form) refuse_changed_file();

    seen_[*object] = true;
    ++seen_count_;
    object_ = *object;
    slot_ = 0;
    data_ = sink_.begin_object(*object, record);
    return &shape;
  }

  /// One that has been found dead has a `next`, or no referent. All its fields are strong, and `discovered`
  /// chains those that wait to be queued. Before that, `discovered` is a concurrent marker's own list.
  void read_reference_instance(const Layout& layout) {
    Id referent = 0;
    Id discovered = 0;
    bool has_next = false;
    layout.for_each_field([&](FieldWidth width) {
      if (width != kReferenceField) return next_data(Bytes{width});
      Id id = input_.number(id_size_);
      if (slot_ == layout.referent_slot()) std::swap(referent, id);
      if (slot_ == layout.discovered_slot()) std::swap(discovered, id);
      has_next |= slot_ == layout.next_slot() && id != 0;
      next_reference(id);
    });

    if (has_next || referent == 0) {
      link(layout.referent_slot(), referent);
      link(layout.discovered_slot(), discovered);
    } else if (const std::optional<ObjectNumber> target = index_.find(referent)) {
      links_.references.push_back({object_, *target});
      if (outlives_collection(layout.strength())) link(layout.referent_slot(), referent);
    } else {
      ++links_.dangling_references;
    }
  }

  void next_reference(Id id) { link(slot_++, id); }

  void link(std::size_t slot, Id id) {
    if (id == 0) return;
    pending_.push_back({id, slot, object_});
    if (pending_.size() == kBatch) resolve_pending();
  }

  /// Each look-up misses the cache, and none depends on another.
  void resolve_pending() {
    std::atomic<std::uint64_t> dangling{0};
    for_ranges(pending_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      for (const auto& [id, slot, object] : std::span{pending_}.subspan(begin, end - begin)) {
        if (const std::optional<ObjectNumber> target = index_.find(id)) {
          sink_.link(object, slot, *target);
        } else {
          ++dangling;
        }
      }
    });
    links_.dangling_references += dangling;
    pending_.clear();
  }

  void next_data(Bytes size) {
    if (data_.empty()) return input_.skip(size.count);
    input_.read(data_.first(size.count));
    data_ = data_.subspan(size.count);
  }

  [[noreturn]] void refuse_changed_file() const {
    input_.refuse("the file changed while it was being read; wait until it is complete", input_.offset());
  }

  ByteInput& input_;
  const ObjectIndex& index_;
  LinkSink& sink_;
  unsigned id_size_;
  std::vector<bool> seen_;
  ObjectNumber seen_count_ = 0;
  Links links_;
  std::vector<Reference> pending_;
  // What is left of the object at hand.
  ObjectNumber object_ = 0;
  std::size_t slot_ = 0;
  std::span<std::byte> data_;
};

}  // namespace

Links read_links(ByteInput& input, const ObjectIndex& index, LinkSink& sink) {
  return LinkReader{input, index, sink}.read();
}

}  // namespace gclab::bench::hprof
