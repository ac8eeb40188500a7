#include <algorithm>

#include <gclab/bench/hprof/links.hpp>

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
        links_{.is_root = seen_} {}

  Links read() && {
    parse_dump(input_, *this);
    if (seen_count_ != index_.size()) refuse_changed_file();
    return std::move(links_);
  }

  void on_root(Id id) override {
    if (const std::optional<ObjectNumber> object = index_.find(id)) links_.is_root[*object] = true;
  }

  void on_class(const ObjectRecord& record, const ClassContents& contents) override {
    on_root(record.id);
    if (begin(record) == nullptr) return;
    for (const Id target : contents.references) next_reference(target);
    std::copy_n(contents.data.begin(), data_.size(), data_.begin());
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
  /// Null for all but the first record of an id.
  const Shape* begin(const ObjectRecord& record) {
    const std::optional<ObjectNumber> object = index_.find(record.id);
    if (!object) refuse_changed_file();
    if (seen_[*object]) return nullptr;
    const Shape& shape = index_.shape(*object);
    if (shape.form != record.form) refuse_changed_file();

    seen_[*object] = true;
    ++seen_count_;
    slot_ = 0;
    data_ = sink_.begin_object(*object, record);
    return &shape;
  }

  void next_reference(Id id) {
    const std::size_t slot = slot_++;
    if (id == 0) return;
    if (const std::optional<ObjectNumber> target = index_.find(id)) {
      sink_.link(slot, *target);
    } else {
      ++links_.dangling_references;
    }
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
  // What is left of the object at hand.
  std::size_t slot_ = 0;
  std::span<std::byte> data_;
};

}  // namespace

Links read_links(ByteInput& input, const ObjectIndex& index, LinkSink& sink) {
  return LinkReader{input, index, sink}.read();
}

}  // namespace gclab::bench::hprof
