// Early returns for absl::Status and absl::StatusOr.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define RETURN_IF_ERROR(expression)                                            \
  do {                                                                         \
    if (absl::Status failure_ = (expression); !failure_.ok()) return failure_; \
  } while (false)

#define ERRSIFT_JOIN_(a, b) a##b
#define ERRSIFT_JOIN(a, b) ERRSIFT_JOIN_(a, b)

// ASSIGN_OR_RETURN(auto value, MayFail());
#define ASSIGN_OR_RETURN(target, ...)                                                         \
  auto ERRSIFT_JOIN(result_, __LINE__) = (__VA_ARGS__);                                       \
  if (!ERRSIFT_JOIN(result_, __LINE__).ok()) return ERRSIFT_JOIN(result_, __LINE__).status(); \
  target = *std::move(ERRSIFT_JOIN(result_, __LINE__))
