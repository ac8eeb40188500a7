// How Lisp's values lie in the heap. The null Ref is the empty list, which is also the only false value. An
// integer lies in its slot, as an immediate, unless it needs all 64 bits.
//
// Invariant, here and in every other file: what must outlast an allocation, a poll or a wait is in a root.
// A function that allocates roots its own operands, and returns a Ref that its caller must root or store.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <gclab/gclab.hpp>

#include "error.hpp"

namespace lisp {

using gclab::BlockingRegion, gclab::Global, gclab::Heap, gclab::Local, gclab::Mutator, gclab::Operand;
using gclab::Record, gclab::RecordType, gclab::Ref, gclab::RootSource;

enum Type : gclab::Tag { kNil, kInteger, kPair, kSymbol, kClosure, kBuiltin, kThread };
enum PairSlot : std::size_t { kCar, kCdr };
enum SymbolSlot : std::size_t { kName, kDefinition };
enum ClosureSlot : std::size_t { kParameters, kBody, kScope };
enum ThreadSlot : std::size_t { kResult };

/// What a list does that starts with a given symbol. A new symbol is zeroed, and so is no keyword.
enum class Form : std::uint8_t { kCall, kQuote, kIf, kDefine, kSet, kLambda, kLet, kBegin };

struct Builtin;

/// The heap's GCImmediateBits. Above it is the number.
inline constexpr std::uintptr_t kIntegerBit = 1;

struct Layout {
  explicit Layout(const Heap& heap)
      : pair{heap.define_record<int>(kPair, /*references=*/2)},
        closure{heap.define_record(kClosure, /*references=*/3)},
        symbol{heap.define_record<Form>(kSymbol, /*references=*/2)},
        long_integer{heap.define_record<std::int64_t>(kInteger, /*references=*/0)},
        builtin{heap.define_record<const Builtin*>(kBuiltin, /*references=*/0)},
        thread{heap.define_record<std::uint64_t>(kThread, /*references=*/1)} {}

  Record<int> pair;  ///< In source code, the data is the line on which the car starts.
  RecordType closure;
  Record<Form> symbol;
  Record<std::int64_t> long_integer;
  Record<const Builtin*> builtin;
  Record<std::uint64_t> thread;  ///< The data is the thread's number.
};

inline Type type_of(Operand value) {
  if ((value.get().bits() & kIntegerBit) != 0) return kInteger;
  return value.get() ? static_cast<Type>(Mutator::tag(value)) : kNil;
}

inline std::string describe(Type type) {
  constexpr std::array kNames{"the empty list", "an integer", "a pair",  "a symbol",
                              "a closure",      "a built-in", "a thread"};
  return kNames[type];
}

/// One thread's way to make and read values. The readers trust their caller about types.
struct Values {
  Mutator& mutator;
  const Layout& layout;

  Ref integer(std::int64_t number) const {
    if (number << 1 >> 1 == number) return Ref::immediate(number << 1 | kIntegerBit);
    const Ref box = mutator.allocate(layout.long_integer);
    Mutator::data(box, layout.long_integer) = number;
    return box;
  }
  std::int64_t number(Ref integer) const {
    if (mutator.is_immediate(integer)) return static_cast<std::int64_t>(integer.bits()) >> 1;
    return Mutator::data(integer, layout.long_integer);
  }

  Ref cons(Operand first, Operand rest, int line = 0) const {
    const Local held_first{mutator, first};
    const Local held_rest{mutator, rest};
    const Ref pair = mutator.allocate(layout.pair);  // May move both, and then updates the Locals.
    mutator.store(pair, kCar, held_first);
    mutator.store(pair, kCdr, held_rest);
    Mutator::data(pair, layout.pair) = line;
    return pair;
  }

  Ref symbol(std::string_view name) const {
    const Local letters{mutator, mutator.allocate_array<char>(name.size())};
    std::ranges::copy(name, Mutator::elements<char>(letters).begin());
    const Ref fresh = mutator.allocate(layout.symbol);
    mutator.store(fresh, kName, letters);
    return fresh;
  }

  Ref car(Operand pair) const { return mutator.load(pair, kCar); }
  Ref cdr(Operand pair) const { return mutator.load(pair, kCdr); }
  int line(Operand pair) const { return Mutator::data(pair, layout.pair); }

  /// A copy, since a view of the letters would be stale after the next safepoint.
  std::string name(Operand of) const {
    const auto letters = Mutator::elements<char>(mutator.load(of, kName));
    return {letters.begin(), letters.end()};
  }

  Form form(Operand head) const {
    return type_of(head) == kSymbol ? Mutator::data(head, layout.symbol) : Form::kCall;
  }

  /// For source code, whose lists all end in the empty list.
  std::size_t length(Operand list) const {
    std::size_t count = 0;
    for (Ref cell = list.get(); cell; cell = cdr(cell)) ++count;
    return count;
  }
};

}  // namespace lisp
