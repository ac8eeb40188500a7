// One pass over an HPROF file: the names, roots, classes and objects of one of its dumps, in file order.
//
// Invariant: the parser keeps nothing but the class or name at hand, and no length sizes a large allocation.
// What it hands over lies within its record, though the file may yet turn out to end before that does.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <gclab/bench/hprof/byte_input.hpp>

namespace gclab::bench::hprof {

/// An object's address in the dumped process. 0 is null.
using Id = std::uint64_t;

/// The bytes of a primitive field, or kReferenceField.
using FieldWidth = std::uint8_t;
inline constexpr FieldWidth kReferenceField = 0;

enum class ObjectKind : std::uint8_t { kClass, kInstance, kObjectArray, kPrimitiveArray };

enum class BasicType : std::uint8_t { kNone = 0, kReference = 2, kBoolean = 4, kInt = 10, kLong = 11 };

/// All that an object's own record says about its size.
struct Form {
  ObjectKind kind;
  BasicType element_type = BasicType::kNone;  ///< Primitive arrays only.
  Id class_id = 0;                            ///< Instances only.
  std::uint64_t references = 0;
  Bytes data;  ///< For an instance, all its values as written: only its class tells them apart.

  friend bool operator==(const Form&, const Form&) = default;
};

struct ObjectRecord {
  Id id;
  std::uint64_t offset;
  Form form;
  std::uint32_t length = 0;  ///< Arrays only.
  bool has_values = true;    ///< Android may leave out those of a primitive array.
};

struct ClassContents {
  Id superclass = 0;
  /// The superclass, loader, signers and protection domain, then those of the constant pool and statics.
  std::vector<Id> references;
  std::vector<std::byte> data;     ///< The other constants and statics.
  std::vector<FieldWidth> fields;  ///< What the class adds to an instance.
  std::vector<Id> field_names;
};

class DumpVisitor {
 public:
  virtual ~DumpVisitor() = default;

  virtual void on_string(Id /*id*/, std::string_view /*text*/) {}
  virtual void on_class_name(Id /*id*/, Id /*string*/) {}
  /// Roots repeat, and may name no object.
  virtual void on_root(Id /*id*/, bool /*is_thread*/) {}
  /// Between two segments. The format says to skip it, but it may be a segment whose tag is damaged.
  virtual void on_unknown_record(std::uint64_t /*offset*/) {}
  virtual void on_class(const ObjectRecord& record, const ClassContents& contents) = 0;
  /// An instance or an array. The input stands at its values; the parser skips those that are left unread.
  virtual void on_object(const ObjectRecord& record) = 0;
};

struct FileFacts {
  unsigned id_size = 0;  ///< In the dump that was read: 4 or 8 bytes.
  std::uint64_t dumps = 0;
};

/// Starts from the top of the file. `dump` counts from 1. Throws DumpError.
FileFacts parse_dump(ByteInput& input, std::uint64_t dump, DumpVisitor& visitor);

}  // namespace gclab::bench::hprof
