#include <cstring>
#include <set>
#include <unordered_map>

#include <fmt/format.h>

#include <gclab/core/archive/archive_writer.hpp>
#include <gclab/core/memory/reservation.hpp>

namespace gclab::detail {
namespace {

template <class Plain>
std::string_view bytes_of(const Plain& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

void check_room(const ArchivePreamble::Space& space, std::string_view name, const Flag<Bytes>& flag) {
  if (space.used <= space.capacity) return;
  throw ConfigError{fmt::format("The shared {} space is not large enough\nIt needs -XX:{}={}k or more.", name,
                                flag.name(), align_up(space.used, kArchiveGrain) / 1_KiB)};
}

class Composer {
 public:
  explicit Composer(const ArchiveRequest& request) : request_{request} {
    const SharingFlags& flags = request.flags;
    const bool wide = request.format.mode() == ReferenceMode::kWide;
    preamble_ = {.slot_size = request.format.slot_size(),
                 .object_alignment = request.format.object_alignment(),
                 .origin = {align_down(wide ? *flags.base_address : Reservation::kLeastAlignment,
                                       Reservation::kLeastAlignment)
                                .count},
                 .read_only = {align_up(*flags.read_only_size, kArchiveGrain)},
                 .writable = {align_up(*flags.read_write_size, kArchiveGrain)},
                 .identity_size = {request.identity.size()}};
  }

  std::string compose() {
    place_all();
    const Bytes writable_objects =
        std::exchange(preamble_.writable.used, align_up(preamble_.writable.used, kCardSize));
    check_room(preamble_.read_only, "read only", request_.flags.read_only_size);
    check_room(preamble_.writable, "read write", request_.flags.read_write_size);
    const std::string roots = root_table();
    preamble_.roots_size = {roots.size()};

    std::string file{bytes_of(preamble_)};
    file.append(request_.identity).append(roots).resize(preamble_.file_size().count);
    const Address start = Address::of(file.data());
    for (const Ref object : order_) copy(object, start);
    const Address writable = start + preamble_.writable_start();
    fill({writable + writable_objects, writable + preamble_.writable.used});

    preamble_.checksum = checksum_of(file);
    return std::move(file.replace(0, sizeof preamble_, bytes_of(preamble_)));
  }

 private:
  struct Place {
    bool writable;
    Bytes offset;  ///< In its space.
  };

  std::size_t slots_in(Ref object) const { return header_of(object).references(preamble_.slot_size); }

  void place_all() {
    for (const SharedRoot& root : request_.roots) {
      if (request_.format.is_immediate(root.object))
        throw ConfigError{
            fmt::format(R"(the shared root "{}" is an immediate; put it in an object)", root.name)};
      place(root.object);
    }
    for (std::size_t next = 0; next < order_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
      for (std::size_t slot = 0; slot < slots_in(order_[next]); ++slot)
        place(request_.objects.load(order_[next], slot));
    }
  }

  void place(Ref object) {
    if (!request_.format.is_object(object) || places_.contains(object.address().bits)) return;
    if (header_of(object).is_reference_object())
      throw ConfigError{
          "a shared root reaches a soft, weak or phantom reference or an ephemeron, which cannot be "
          "archived"};
    const bool writable = !request_.is_immutable(object);
    Bytes& used = (writable ? preamble_.writable : preamble_.read_only).used;
    places_.emplace(object.address().bits,
                    Place{writable, std::exchange(used, used + header_of(object).size())});
    order_.push_back(object);
  }

  Bytes offset_of(Ref object) const {
    const auto [writable, offset] = places_.at(object.address().bits);
    return writable ? preamble_.read_only.capacity + offset : offset;
  }

  std::string root_table() const {
    std::string table;
    std::set<std::string_view> names;
    for (const auto& [name, object] : request_.roots) {
      if (!names.insert(name).second)
        throw ConfigError{fmt::format(R"(two shared roots are named "{}")", name)};
      if (object) table.append(bytes_of(ArchiveRoot{offset_of(object), {name.size()}})).append(name);
    }
    return table;
  }

  void copy(Ref object, Address file) const {
    const auto [writable, offset] = places_.at(object.address().bits);
    const Ref archived =
        Ref::at(file + (writable ? preamble_.writable_start() : preamble_.read_only_start()) + offset);
    const Header header = header_of(object);
    set_header(archived, header.without_hash().newborn().with_marked(false));
    std::memcpy(payload_of(archived).as<void>(), payload_of(object).as<void>(), header.payload().count);
    const ReferenceFormat format = preamble_.format();
    for (std::size_t slot = 0; slot < slots_in(object); ++slot) {
      if (const Ref target = request_.format.without_immediate(request_.objects.load(object, slot)))
        format.write(archived, slot, Ref::at(preamble_.origin + offset_of(target)));
    }
  }

  const ArchiveRequest& request_;
  ArchivePreamble preamble_;
  std::vector<Ref> order_;  ///< Breadth first.
  std::unordered_map<std::uintptr_t, Place> places_;
};

}  // namespace

std::string compose_archive(const ArchiveRequest& request) { return Composer{request}.compose(); }

}  // namespace gclab::detail
