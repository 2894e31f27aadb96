#include "ashlar/runtime/agreements.hpp"

#include <memory>

namespace ashlar::detail {
namespace {

int delete_agreements(MPI_Comm /*comm*/, int /*key*/, void* agreements, void* /*extra*/) {
  const std::unique_ptr<Agreements> owned(static_cast<Agreements*>(agreements));
  return MPI_SUCCESS;
}

int make_attribute_key() {
  int key = MPI_KEYVAL_INVALID;
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_agreements, &key, nullptr),
            "MPI_Comm_create_keyval");
  return key;
}

}  // namespace

Agreements& Agreements::of(const Comm& comm) {
  MPI_Comm native = comm.native();
  static const int key = make_attribute_key();
  void* attached = nullptr;
  int found = 0;
  check_mpi(MPI_Comm_get_attr(native, key, static_cast<void*>(&attached), &found), "MPI_Comm_get_attr");
  if (found != 0) return *static_cast<Agreements*>(attached);
  auto fresh = std::make_unique<Agreements>();
  check_mpi(MPI_Comm_set_attr(native, key, fresh.get()), "MPI_Comm_set_attr");
  return *fresh.release();
}

void Agreements::remember(const Entry& entry) {
  constexpr std::size_t most = 1024;
  oldest_first_.push_back(reached_.insert(entry).first);
  if (oldest_first_.size() <= most) return;
  reached_.erase(oldest_first_.front());
  oldest_first_.pop_front();
}

}  // namespace ashlar::detail
