// Named implementations of interfaces that core does not know, such as the workers' policies.
//
// An interface names its factory's type as `Factory`, and the flag that chooses among them as `kFlag`.
#pragma once

#include <any>
#include <string>
#include <string_view>
#include <vector>

namespace gclab {

class Catalogue {
 public:
  struct Entry {
    std::string flag;
    std::string name;
    std::string description;
    std::any factory;
  };

  /// Throws ConfigError if the name is taken.
  template <class Interface>
  void add(std::string name, std::string description, typename Interface::Factory factory) {
    add({Interface::kFlag, std::move(name), std::move(description), std::move(factory)});
  }

  /// Ignores letter case. Throws ConfigError, which lists the names that there are.
  template <class Interface>
  typename Interface::Factory find(std::string_view name) const {
    return std::any_cast<typename Interface::Factory>(find(Interface::kFlag, name).factory);
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add(Entry entry);
  const Entry& find(std::string_view flag, std::string_view name) const;

  std::vector<Entry> entries_;
};

}  // namespace gclab
