// <gclab/gclab.hpp>: all that a runtime needs to embed a heap. Start at core/heap.hpp.
#pragma once

#include <gclab/collectors/builtin.hpp>
#include <gclab/core/heap.hpp>
#include <gclab/core/mutator.hpp>
#include <gclab/core/references.hpp>
#include <gclab/core/roots.hpp>
#include <gclab/core/vm_operation.hpp>
