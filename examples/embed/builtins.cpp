// The procedures that are written in C++. Each checks its arguments' types; the evaluator has counted them.
#include <iostream>

#include "interpreter.hpp"

namespace lisp {
namespace {

/// Where display gives up on a list that may be circular.
constexpr std::size_t kMaxPrinted = std::size_t{16} << 20;

Ref expect(Type type, Ref value) {
  if (type_of(value) != type) throw Error{"expected " + describe(type) + ", got " + describe(type_of(value))};
  return value;
}

std::int64_t number(const Interpreter& in, Ref value) { return in.values.number(expect(kInteger, value)); }
Ref boolean(const Interpreter& in, bool holds) { return holds ? in.runtime.truth.get() : Ref{}; }

template <char kOperator>
Ref arithmetic(Interpreter& in, Arguments arguments) {
  const std::int64_t left = number(in, arguments[0]);
  const std::int64_t right = number(in, arguments[1]);
  if ((kOperator == '/' || kOperator == '%') && right == 0) throw Error{"division by zero"};
  std::int64_t result = 0;
  bool overflow = false;
  if (kOperator == '+') overflow = __builtin_add_overflow(left, right, &result);
  if (kOperator == '-') overflow = __builtin_sub_overflow(left, right, &result);
  if (kOperator == '*') overflow = __builtin_mul_overflow(left, right, &result);
  if (kOperator == '/') overflow = left == INT64_MIN && right == -1;
  if (overflow) throw Error{"the result does not fit in 64 bits"};
  if (kOperator == '/') result = left / right;
  if (kOperator == '%') result = right == -1 ? 0 : left % right;
  return in.values.integer(result);
}

template <class Holds>
Ref compare(Interpreter& in, Arguments arguments) {
  const std::int64_t left = number(in, arguments[0]);
  return boolean(in, Holds{}(left, number(in, arguments[1])));
}

Ref is_same(Interpreter& in, Arguments arguments) {
  if (type_of(arguments[0]) == kInteger && type_of(arguments[1]) == kInteger)
    return compare<std::equal_to<>>(in, arguments);
  return boolean(in, arguments[0] == arguments[1]);
}

template <PairSlot kSlot>
Ref get(Interpreter& in, Arguments arguments) {
  return in.mutator.load(expect(kPair, arguments[0]), kSlot);
}

template <PairSlot kSlot>
Ref set(Interpreter& in, Arguments arguments) {
  in.mutator.store(expect(kPair, arguments[0]), kSlot, arguments[1]);
  return {};
}

void print(const Values& values, Ref value, std::string& text) {
  const Type type = type_of(value);
  if (type == kInteger) {
    text += std::to_string(values.number(value));
  } else if (type == kSymbol) {
    text += values.name(value);
  } else if (type != kPair) {
    text += type == kNil ? "()" : "<" + describe(type) + ">";
  } else {
    Local rest{values.mutator, value};
    for (char before = '('; type_of(rest) == kPair; before = ' ', rest.set(values.cdr(rest))) {
      if (stack_is_full()) throw Error{"the list is circular, or it or the recursion is too deep"};
      if (text.size() > kMaxPrinted) throw Error{"the list is circular or too long"};
      values.mutator.poll();  // This loop may be long, and it allocates nothing in the heap.
      print(values, values.car(rest), text += before);
    }
    if (rest) print(values, rest.get(), text += " . ");
    text += ')';
  }
}

Ref display(Interpreter& in, Arguments arguments) {
  std::string text;
  for (const Ref& argument : arguments) print(in.values, argument, text += text.empty() ? "" : " ");
  const BlockingRegion writing{in.mutator};  // A full pipe must not hold up the other threads' pauses.
  if (!(std::cout << text + '\n' << std::flush)) throw Error{"cannot write to standard output"};
  return {};
}

Ref intern(Interpreter& in, Arguments arguments) {
  const std::string prefix = in.values.name(expect(kSymbol, arguments[0]));
  return in.runtime.symbols.intern(in.values, prefix + std::to_string(number(in, arguments[1])));
}

Ref count_symbols(Interpreter& in, Arguments /*arguments*/) {
  return in.values.integer(static_cast<std::int64_t>(in.runtime.symbols.size(in.mutator)));
}

Ref collect(Interpreter& in, Arguments /*arguments*/) {
  in.mutator.collect();
  return {};
}

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"+", 2, arithmetic<'+'>},
    {"-", 2, arithmetic<'-'>},
    {"*", 2, arithmetic<'*'>},
    {"/", 2, arithmetic<'/'>},
    {"remainder", 2, arithmetic<'%'>},
    {"=", 2, compare<std::equal_to<>>},
    {"<", 2, compare<std::less<>>},
    {">", 2, compare<std::greater<>>},
    {"eq?", 2, is_same},
    {"null?", 1, [](Interpreter& in, Arguments all) { return boolean(in, !all[0]); }},
    {"pair?", 1, [](Interpreter& in, Arguments all) { return boolean(in, type_of(all[0]) == kPair); }},
    {"cons", 2, [](Interpreter& in, Arguments all) { return in.values.cons(all[0], all[1]); }},
    {"car", 1, get<kCar>},
    {"cdr", 1, get<kCdr>},
    {"set-car!", 2, set<kCar>},
    {"set-cdr!", 2, set<kCdr>},
    {"display", Builtin::kAnyCount, display},
    {"intern", 2, intern},
    {"symbol-count", 0, count_symbols},
    {"gc", 0, collect},
    {"spawn", 1, [](Interpreter& in, Arguments all) { return in.spawn(expect(kClosure, all[0])); }},
    {"join", 1, [](Interpreter& in, Arguments all) { return in.join(expect(kThread, all[0])); }},
});

}  // namespace

void Interpreter::define_builtins() {
  runtime.truth.set(reserve("t"));
  mutator.store(runtime.truth, kDefinition, values.cons(runtime.truth, Ref{}));
  for (const Builtin& builtin : kBuiltins) {
    const Local name{mutator, reserve(builtin.name)};
    const Ref procedure = mutator.allocate(values.layout.builtin);
    Mutator::data(procedure, values.layout.builtin) = &builtin;
    mutator.store(name, kDefinition, values.cons(procedure, Ref{}));
  }
}

/// Calls it with the top `count` values of the stack, and pops them.
Ref Interpreter::call_builtin(Ref procedure, std::size_t count) {
  const Builtin& builtin = *Mutator::data(procedure, values.layout.builtin);
  try {
    const Ref result = builtin.call(*this, Arguments{stack_}.last(count));
    stack_.resize(stack_.size() - count);
    return result;
  } catch (const Error& error) {
    throw Error{std::string{builtin.name} + ": " + error.what()};
  }
}

}  // namespace lisp
