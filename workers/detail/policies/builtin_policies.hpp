// Each of these adds the built-in policies of one kind, as a plug-in would add its own.
#pragma once

#include <gclab/core/catalogue.hpp>

namespace gclab::detail {

void add_steal_policies(Catalogue& catalogue);
void add_termination_policies(Catalogue& catalogue);
void add_pin_policies(Catalogue& catalogue);

}  // namespace gclab::detail
