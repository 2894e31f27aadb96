// An expectation on an error's message.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "ashlar/core/error.hpp"

namespace ashlar::test {

inline testing::AssertionResult fails_with(const std::string& words, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (std::string(error.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message was: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace ashlar::test
