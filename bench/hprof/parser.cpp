#include <optional>

#include <fmt/format.h>

#include <gclab/bench/hprof/parser.hpp>

namespace gclab::bench::hprof {
namespace {

enum class RecordTag : std::uint8_t {
  kNone = 0,
  kString = 0x01,
  kLoadClass = 0x02,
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

constexpr std::string_view kMagic = "JAVA PROFILE 1.0.";
/// Its first bytes, when they are read as a record's tag, time and length.
constexpr std::uint64_t kMagicAsTagAndTime = 0x4a'4156'4120;
constexpr std::uint64_t kMagicAsLength = 0x5052'4f46;
constexpr std::size_t kRecordHeaderSize = 9;

constexpr std::uint64_t kLongestName = 0xffff;
/// A JVM loads more before its program starts, and names them ahead of its heap.
constexpr std::uint64_t kFewestClassesOfJvm = 200;
/// In objects, for ByteInput::admit_objects().
constexpr std::uint64_t kCostOfName = 2;
constexpr std::uint64_t kCostOfClass = 8;

class Parser {
 public:
  Parser(ByteInput& input, std::uint64_t chosen, DumpVisitor& visitor)
      : input_{input}, chosen_{chosen}, visitor_{visitor} {}

  FileFacts parse() {
    input_.rewind();
    if (input_.at_end()) input_.refuse("the file is empty; copy it or dump the heap again", 0);
    header(kMagic);
    try {
      while (!input_.at_end()) record();
      check_ending();
    } catch (const DumpError&) {
      if (facts_.dumps > chosen_) {  // Damage to a later dump spoils no earlier one.
        input_.check_rest_of_gzip();
        return facts_;
      }
      // A VM that dies while dumping never fills in the length, so the sub-records pass for records.
      if (!empty_record_) throw;
      input_.refuse("a heap dump segment has length zero, so its writer did not finish; dump the heap again",
                    *empty_record_);
    }
    if (facts_.dumps < chosen_) {
      input_.refuse(fmt::format("there is no dump {}: the file ends after dump {}", chosen_, facts_.dumps),
                    input_.offset());
    }
    return facts_;
  }

 private:
  void header(std::string_view rest_of_magic) {
    const auto expect_one_of = [&](std::string_view characters) {
      if (characters.find(static_cast<char>(input_.number(1))) != std::string_view::npos) return;
      input_.refuse(
          "not an HPROF heap dump, which starts with \"JAVA PROFILE 1.0.1\", 1.0.2 or 1.0.3; "
          "\"jcmd PID GC.heap_dump FILE\" writes one, and the name of a recording must end in .gcr",
          input_.offset() - 1);
    };
    for (const char& letter : rest_of_magic) expect_one_of({&letter, 1});
    expect_one_of("123");
    expect_one_of({"\0", 1});
    const std::uint64_t id_size = input_.number(4);
    if (id_size != 4 && id_size != 8)
      input_.refuse(fmt::format("the id size is {}, not 4 or 8; {}", id_size, kDamaged), input_.offset() - 4);
    id_size_ = static_cast<unsigned>(id_size);
    input_.skip(8);  // Time.
  }

  void record() {
    const std::uint64_t start = input_.offset();
    const std::uint64_t tag_and_time = input_.number(5);
    const std::uint64_t length = input_.number(4);
    input_.admit_objects(1, start);
    if (!amid_segments_ && tag_and_time == kMagicAsTagAndTime && length == kMagicAsLength) {
      input_.admit_objects(kCostOfName, start);
      names_apply_ = facts_.dumps < chosen_;
      return header(kMagic.substr(kRecordHeaderSize));  // Another file was appended.
    }

    const auto tag = static_cast<RecordTag>(tag_and_time >> 32);
    if (tag == RecordTag::kNone)
      input_.refuse(fmt::format("zeros stand where a record should start; {}", kDamaged), start);
    const bool is_heap = tag == RecordTag::kWholeDump || tag == RecordTag::kSegment;
    if (is_heap && !amid_segments_) ++facts_.dumps;  // First, since a bad length is this dump's damage.
    input_.admit_bytes(length, is_heap && named_classes_ >= kFewestClassesOfJvm, start);
    record_end_ = input_.offset() + length;
    if (is_heap) {
      heap_record(tag, start);
    } else if (tag == RecordTag::kEndOfDump) {
      amid_segments_ = false;
    } else if (tag == RecordTag::kString || tag == RecordTag::kLoadClass) {
      name_record(tag, length, start);
    } else if (tag > RecordTag::kLastOfProfile && amid_segments_ && facts_.dumps == chosen_) {
      visitor_.on_unknown_record(start);
    }
    input_.skip(record_end_ - input_.offset());
  }

