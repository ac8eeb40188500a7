// The state of a running program: a Runtime that all threads share, and an Interpreter for each.
//
// Invariant: a thread outlives those that it spawned, so the Runtime and the heap outlive them all.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <map>
#include <span>
#include <thread>
#include <vector>

#include "symbols.hpp"

namespace lisp {

struct Runtime {
  explicit Runtime(Heap& of) : heap{of}, layout{of}, symbols{of}, reserved{of}, truth{of} {}

  Heap& heap;
  const Layout layout;
  SymbolTable symbols;
  Global reserved;  ///< A list of the keywords and the built-ins' names, which keeps them in the table.
  Global truth;     ///< The symbol t.
  std::atomic<std::uint64_t> threads_spawned = 0;
  std::atomic<bool> failed = false;  ///< Tells every thread to stop.
  std::exception_ptr failure;        ///< Written by whoever set `failed`, and read once all have ended.
};

class Interpreter {
 public:
  /// Gives the calling thread an interpreter for the length of `task`, and then waits for the threads that it
  /// spawned. The first exception of any thread goes to Runtime::failure.
  static void run(Runtime& runtime, const std::function<void(Interpreter&)>& task);

  explicit Interpreter(Runtime& shared) : runtime{shared} {}
  ~Interpreter();

  void define_keywords();
  void define_builtins();
  /// Evaluates each expression of a list at the top level, and gives the last value.
  Ref evaluate(Operand program);
  Ref spawn(Operand procedure);
  Ref join(Operand thread);

  Runtime& runtime;
  Mutator mutator{runtime.heap};
  const Values values{mutator, runtime.layout};

 private:
  Ref eval(Operand first_code, Operand first_scope);
  Ref eval_all_but_last(Operand body, const Local& scope);
  void eval_definition(const Local& operands, const Local& scope);
  Ref eval_bindings(const Local& operands, const Local& scope);
  Ref pop_scope(Operand parent, Operand names, std::size_t count);
  Ref call_builtin(Ref procedure, std::size_t count);
  Ref reserve(const std::string& name);
  void stop_if_failed() const;

  std::vector<Ref> stack_;  ///< Values that wait for the rest of their call or let.
  RootSource stack_roots_{mutator, [this](RootSource::Visitor visit) { visit(stack_); }};
  std::map<std::uint64_t, std::jthread> children_;  ///< By number, until they are joined.
  int line_ = 0;                                    ///< Of the expression in hand.
};

/// Part of an interpreter's stack, and so roots: a collection updates them in place.
using Arguments = std::span<const Ref>;

struct Builtin {
  static constexpr std::size_t kAnyCount = SIZE_MAX;

  const char* name;
  std::size_t count;  ///< Of arguments.
  Ref (*call)(Interpreter&, Arguments);
};

}  // namespace lisp
