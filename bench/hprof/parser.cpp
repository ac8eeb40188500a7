#include <optional>

#include <fmt/format.h>

#include <gclab/bench/hprof/parser.hpp>

namespace gclab::bench::hprof {
namespace {

enum class RecordTag : std::uint8_t {
  kNone = 0,
  kWholeDump = 0x0c,
  kLastOfProfile = 0x0e,
  kSegment = 0x1c,
  kEndOfDump = 0x2c
};

enum class SubTag : std::uint8_t {
  kJniGlobal = 0x01,
  kJniLocal = 0x02,
  kJavaFrame = 0x03,
  kNativeStack = 0x04,
  kStickyClass = 0x05,
  kThreadBlock = 0x06,
  kMonitor = 0x07,
  kThread = 0x08,
  kClass = 0x20,
  kInstance = 0x21,
  kObjectArray = 0x22,
  kPrimitiveArray = 0x23,
  kUnknownRoot = 0xff,
  // Android's.
  kInternedString = 0x89,
  kFinalizing = 0x8a,
  kDebugger = 0x8b,
  kReferenceCleanup = 0x8c,
  kVmInternal = 0x8d,
  kJniMonitor = 0x8e,
  kUnreachable = 0x90,
  kArrayWithoutValues = 0xc3,
  kHeapInfo = 0xfe,
};

class Parser {
 public:
  Parser(ByteInput& input, DumpVisitor& visitor)
      : input_{input}, visitor_{visitor}, id_size_{read_id_size(input)} {}

  void parse() {
    try {
      records();
    } catch (const DumpError&) {
      // A VM that dies while dumping never fills in the length, so the sub-records pass for records.
      if (!empty_record_) throw;
      input_.refuse("a heap dump segment has length zero, so its writer did not finish; dump the heap again",
                    *empty_record_);
    }
  }

 private:
  void records() {
    bool begun = false;
    bool complete = false;
    while (!input_.at_end()) {
      const std::uint64_t start = input_.offset();
      const auto tag = static_cast<RecordTag>(input_.number(1));
      input_.skip(4);  // Time.
      const std::uint64_t length = input_.number(4);
      if (tag != RecordTag::kWholeDump && tag != RecordTag::kSegment) {
        if (begun && !complete) check_amid_segments(tag, start);
        input_.skip(length);
        complete |= begun && tag == RecordTag::kEndOfDump;
        continue;
      }
      if (complete) return input_.check_rest_of_gzip();

      empty_record_ = length == 0 ? std::optional{start} : std::nullopt;
      record_end_ = input_.offset() + length;
      while (input_.offset() < record_end_) sub_record();
      begun = true;
      complete = tag == RecordTag::kWholeDump;
    }
    if (!begun) {
      input_.refuse("the file ends with no heap dump in it: it is truncated, or holds only a profile",
                    input_.offset());
    }
    if (!complete) {
      input_.refuse("the file is truncated: HEAP DUMP END is missing; copy it or dump the heap again",
                    input_.offset());
    }
  }

  void check_amid_segments(RecordTag tag, std::uint64_t start) {
    if (tag == RecordTag::kNone)
      input_.refuse(fmt::format("zeros stand where a record should start; {}", kDamaged), start);
    if (tag > RecordTag::kLastOfProfile && tag != RecordTag::kEndOfDump) visitor_.on_unknown_record(start);
  }

  void sub_record() {
    start_ = input_.offset();
    const std::uint64_t tag = input_.number(1);
    switch (static_cast<SubTag>(tag)) {
      case SubTag::kUnknownRoot:
      case SubTag::kStickyClass:
      case SubTag::kMonitor:
      case SubTag::kInternedString:
      case SubTag::kFinalizing:
      case SubTag::kDebugger:
      case SubTag::kReferenceCleanup:
      case SubTag::kVmInternal:
        return root(0);
      case SubTag::kJniGlobal:
        return root(id_size_);
      case SubTag::kNativeStack:
      case SubTag::kThreadBlock:
        return root(4);
      case SubTag::kJniLocal:
      case SubTag::kJavaFrame:
      case SubTag::kThread:
      case SubTag::kJniMonitor:
        return root(8);
      case SubTag::kUnreachable:
        return ignore(id_size_);
      case SubTag::kHeapInfo:
        return ignore(4 + id_size_);
      case SubTag::kClass:
        return class_dump();
      case SubTag::kInstance:
        return instance();
      case SubTag::kObjectArray:
        return object_array();
      case SubTag::kPrimitiveArray:
        return primitive_array(true);
      case SubTag::kArrayWithoutValues:
        return primitive_array(false);
    }
    input_.refuse(fmt::format("unknown sub-record {:#04x}; {}", tag, kDamaged), start_);
  }

  void root(unsigned trailing_bytes) {
    const Id object = id();
    ignore(trailing_bytes);
    visitor_.on_root(object);
  }

