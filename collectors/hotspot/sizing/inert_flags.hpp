// HotSpot flags that gclab reads but does not act on, so that a real program's flag line works as pasted.
//
// Using one earns a note. A group that declares the same name as an honoured flag takes it over.
#pragma once

#include <gclab/core/flags/flag_set.hpp>

namespace gclab::sizing {

void add_inert_flags(FlagSet& flags);

}  // namespace gclab::sizing
