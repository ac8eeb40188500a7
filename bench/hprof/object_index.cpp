#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <unordered_map>

#include <fmt/format.h>

#include <gclab/bench/hprof/object_index.hpp>
#include <gclab/bench/run/data_parallel.hpp>

namespace gclab::bench::hprof {
namespace {

constexpr std::size_t kMaxObjects = std::numeric_limits<ObjectNumber>::max();

/// Nothing in the file backs the lengths of arrays without values. No Android heap is this large.
constexpr Bytes kMaxOmittedValues = 1_GiB;

/// In objects, for ByteInput::admit_objects(). A real dump has few, since each needs a class or a new length.
constexpr std::uint64_t kCostOfShape = 16;

}  // namespace

struct FormHash {
  std::size_t operator()(const Form& form) const noexcept {
    return hash(hash(form.class_id) + (form.references << 32) + form.data.count);
  }

  SeededHash hash;
};

class ObjectIndex::Builder final : public DumpVisitor {
 public:
  Builder(ObjectIndex& index, ByteInput& input) : index_{index}, input_{input} {}

  void on_string(Id id, std::string_view text) override { index_.layouts_.names().add_string(id, text); }
  void on_class_name(Id id, Id string) override { index_.layouts_.names().add_class(id, string); }

  void on_unknown_record(std::uint64_t offset) override {
    index_.first_unknown_record_ = index_.first_unknown_record_.value_or(offset);
  }

  void on_class(const ObjectRecord& record, const ClassContents& contents) override {
    index_.layouts_.add(record.id, contents);
    on_object(record);
  }

  void on_object(const ObjectRecord& record) override {
    if (index_.entries_.size() == kMaxObjects)
      input_.refuse(fmt::format("the dump is past the limit of {} objects", kMaxObjects), record.offset);
    if (!record.has_values && (omitted_values_ += record.form.data) > kMaxOmittedValues) {
      input_.refuse(fmt::format("arrays without values are past the limit of {} GiB in all; dump the heap "
                                "with their values",
                                kMaxOmittedValues / 1_GiB),
                    record.offset);
    }
    index_.entries_.push_back({record.id, shape_number_of(record)});
  }

 private:
  std::uint32_t shape_number_of(const ObjectRecord& record) {
    std::vector<Shape>& shapes = index_.shapes_;
    std::uint32_t& recent = recent_shapes_[hash_(record.form) % recent_shapes_.size()];
    if (recent < shapes.size() && shapes[recent].form == record.form) return recent;
    const auto [known, is_new] = shape_numbers_.try_emplace(record.form, shapes.size());
    if (is_new) {
      input_.admit_objects(kCostOfShape, record.offset);
      shapes.push_back({record.form, record.offset});
    }
    return recent = known->second;
  }

  ObjectIndex& index_;
  ByteInput& input_;
  std::unordered_map<Form, std::uint32_t, FormHash> shape_numbers_;
  FormHash hash_;
  std::array<std::uint32_t, 1024> recent_shapes_{};  ///< Most objects are like a recent one.
  Bytes omitted_values_;
};

ObjectIndex::ObjectIndex(ByteInput& input, std::uint64_t dump) : dump_{dump} {
  Builder builder{*this, input};
  file_ = parse_dump(input, dump, builder);
  vm_ = layouts_.vm_traits();
  resolve_layouts(input);
  sort_entries();
  fill_buckets();
  for (const Entry& entry : entries_) ++shapes_[entry.shape].objects;
}

std::optional<ObjectNumber> ObjectIndex::find(Id id) const {
  const std::uint64_t bucket = bucket_of(id);
  if (id < lowest_id_ || bucket >= buckets_.size() - 1) return std::nullopt;
  ObjectNumber found = buckets_[bucket];
  ObjectNumber left = buckets_[bucket + 1] - found;
  if (left == 0) return std::nullopt;
  // A binary search with no branch to mispredict. Buckets are long where a heap has wide gaps.
  for (; left > 1; left -= left / 2) found += entries_[found + left / 2].id <= id ? left / 2 : 0;
  return entries_[found].id == id ? std::optional{found} : std::nullopt;
}

Bytes ObjectIndex::total_size(Bytes reference_size, Bytes alignment) const {
  Bytes total;
  for (const Shape& shape : shapes_) total += shape.size(reference_size, alignment) * shape.objects;
  return total;
}

void ObjectIndex::resolve_layouts(const ByteInput& input) {
  const Bytes id_size{file_.id_size};
  for (Shape& shape : shapes_) {
    if (shape.form.kind != ObjectKind::kInstance) continue;
    shape.layout = &layouts_.resolve(shape.form.class_id, input, shape.first_offset);
    const Bytes needed = id_size * shape.references() + shape.data();
    if (shape.form.data < needed) {
      input.refuse(fmt::format("an instance has {} bytes of values, but the fields of its class take {}; {}",
                               shape.form.data.count, needed.count, kDamaged),
                   shape.first_offset);
    }
  }
}

void ObjectIndex::sort_entries() {
  // Stable, so that the first record of an id is the one that stays.
  const auto by_id = [](Entry a, Entry b) { return a.id < b.id; };
  // A serial dump is in order but for its classes, which come first.
  const auto ordered = std::is_sorted_until(entries_.rbegin(), entries_.rend(), [&](Entry a, Entry b) {
                         return by_id(b, a);
                       }).base();
  stable_sort_in_parallel(std::span{entries_.begin(), ordered}, by_id);
  std::inplace_merge(entries_.begin(), ordered, entries_.end(), by_id);
  entries_.erase(std::unique(entries_.begin(), entries_.end(), [](Entry a, Entry b) { return a.id == b.id; }),
                 entries_.end());
}

void ObjectIndex::fill_buckets() {
  lowest_id_ = entries_.empty() ? 0 : entries_.front().id;
  const Id highest_id = entries_.empty() ? 0 : entries_.back().id;
  while (bucket_of(highest_id) > entries_.size() / 2) ++bucket_shift_;
  buckets_.resize(bucket_of(highest_id) + 2);
  for (const Entry& entry : entries_) ++buckets_[bucket_of(entry.id) + 1];
  std::partial_sum(buckets_.begin(), buckets_.end(), buckets_.begin());
}

}  // namespace gclab::bench::hprof
