// Lisp's threads: each is a thread of the system with an interpreter, and so a mutator, of its own.
//
// Invariant: a thread waits only for those that it spawned, and only in a BlockingRegion.
#include <memory>
#include <optional>
#include <system_error>

#include "interpreter.hpp"

namespace lisp {

void Interpreter::run(Runtime& runtime, const std::function<void(Interpreter&)>& task) {
  const auto fail = [&] {
    if (!runtime.failed.exchange(true)) runtime.failure = std::current_exception();
  };
  // Outside the try block: its destructor waits for threads that may only end once they hear of the failure.
  std::optional<Interpreter> interpreter;
  try {
    task(interpreter.emplace(runtime));
  } catch (Error& error) {
    if (error.line == 0) error.line = interpreter->line_;
    fail();
  } catch (...) {
    fail();
  }
}

Interpreter::~Interpreter() {
  const BlockingRegion waiting{mutator};
  children_.clear();  // Joins them.
}

void Interpreter::stop_if_failed() const {
  if (runtime.failed) throw Error{"another thread has failed"};
}

Ref Interpreter::spawn(Operand procedure) {
  // A Local belongs to one mutator. These two cross to another, so they are Globals.
  const auto program = std::make_shared<Global>(
      mutator, values.cons(values.cons(procedure, Ref{}, line_), Ref{}, line_));  // Just (procedure).
  const auto thread = std::make_shared<Global>(mutator, mutator.allocate(values.layout.thread));
  const std::uint64_t number = ++runtime.threads_spawned;
  Mutator::data(*thread, values.layout.thread) = number;

  const auto task = [program, thread](Interpreter& child) {
    child.mutator.store(*thread, kResult, child.evaluate(*program));
  };
  try {
    children_[number] = std::jthread{run, std::ref(runtime), task};
  } catch (const std::system_error& error) {
    throw Error{std::string{"cannot start a thread: "} + error.what()};
  }
  return thread->get();
}

Ref Interpreter::join(Operand thread) {
  const Local held{mutator, thread};
  auto child = children_.extract(Mutator::data(held, values.layout.thread));
  if (!child) throw Error{"a thread is joined once, by the thread that spawned it"};
  {
    const BlockingRegion waiting{mutator};
    child.mapped().join();
  }
  stop_if_failed();
  return mutator.load(held, kResult);
}

}  // namespace lisp
