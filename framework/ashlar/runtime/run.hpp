// A program's main function: a Runtime, and one message and exit status for whatever goes wrong.
#pragma once

#include <functional>

#include "ashlar/runtime/runtime.hpp"

namespace ashlar {

/// Calls `body` inside a Runtime. Returns 0, or prints what it threw and returns 2 for an InputError and 1
/// for anything else. An error that all ranks meet is printed once. One that leaves others waiting aborts the
/// job.
int run(int argc, char** argv, const std::function<void(Runtime&)>& body);

}  // namespace ashlar
