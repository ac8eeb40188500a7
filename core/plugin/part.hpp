// What every interface that a plug-in can implement has in common. Each also names its `kKind`, for messages.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace gclab {

struct NoTraits {};

/// An implementation's constructor takes a `Setup&`, or nothing. Its `Traits` are what is known of it before
/// one is made.
template <class InterfaceType, class SetupType, class TraitsType = NoTraits>
class Part {
 public:
  using Interface = InterfaceType;
  using Setup = SetupType;
  using Traits = TraitsType;
  /// May throw ConfigError.
  using Factory = std::function<std::unique_ptr<Interface>(Setup&)>;

  virtual ~Part() = default;
};

/// One implementation, as a Registry knows it.
template <class Interface>
struct Registered {
  std::string name;
  std::string description;
  typename Interface::Factory make;
  typename Interface::Traits traits;
};

}  // namespace gclab
