// A group of ranks, and the collectives that Ashlar needs from it.
#pragma once

#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

#include "ashlar/core/access.hpp"

namespace ashlar {

/// A handle to a private duplicate of an MPI communicator. Copies share it.
class Comm {
 public:
  /// Duplicates `parent`, which is collective.
  explicit Comm(MPI_Comm parent);

  int rank() const { return rank_; }
  int size() const { return size_; }
  MPI_Comm native() const;

  void barrier() const;

  /// The ranks that pass the same `group`, which is not negative, in their order here. Collective.
  Comm split(int group) const;

  /// Every rank's `value` joined by `op`, such as `Max{}`, on every rank. The grouping is MPI's choice.
  template <class T, class Op>
  T all_reduce(T value, Op /*op*/) const {
    static_assert(std::is_trivially_copyable_v<T> && std::is_empty_v<Op>,
                  "Ashlar: all_reduce takes a plain value and an operation that holds no state");
    reduce_bytes(&value, sizeof(T), [](void* in, void* in_out, int* /*count*/, MPI_Datatype* /*type*/) {
      T a;
      T b;
      std::memcpy(static_cast<void*>(&a), in, sizeof(T));
      std::memcpy(static_cast<void*>(&b), in_out, sizeof(T));
      const T joined = Op{}(a, b);
      std::memcpy(in_out, &joined, sizeof(T));
    });
    return value;
  }

  friend bool operator==(const Comm& a, const Comm& b) { return a.shared_ == b.shared_; }

 private:
  friend struct detail::Access;
  struct Shared;

  const std::shared_ptr<Shared>& data() const { return shared_; }
  void reduce_bytes(void* value, int bytes, MPI_User_function* join) const;

  std::shared_ptr<Shared> shared_;
  int rank_ = 0;
  int size_ = 1;
};

namespace detail {

/// Throws an Error that names `call` unless `status` is MPI_SUCCESS.
void check_mpi(int status, const char* call);

/// The ranks of `comm` on this rank's node, in their order there. Collective.
Comm ranks_on_node(const Comm& comm);

/// Rank `root`'s text, on every rank.
std::string broadcast(const Comm& comm, std::string text, int root);

/// Collective. An Error that names `what` unless every rank has the same `value`.
void require_same_on_all_ranks(const Comm& comm, std::uint64_t value, const char* what);

/// Prints "warning: " and a line on stderr, from rank 0 alone.
void warn(const Comm& comm, const std::string& line);

/// How some work ended.
struct Outcome {
  int status = 0;  ///< as `run` returns it: 2 for an InputError, and 1 for any other failure
  std::string message;
};

Outcome attempt(const std::function<void()>& work);

/// How long a rank that has failed waits for the others, before it prints its error and aborts the job.
using Patience = std::optional<std::chrono::seconds>;
inline constexpr Patience endless_patience;

/// For work that communicates, since the others may then be waiting for this rank.
inline constexpr Patience brief_patience = std::chrono::seconds(3);

/// The outcome of the lowest rank that failed, if any did. Collective, and all give the same `patience`.
Outcome first_failure(const Comm& comm, const Outcome& own, Patience patience = endless_patience);

/// Runs `work`. If it throws on any rank, all throw the lowest such rank's error.
void succeed_together(const Comm& comm, const std::function<void()>& work,
                      Patience patience = endless_patience);

/// Runs `work` on rank 0. If it throws, all ranks do.
inline void on_first_rank(const Comm& comm, const std::function<void()>& work) {
  succeed_together(comm, [&] {
    if (comm.rank() == 0) work();
  });
}

}  // namespace detail
}  // namespace ashlar