  void class_dump() {
    ObjectRecord record = begin_object(ObjectKind::kClass);
    class_.superclass = id();
    class_.references = {class_.superclass, id(), id(), id()};
    class_.data.clear();
    class_.fields.clear();
    input_.skip(2 * id_size_ + 4);  // Two reserved ids, and an instance size that cannot be trusted.
    class_values(2);                // The constant pool, by index.
    class_values(id_size_);         // The statics, by name.
    for (std::uint64_t left = input_.number(2); left > 0; --left) {
      ignore(id_size_);
      class_.fields.push_back(field_width());
    }
    end_of_next(0);
    record.form.references = class_.references.size();
    record.form.data = {class_.data.size()};
    visitor_.on_class(record, class_);
  }

  void class_values(unsigned key_bytes) {
    for (std::uint64_t left = input_.number(2); left > 0; --left) {
      ignore(key_bytes);
      const FieldWidth width = field_width();
      if (width == kReferenceField) {
        class_.references.push_back(id());
      } else {
        class_.data.resize(class_.data.size() + width);
        input_.read(std::span{class_.data}.last(width));
      }
    }
  }

  void instance() {
    ObjectRecord record = begin_object(ObjectKind::kInstance);
    record.form.class_id = id();
    record.form.data = {input_.number(4)};
    hand_over(record, record.form.data.count);
  }

  void object_array() {
    ObjectRecord record = begin_object(ObjectKind::kObjectArray);
    record.form.references = record.length = static_cast<std::uint32_t>(input_.number(4));
    input_.skip(id_size_);  // Its class.
    hand_over(record, record.form.references * id_size_);
  }

  void primitive_array(bool has_values) {
    ObjectRecord record = begin_object(ObjectKind::kPrimitiveArray);
    record.has_values = has_values;
    record.length = static_cast<std::uint32_t>(input_.number(4));
    const FieldWidth width = field_width();
    if (width == kReferenceField)
      input_.refuse(fmt::format("a primitive array of references; {}", kDamaged), start_);
    record.form.data = Bytes{width} * record.length;
    hand_over(record, has_values ? record.form.data.count : 0);
  }

  ObjectRecord begin_object(ObjectKind kind) {
    const Id object = id();
    if (object == 0) input_.refuse(fmt::format("an object has the id 0; {}", kDamaged), start_);
    input_.number(4);  // Its stack trace.
    return {.id = object, .offset = start_, .form = {.kind = kind}};
  }

  void hand_over(const ObjectRecord& record, std::uint64_t value_bytes) {
    const std::uint64_t end = end_of_next(value_bytes);
    visitor_.on_object(record);
    input_.skip(end - input_.offset());
  }

  FieldWidth field_width() {
    end_of_next(1);
    // From type 4 on: boolean, char, float, double, byte, short, int, long.
    const std::uint64_t type = input_.number(1);
    if (type == 2) return kReferenceField;
    if (type >= 4 && type <= 11) return static_cast<FieldWidth>(1 << type % 4);
    input_.refuse(fmt::format("unknown basic type {}; {}", type, kDamaged), input_.offset() - 1);
  }

  Id id() { return input_.number(id_size_); }

  void ignore(std::uint64_t bytes) { input_.skip(end_of_next(bytes) - input_.offset()); }

  /// Where the next `bytes` end, which must be within the record.
  std::uint64_t end_of_next(std::uint64_t bytes) const {
    const std::uint64_t end = input_.offset() + bytes;
    if (end > record_end_) {
      input_.refuse(
          fmt::format("a sub-record runs past the end of its record, at {}; the file is damaged, or "
                      "its writer splits objects or overflows lengths, so dump with JDK 8 or later",
                      record_end_),
          start_);
    }
    return end;
  }

  ByteInput& input_;
  DumpVisitor& visitor_;
  unsigned id_size_;
  std::uint64_t start_ = 0;  ///< Of the sub-record at hand.
  std::uint64_t record_end_ = 0;
  std::optional<std::uint64_t> empty_record_;  ///< Where the latest heap record starts, if it is empty.
  ClassContents class_;
};

}  // namespace

unsigned read_id_size(ByteInput& input) {
  const auto expect_one_of = [&](std::string_view characters) {
    if (characters.find(static_cast<char>(input.number(1))) != std::string_view::npos) return;
    input.refuse(
        "not an HPROF heap dump, which starts with \"JAVA PROFILE 1.0.1\", 1.0.2 or 1.0.3; "
        "\"jcmd PID GC.heap_dump FILE\" writes one",
        input.offset() - 1);
  };

  input.rewind();
  if (input.at_end()) input.refuse("the file is empty; copy it or dump the heap again", 0);
  for (const char& letter : std::string_view{"JAVA PROFILE 1.0."}) expect_one_of({&letter, 1});
  expect_one_of("123");
  expect_one_of({"\0", 1});
  const std::uint64_t id_size = input.number(4);
  if (id_size != 4 && id_size != 8)
    input.refuse(fmt::format("the id size is {}, not 4 or 8; {}", id_size, kDamaged), input.offset() - 4);
  input.skip(8);  // Time.
  return static_cast<unsigned>(id_size);
}

void parse_dump(ByteInput& input, DumpVisitor& visitor) { Parser{input, visitor}.parse(); }

}  // namespace gclab::bench::hprof
