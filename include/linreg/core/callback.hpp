#pragma once

#include <concepts>

namespace linreg::detail {

template <class Signature>
class Callback;

/// A borrowed function, as C++26's std::function_ref. Code that takes one compiles once for all its callers, and
/// unlike std::function it never allocates. Use it as a parameter only.
template <class Result, class... Args>
class Callback<Result(Args...)> {
 public:
  template <std::invocable<Args...> Function>
  Callback(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function), call_([](const void* borrowed, Args... args) -> Result {
          return (*static_cast<const Function*>(borrowed))(args...);
        }) {}

  Result operator()(Args... args) const { return call_(function_, args...); }

 private:
  const void* function_;
  Result (*call_)(const void*, Args...);
};

}  // namespace linreg::detail
