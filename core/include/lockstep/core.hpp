// The reference library: planners, mixes, resume and the ring partitioner.
//
// Everything is a pure function of 64-bit integers, with no I/O and no global state. An argument
// outside its stated range throws std::invalid_argument; nothing within them overflows.
// Names in lockstep::detail may change in any release.
#pragma once

#include <lockstep/core/exact.hpp>
#include <lockstep/core/exact_stream.hpp>
#include <lockstep/core/mix.hpp>
#include <lockstep/core/reference.hpp>
#include <lockstep/core/resume.hpp>
#include <lockstep/core/ring.hpp>
#include <lockstep/core/shape.hpp>
