#pragma once

#include "vm/economy/join.hpp"

namespace fabula::economy {

/// Who reaches whom in one pairing, as the world stands. It lives in the context's scratch.
class Pairs {
 public:
  Pairs(Context& context, const Pairing& pairing, u32 onlySource = kNone);

  /// For each target, over the sources that reach it.
  void gather(std::span<const Measure> measures) const;
  /// For each source, how many targets it has, as a real.
  void count(Slot* totals) const;
  /// For each source, its targets' rows.
  void list(Listing listing) const;

 private:
  Side makeSide(ReaTypeId type, u32 position, std::span<u8> flags) const;
  void limitReach(std::span<u8> flags);
  bool selfMayMatch() const;
  void run(const Join& join, const Query& query) const;

  Context* context_;
  const Pairing* pairing_;
  Join join_;  ///< The sources are its probes.
};

}  // namespace fabula::economy
