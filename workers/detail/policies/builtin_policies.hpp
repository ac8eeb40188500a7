// Each of these adds the built-in policies of one kind, as a plug-in would add its own.
#pragma once

#include <gclab/core/plugin/registry.hpp>

namespace gclab::detail {

void add_steal_policies(Registry& registry);
void add_termination_policies(Registry& registry);
void add_pin_policies(Registry& registry);

}  // namespace gclab::detail
