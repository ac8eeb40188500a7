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
        id_size_{read_id_size(input)},
        seen_(index.size()),
        links_{.is_root = std::vector<bool>(index.size())} {}

  Links read() && {
    parse_dump(input_, *this);
    if (seen_count_ != index_.size()) refuse_changed_file();
    resolve_pending();
    return std::move(links_);
  }

  void on_root(Id id) override {
    if (const std::optional<ObjectNumber> object = index_.find(id)) links_.is_root[*object] = true;
  }

  void on_class(const ObjectRecord& record, const ClassContents& contents) override {
    on_root(record.id);
    if (begin(record) == nullptr) return;
    for (const Id target : contents.references) next_reference(target);
    std::copy_n(contents.data.begin(), std::min(contents.data.size(), data_.size()), data_.begin());
  }

  void on_object(const ObjectRecord& record) override {
    const Shape* shape = begin(record);
    if (shape == nullptr || !record.has_values) return;
    if (shape->layout != nullptr) {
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
    const std::optional<ObjectNumber> object = index_.find(record.id);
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

  void next_reference(Id id) {
    const std::size_t slot = slot_++;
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
