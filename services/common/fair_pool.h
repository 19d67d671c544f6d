// A limited stock of something, such as queue places or bytes, of which no one owner can take all.
#ifndef YEARWORM_SERVICES_COMMON_FAIR_POOL_H_
#define YEARWORM_SERVICES_COMMON_FAIR_POOL_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "absl/strings/string_view.h"

namespace yearworm {

// An owner may hold three times what is left free. So one greedy owner gets three quarters of the
// pool, two get three sevenths each, and there is always something left for a newcomer. An owner
// may have members, such as the players at one address. The same rule divides its part among them.
//
// Not thread-safe: a pool and all its leases belong to one thread, or to one lock.
class FairPool {
  struct Account {
    size_t held = 0;
    size_t leases = 0;
  };
  using Accounts = absl::node_hash_map<std::string, Account>;
  struct Books {
    const size_t capacity;
    const size_t allowance;
    size_t used = 0;
    Accounts owners, members;
  };

 public:
  // What one user holds on an owner's account. It gives that back when destroyed, and may outlive
  // the pool.
  class Lease {
   public:
    Lease() = default;
    Lease(Lease&& other) noexcept { *this = std::move(other); }
    Lease& operator=(Lease&& other) noexcept {
      std::swap(books_, other.books_);
      std::swap(owner_, other.owner_);
      std::swap(member_, other.member_);
      std::swap(amount_, other.amount_);
      return *this;
    }
    ~Lease() {
      if (!books_) return;
      Force(0);
      Leave(books_->owners, *owner_);
      if (member_ != nullptr) Leave(books_->members, *member_);
    }

    size_t amount() const { return amount_; }
    // What all of the owner's leases hold.
    size_t owner_amount() const { return owner_->second.held; }
    // The same for its member, if it has one.
    size_t member_amount() const { return (member_ != nullptr ? member_ : owner_)->second.held; }

    // Holds `amount` from now on. False, and no change, if that is more than the owner may have.
    // A `favoured` user may go on after the owner's others have had to stop, up to seven eighths.
    [[nodiscard]] bool Resize(size_t amount, bool favoured = false) {
      if (amount > amount_ && !HasRoomFor(amount - amount_, favoured ? 7 : 3)) return false;
      Force(amount);
      return true;
    }

    // The same whatever the limits, for memory that is in use already.
    void Force(size_t amount) {
      books_->used += amount - amount_;
      owner_->second.held += amount - amount_;
      if (member_ != nullptr) member_->second.held += amount - amount_;
      amount_ = amount;
    }

   private:
    friend class FairPool;

    bool HasRoomFor(size_t more, size_t times) const {
      if (books_->used + more > books_->capacity) return false;
      const size_t held = owner_->second.held + more;
      const size_t most = times * (books_->capacity - books_->used - more);
      if (held <= books_->allowance || held > most) return held <= books_->allowance;
      const size_t left_for_owner = (most - held) / (times + 1);
      return member_ == nullptr || member_->second.held + more <= times * left_for_owner;
    }

    std::shared_ptr<Books> books_;
    Accounts::value_type* owner_ = nullptr;
    Accounts::value_type* member_ = nullptr;
    size_t amount_ = 0;
  };

  // Any owner may hold `allowance` for as long as there is room, so a small pool is not divided.
  FairPool(size_t capacity, size_t allowance)
      : books_(std::make_shared<Books>(Books{capacity, allowance})) {}

  size_t capacity() const { return books_->capacity; }
  size_t used() const { return books_->used; }

  // A lease that holds nothing yet.
  Lease Open(absl::string_view owner, absl::string_view member = "") {
    Lease lease;
    lease.books_ = books_;
    lease.owner_ = Enter(books_->owners, owner);
    if (!member.empty() && member != owner) lease.member_ = Enter(books_->members, member);
    return lease;
  }

 private:
  static Accounts::value_type* Enter(Accounts& accounts, absl::string_view name) {
    Accounts::value_type& account = *accounts.try_emplace(name).first;
    ++account.second.leases;
    return &account;
  }
  static void Leave(Accounts& accounts, Accounts::value_type& account) {
    if (--account.second.leases == 0) accounts.erase(accounts.find(account.first));
  }

  std::shared_ptr<Books> books_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_FAIR_POOL_H_