  void heap_record(RecordTag tag, std::uint64_t start) {
    amid_segments_ = tag == RecordTag::kSegment;
    if (facts_.dumps > chosen_) {
      names_apply_ = false;
      return;
    }
    empty_record_ = input_.offset() == record_end_ ? std::optional{start} : std::nullopt;
    if (facts_.dumps < chosen_) return;
    facts_.id_size = id_size_;
    while (input_.offset() < record_end_) sub_record();
  }

  void name_record(RecordTag tag, std::uint64_t length, std::uint64_t start) {
    input_.admit_objects(kCostOfName, start);
    if (tag == RecordTag::kLoadClass) ++named_classes_;
    if (!names_apply_) return;
    if (tag == RecordTag::kLoadClass && length >= 2 * (4 + std::uint64_t{id_size_})) {
      input_.skip(4);  // Its serial number.
      const Id loaded = id();
      input_.skip(4);  // Its stack trace.
      visitor_.on_class_name(loaded, id());
    } else if (tag == RecordTag::kString && length >= id_size_ && length <= id_size_ + kLongestName) {
      const Id string = id();
      text_.resize(length - id_size_);
      input_.read(std::as_writable_bytes(std::span{text_}));
      visitor_.on_string(string, text_);
    }
  }

  void check_ending() const {
    if (facts_.dumps == 0) {
      input_.refuse("the file ends with no heap dump in it: it is truncated, or holds only a profile",
                    input_.offset());
    }
    if (amid_segments_ && facts_.dumps == chosen_) {
      input_.refuse("the file is truncated: HEAP DUMP END is missing; copy it or dump the heap again",
                    input_.offset());
    }
  }

  void sub_record() {
    start_ = input_.offset();
    input_.admit_objects(1, start_);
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
      case SubTag::kJniMonitor:
        return root(8);
      case SubTag::kThread:
        return root(8, /*is_thread=*/true);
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

  void root(unsigned trailing_bytes, bool is_thread = false) {
    const Id object = id();
    ignore(trailing_bytes);
    visitor_.on_root(object, is_thread);
  }

  void class_dump() {
    ObjectRecord record = begin_object(ObjectKind::kClass);
    class_.superclass = id();
    class_.references = {class_.superclass, id(), id(), id()};
    class_.data.clear();
    class_.fields.clear();
    class_.field_names.clear();
    input_.admit_objects(kCostOfClass, start_);
    input_.skip(2 * id_size_ + 4);  // Two reserved ids, and an instance size that cannot be trusted.
    class_values(2);                // The constant pool, by index.
    class_values(id_size_);         // The statics, by name.
    for (std::uint64_t left = table_size(); left > 0; --left) {
      end_of_next(id_size_);
      class_.field_names.push_back(id());
      class_.fields.push_back(width_of(basic_type()));
    }
    end_of_next(0);
    record.form.references = class_.references.size();
    record.form.data = {class_.data.size()};
    visitor_.on_class(record, class_);
  }

  std::uint64_t table_size() {
    const std::uint64_t entries = input_.number(2);
    input_.admit_objects(entries, start_);
    return entries;
  }

  void class_values(unsigned key_bytes) {
    for (std::uint64_t left = table_size(); left > 0; --left) {
      ignore(key_bytes);
      const FieldWidth width = width_of(basic_type());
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
    record.form.element_type = basic_type();
    const FieldWidth width = width_of(record.form.element_type);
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

  BasicType basic_type() {
    end_of_next(1);
    const std::uint64_t code = input_.number(1);
    const auto type = static_cast<BasicType>(code);
    if (type == BasicType::kReference || (type >= BasicType::kBoolean && type <= BasicType::kLong))
      return type;
    input_.refuse(fmt::format("unknown basic type {}; {}", code, kDamaged), input_.offset() - 1);
  }

  /// From kBoolean on: boolean, char, float, double, byte, short, int, long.
  static FieldWidth width_of(BasicType type) {
    if (type == BasicType::kReference) return kReferenceField;
    return static_cast<FieldWidth>(1 << static_cast<unsigned>(type) % 4);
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
  std::uint64_t chosen_;
  DumpVisitor& visitor_;
  FileFacts facts_;  ///< Its dumps are those that have begun.
  unsigned id_size_ = 0;
  bool amid_segments_ = false;
  bool names_apply_ = true;  ///< To the chosen dump. Those that follow it may use an id anew.
  std::uint64_t named_classes_ = 0;
  std::uint64_t start_ = 0;  ///< Of the sub-record at hand.
  std::uint64_t record_end_ = 0;
  std::optional<std::uint64_t> empty_record_;  ///< Where the latest heap record starts, if it is empty.
  ClassContents class_;
  std::string text_;
};

}  // namespace

FileFacts parse_dump(ByteInput& input, std::uint64_t dump, DumpVisitor& visitor) {
  return Parser{input, dump, visitor}.parse();
}

}  // namespace gclab::bench::hprof
