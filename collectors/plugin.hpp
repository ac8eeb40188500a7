// <gclab/plugin.hpp>: all that a collector of your own needs. Start at core/collector.hpp.
#pragma once

#include <gclab/collectors/kernels/evacuate.hpp>
#include <gclab/collectors/kernels/mark.hpp>
#include <gclab/collectors/kernels/mark_compact.hpp>
#include <gclab/core/collector.hpp>
#include <gclab/core/registry.hpp>
#include <gclab/core/space.hpp>
#include <gclab/numa/eden.hpp>
#include <gclab/numa/placement.hpp>
#include <gclab/workers/workers.hpp>
