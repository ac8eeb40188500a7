// Gives each name one symbol, for all threads, and forgets the symbols that nothing else refers to.
//
// Invariant: the table roots only weak references. It never has two live symbols of one name.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "values.hpp"

namespace lisp {

class SymbolTable {
 public:
  explicit SymbolTable(Heap& heap) : cleared_{heap} {}

  Ref intern(const Values& values, const std::string& name);
  std::size_t size(Mutator& mutator);

 private:
  std::unique_lock<std::mutex> lock(Mutator& mutator);
  void forget_dead_symbols(Mutator& mutator);

  std::mutex mutex_;
  gclab::ReferenceQueue cleared_;
  std::unordered_map<std::string, Global> entries_;  ///< Each holds a weak reference to a symbol.
};

}  // namespace lisp
