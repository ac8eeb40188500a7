// Evaluates expressions. "Code" is a pair whose car is the expression, since the pair knows the line.
//
// A scope is a reference array: its parent, a list of names, and a value for each name. The top level is the
// null scope. Its values hang from their symbols, which the program's own code keeps alive.
#include "interpreter.hpp"

namespace lisp {
namespace {

enum ScopeSlot : std::size_t { kParent, kNames, kFirstValue };

struct Syntax {
  const char* keyword;
  std::size_t fewest;  ///< Operands.
  std::size_t most;
  const char* usage;
};

/// In the order of Form.
constexpr std::array<Syntax, 8> kSyntax{{
    {"", 0, SIZE_MAX, "(PROCEDURE ARGUMENT...)"},
    {"quote", 1, 1, "(quote DATUM)"},
    {"if", 2, 3, "(if TEST THEN [ELSE])"},
    {"define", 2, SIZE_MAX, "(define NAME VALUE) or (define (NAME PARAMETER...) BODY...)"},
    {"set!", 2, 2, "(set! NAME VALUE)"},
    {"lambda", 2, SIZE_MAX, "(lambda (PARAMETER...) BODY...)"},
    {"let", 2, SIZE_MAX, "(let ((NAME VALUE)...) BODY...)"},
    {"begin", 1, SIZE_MAX, "(begin BODY...)"},
}};

const Syntax& syntax_of(Form form) { return kSyntax[static_cast<std::size_t>(form)]; }

void require(bool well_formed, Form form) {
  if (!well_formed) throw Error{std::string{"bad syntax; write "} + syntax_of(form).usage};
}

void check_name(const Values& values, Ref name, Form form) {
  require(type_of(name) == kSymbol, form);
  if (values.form(name) != Form::kCall) throw Error{values.name(name) + " is a keyword, not a variable"};
}

/// `head` is the expression that gave the procedure.
void check_call(const Values& values, Ref head, Ref procedure, std::size_t count) {
  const auto name = [&] { return type_of(head) == kSymbol ? values.name(head) : "the operator"; };
  const Type type = type_of(procedure);
  if (type != kBuiltin && type != kClosure)
    throw Error{name() + " is " + describe(type) + ", not a procedure"};
  const std::size_t wanted = type == kBuiltin ? Mutator::data(procedure, values.layout.builtin)->count
                                              : values.length(values.mutator.load(procedure, kParameters));
  if (wanted != Builtin::kAnyCount && wanted != count) {
    throw Error{name() + " takes " + std::to_string(wanted) + (wanted == 1 ? " argument" : " arguments") +
                ", not " + std::to_string(count)};
  }
}

bool is_list(Ref value) { return !value || type_of(value) == kPair; }

/// The name in `x`, in a let's `(x 1)`, or in a definition's `(x parameter)`.
Ref name_in(const Values& values, Ref item) { return type_of(item) == kPair ? values.car(item) : item; }

/// Where a variable's value is. As stale as any Ref after a safepoint.
struct Place {
  Ref object;
  std::size_t slot = 0;
};

Place find_in_scope(const Values& values, Ref name, Ref scope) {
  Ref names = values.mutator.load(scope, kNames);
  for (std::size_t slot = kFirstValue; slot < values.mutator.reference_count(scope); ++slot) {
    if (name_in(values, values.car(names)) == name) return {scope, slot};
    names = values.cdr(names);
  }
  return {};
}

Place find(const Values& values, Ref name, Ref scope) {
  for (; scope; scope = values.mutator.load(scope, kParent)) {
    if (const Place place = find_in_scope(values, name, scope); place.object) return place;
  }
  // The value is in a pair of its own, so that null can mean "unbound" and not "the empty list".
  if (const Ref box = values.mutator.load(name, kDefinition)) return {box, kCar};
  throw Error{"unbound symbol " + values.name(name)};
}

Ref make_closure(const Values& values, Form form, Ref parameters, Ref body, Ref scope) {
  require(is_list(parameters), form);
  for (Ref cell = parameters; cell; cell = values.cdr(cell)) check_name(values, values.car(cell), form);

  Mutator& mutator = values.mutator;
  const Local held_parameters{mutator, parameters};
  const Local held_body{mutator, body};
  const Local held_scope{mutator, scope};
  const Ref closure = mutator.allocate(values.layout.closure);
  mutator.store(closure, kParameters, held_parameters);
  mutator.store(closure, kBody, held_body);
  mutator.store(closure, kScope, held_scope);
  return closure;
}

}  // namespace

void Interpreter::define_keywords() {
  for (std::size_t index = 1; index < kSyntax.size(); ++index)
    Mutator::data(reserve(kSyntax[index].keyword), values.layout.symbol) = static_cast<Form>(index);
}

Ref Interpreter::reserve(const std::string& name) {
  runtime.reserved.set(values.cons(runtime.symbols.intern(values, name), runtime.reserved));
  return values.car(runtime.reserved);
}

Ref Interpreter::evaluate(Operand program) {
  const Local whole{mutator, program};  // Keeps the definitions that the program has yet to use.
  const Local top_level{mutator};
  return whole ? eval(eval_all_but_last(whole, top_level), top_level) : Ref{};
}

/// An expression in tail position replaces `code` and goes round the loop, so it takes no stack.
Ref Interpreter::eval(Operand first_code, Operand first_scope) {
  Local code{mutator, first_code};
  Local scope{mutator, first_scope};
  for (;;) {
    mutator.poll();  // Another thread's pause need not wait until this one allocates.
    stop_if_failed();
    line_ = values.line(code);
    if (stack_is_full()) throw Error{"recursion is too deep"};

    if (type_of(values.car(code)) == kSymbol) {
      const Place place = find(values, values.car(code), scope.get());
      return mutator.load(place.object, place.slot);
    }
    if (type_of(values.car(code)) != kPair) return values.car(code);

    const Local list{mutator, values.car(code)};
    const Local operands{mutator, values.cdr(list)};
    const Form form = values.form(values.car(list));
    const std::size_t count = values.length(operands);
    require(syntax_of(form).fewest <= count && count <= syntax_of(form).most, form);

    switch (form) {
      case Form::kQuote:
        return values.car(operands);
      case Form::kIf:
        code.set(eval(operands, scope) ? values.cdr(operands) : values.cdr(values.cdr(operands)));
        if (!code) return {};
        break;
      case Form::kDefine:
        eval_definition(operands, scope);
        return {};
      case Form::kSet: {
        check_name(values, values.car(operands), form);
        const Ref value = eval(values.cdr(operands), scope);
        line_ = values.line(operands);
        const Place place = find(values, values.car(operands), scope.get());
        mutator.store(place.object, place.slot, value);
        return {};
      }
      case Form::kLambda:
        return make_closure(values, form, values.car(operands), values.cdr(operands), scope.get());
      case Form::kLet:
        scope.set(eval_bindings(operands, scope));
        code.set(eval_all_but_last(values.cdr(operands), scope));
        break;
      case Form::kBegin:
        code.set(eval_all_but_last(operands, scope));
        break;
      case Form::kCall: {
        const Local procedure{mutator, eval(list, scope)};
        for (Local cell{mutator, operands}; cell; cell.set(values.cdr(cell)))
          stack_.push_back(eval(cell, scope));
        line_ = values.line(code);
        check_call(values, values.car(list), procedure.get(), count);
        if (type_of(procedure) == kBuiltin) return call_builtin(procedure.get(), count);
        scope.set(pop_scope(mutator.load(procedure, kScope), mutator.load(procedure, kParameters), count));
        code.set(eval_all_but_last(mutator.load(procedure, kBody), scope));
        break;
      }
    }
  }
}

/// Gives the code of the last expression, which is in tail position.
Ref Interpreter::eval_all_but_last(Operand body, const Local& scope) {
  Local cell{mutator, body};
  for (; values.cdr(cell); cell.set(values.cdr(cell))) eval(cell, scope);
  return cell.get();
}

void Interpreter::eval_definition(const Local& operands, const Local& scope) {
  const Local name{mutator, name_in(values, values.car(operands))};
  check_name(values, name.get(), Form::kDefine);
  const bool is_procedure = type_of(values.car(operands)) == kPair;
  require(is_procedure || values.length(operands) == 2, Form::kDefine);
  const Ref value = is_procedure ? make_closure(values, Form::kDefine, values.cdr(values.car(operands)),
                                                values.cdr(operands), scope.get())
                                 : eval(values.cdr(operands), scope);
  if (!scope) {
    mutator.store(name, kDefinition, values.cons(value, Ref{}));
  } else if (const Place place = find_in_scope(values, name.get(), scope.get()); place.object) {
    mutator.store(place.object, place.slot, value);
  } else {
    // An array cannot grow, so the name gets a scope of its own, just behind this one.
    stack_.push_back(value);
    mutator.store(scope, kParent, pop_scope(mutator.load(scope, kParent), operands, 1));
  }
}

/// Gives the scope for a let's body.
Ref Interpreter::eval_bindings(const Local& operands, const Local& scope) {
  require(is_list(values.car(operands)), Form::kLet);
  for (Local cell{mutator, values.car(operands)}; cell; cell.set(values.cdr(cell))) {
    line_ = values.line(cell);
    const Ref binding = values.car(cell);
    require(is_list(binding) && values.length(binding) == 2, Form::kLet);
    check_name(values, values.car(binding), Form::kLet);
    stack_.push_back(eval(values.cdr(binding), scope));
  }
  return pop_scope(scope, values.car(operands), values.length(values.car(operands)));
}

/// Moves the top `count` values of the stack into a new scope.
Ref Interpreter::pop_scope(Operand parent, Operand names, std::size_t count) {
  const Local held_parent{mutator, parent};
  const Local held_names{mutator, names};
  const Ref scope = mutator.allocate_references(kFirstValue + count);
  mutator.store(scope, kParent, held_parent);
  mutator.store(scope, kNames, held_names);
  for (; count > 0; stack_.pop_back()) mutator.store(scope, kFirstValue + --count, stack_.back());
  return scope;
}

}  // namespace lisp
