// The inner loops, compiled once for each instruction set with its own kWidth. A lane is an entity, and lanes never mix,
// so every width gives the same bits.
// Each lambda captures: GCC would give one that does not a plain function as well, without the instruction set.

using Reals FABULA_VECTOR(kWidth * sizeof(double)) = double;
using Bits FABULA_VECTOR(kWidth * sizeof(double)) = u64;
using Do = RuleProgram::Op;

/// Two vectors of probes share each item's loads, and hide each other's latency.
constexpr u32 kPair = 2 * kWidth;

/// As many of the bits as fit. Not std::bit_cast, which lacks the instruction set.
template <class To, class From>
inline To sameBits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}
inline Bits bits(Reals reals) { return sameBits<Bits>(reals); }
inline Reals reals(Bits bits) { return sameBits<Reals>(bits); }

inline Bits load(const Slot* slots) {
  Bits loaded;
  std::memcpy(&loaded, slots, sizeof loaded);
  return loaded;
}
inline void store(Slot* slots, Bits value) { std::memcpy(slots, &value, sizeof value); }
inline Reals spread(const Slot* slot) {
  double value;
  std::memcpy(&value, slot, sizeof value);
  return value - Reals{};
}

#ifdef FABULA_GNU_EXTENSIONS
/// A comparison's lanes as plain bits. Seeing through to the comparison, GCC would take them apart one by one.
template <class Truths>
inline Bits mask(Truths truths) {
  auto plain = sameBits<Bits>(truths);
#if defined(__x86_64__) && !defined(__clang__)
  __asm__("" : "+x"(plain));
#endif
  return plain;
}

inline Reals squareRoots(Reals squares) {
#pragma GCC unroll 4
  for (u32 lane = 0; lane < kWidth; ++lane) squares[lane] = std::sqrt(squares[lane]);
  return squares;
}
#else
inline Bits mask(bool truth) { return Bits{} - truth; }
inline Reals squareRoots(Reals square) { return std::sqrt(square); }
#endif

inline Bits within(Reals x, Reals y, Reals itemX, Reals itemY, Reals limit) {
  const Reals dx = x - itemX, dy = y - itemY;
  return mask(dx * dx + dy * dy <= limit);
}

inline Reals limitsAt(const Scan& scan, u32 probe) {
  return scan.probes.limits != nullptr ? reals(load(scan.probes.limits + probe)) : scan.limit - Reals{};
}

inline void foldInto(const Measure& measure, u32 first, u32 end, Reals low, Reals high) {
  Slot* totals = measure.totals + first;
  if (end - first >= kPair && !measure.greatest) {
    store(totals, bits(reals(load(totals)) + low));
    store(totals + kWidth, bits(reals(load(totals + kWidth)) + high));
    return;
  }
  Slot lanes[kPair];
  store(lanes, bits(low));
  store(lanes + kWidth, bits(high));
  for (u32 lane = 0; lane < std::min(kPair, end - first); ++lane) {
    totals[lane] = realSlot(measure.fold(asReal(totals[lane]), asReal(lanes[lane])));
  }
}

template <bool kItemLimits, u32 kEqualities, u32 kKeys>
void sumNear(const Scan& scan, const Measure& measure, u32 first, u32 end, std::span<const Run> runs) {
  const Lineup &probes = scan.probes, &items = scan.items;
  const Reals x0 = reals(load(probes.x + first)), x1 = reals(load(probes.x + first + kWidth));
  const Reals y0 = reals(load(probes.y + first)), y1 = reals(load(probes.y + first + kWidth));
  Reals limit0 = limitsAt(scan, first), limit1 = limitsAt(scan, first + kWidth);
  Reals keys0[kKeys + 1], keys1[kKeys + 1];
  const Slot* itemKeys[kKeys + 1];
#pragma GCC unroll 4
  for (u32 key = 0; key != kKeys; ++key) {
    keys0[key] = reals(load(probes.keys[key] + first));
    keys1[key] = reals(load(probes.keys[key] + first + kWidth));
    itemKeys[key] = items.keys[key];
  }
  Reals sum0{}, sum1{};
  for (const Run run : runs) {
    for (std::size_t item = run.begin; item < run.end; ++item) {
      if (kItemLimits) limit0 = limit1 = spread(items.limits + item);
      const Reals x = spread(items.x + item), y = spread(items.y + item);
      Bits match0 = within(x0, y0, x, y, limit0), match1 = within(x1, y1, x, y, limit1);
#pragma GCC unroll 4
      for (u32 key = 0; key != kKeys; ++key) {
        const Reals other = spread(itemKeys[key] + item);
        match0 &= key + 1 <= kEqualities ? mask(keys0[key] == other) : mask(keys0[key] != other);
        match1 &= key + 1 <= kEqualities ? mask(keys1[key] == other) : mask(keys1[key] != other);
      }
      const Bits value = bits(spread(measure.values + item));
      sum0 += reals(match0 & value);
      sum1 += reals(match1 & value);
    }
  }
  foldInto(measure, first, end, sum0, sum1);
}

template <bool kItemLimits>
auto fusedLoop(u32 equalities, std::size_t keys) {
  static constexpr decltype(&sumNear<kItemLimits, 0, 0>) kLoops[2][3] = {
      {sumNear<kItemLimits, 0, 0>, sumNear<kItemLimits, 0, 1>, sumNear<kItemLimits, 0, 2>},
      {sumNear<kItemLimits, 1, 1>, sumNear<kItemLimits, 1, 2>, sumNear<kItemLimits, 1, 3>}};
  return kLoops[equalities][keys - equalities];
}

/// A few items against kPair probes. Verdicts are an item's lanes, then the next item's.
class Tile {
 public:
  Tile(const Scan& scan, u32 firstProbe, Run items) : scan_(scan), first_(firstProbe), items_(items) {}

  void judge(Slot* verdicts) const {
    judgeDistance(verdicts);
    Slot* top = verdicts;
    for (const Term& term : scan_.terms) {
      if (term.kind == Term::Kind::Compare) {
        compare(term, top += kLevel);
      } else {
        top -= kLevel;
        combine(term.kind, top, top + kLevel);
      }
    }
    if (top != verdicts) combine(Term::Kind::And, verdicts, top);
  }

  void fold(const Slot* verdicts, const Measure& measure, u32 endProbe) const {
    Reals low{}, high{};
    for (u32 item = items_.begin; item < items_.end; ++item, verdicts += kPair) {
      const Bits value = bits(spread(measure.values + item));
      const Reals first = reals(load(verdicts) & value), second = reals(load(verdicts + kWidth) & value);
      if (measure.greatest) {
        low = low < first ? first : low;
        high = high < second ? second : high;
      } else {
        low += first;
        high += second;
      }
    }
    foldInto(measure, first_, endProbe, low, high);
  }

  void list(const Slot* verdicts, u32 endProbe) const {
    Bits low{}, high{}, bit = Bits{} + 1;
    for (u32 item = items_.begin; item < items_.end; ++item, verdicts += kPair, bit += bit) {
      low |= load(verdicts) & bit;
      high |= load(verdicts + kWidth) & bit;
    }
    u64 matches[kPair];
    store(matches, low);
    store(matches + kWidth, high);
    const u32* itemRows = scan_.items.rows.data() + items_.begin;
    for (u32 lane = 0; lane < std::min(kPair, endProbe - first_); ++lane) {
      u32& cursor = scan_.listing.cursors[scan_.probes.rows[first_ + lane]];
      u32* out = scan_.listing.rows + cursor;
      for (u64 left = matches[lane]; left != 0; left &= left - 1) *out++ = itemRows[std::countr_zero(left)];
      cursor = static_cast<u32>(out - scan_.listing.rows);
    }
  }

 private:
  static constexpr u32 kLevel = kPair * kItemsAtOnce;

  template <class Verdict>
  void each(Slot* verdicts, Verdict verdict) const {
    for (u32 item = items_.begin, end = items_.end; item < end; ++item, verdicts += kPair) {
      store(verdicts, verdict(item, 0));
      store(verdicts + kWidth, verdict(item, 1));
    }
  }

  void judgeDistance(Slot* verdicts) const {
    const Lineup& probes = scan_.probes;
    if (probes.x == nullptr) return each(verdicts, [&](u32, u32) { return ~Bits{}; });
    const Reals x[] = {reals(load(probes.x + first_)), reals(load(probes.x + first_ + kWidth))};
    const Reals y[] = {reals(load(probes.y + first_)), reals(load(probes.y + first_ + kWidth))};
    const Reals limits[] = {limitsAt(scan_, first_), limitsAt(scan_, first_ + kWidth)};
    each(verdicts, [&, items = scan_.items](u32 item, u32 half) {
      const Reals limit = items.limits != nullptr ? spread(items.limits + item) : limits[half];
      return within(x[half], y[half], spread(items.x + item), spread(items.y + item), limit);
    });
  }

  void compare(const Term& term, Slot* verdicts) const {
    const Slot *own = scan_.probes.keys[term.index] + first_, *keys = scan_.items.keys[term.index];
    const Reals key[] = {reals(load(own)), reals(load(own + kWidth))};
    const bool inverts = (term.accepts & kUnordered) != 0;
    const Bits flip = inverts ? ~Bits{} : Bits{};
    switch (inverts ? term.accepts ^ kAnyOutcome : term.accepts) {
      case kLess: return each(verdicts, [&](u32 i, u32 h) { return mask(key[h] < spread(keys + i)) ^ flip; });
      case kLess | kEqual: return each(verdicts, [&](u32 i, u32 h) { return mask(key[h] <= spread(keys + i)) ^ flip; });
      case kGreater: return each(verdicts, [&](u32 i, u32 h) { return mask(key[h] > spread(keys + i)) ^ flip; });
      case kGreater | kEqual: return each(verdicts, [&](u32 i, u32 h) { return mask(key[h] >= spread(keys + i)) ^ flip; });
      default: return each(verdicts, [&](u32 i, u32 h) { return mask(key[h] == spread(keys + i)) ^ flip; });
    }
  }

  void combine(Term::Kind kind, Slot* into, const Slot* other) const {
    for (u32 at = 0, end = (items_.end - items_.begin) * kPair; at < end; at += kWidth) {
      store(into + at, kind == Term::Kind::And ? load(into + at) & load(other + at) : load(into + at) | load(other + at));
    }
  }

  const Scan& scan_;
  u32 first_;
  Run items_;
};

void scanBlock(const Scan& scan, Run probes, std::span<const Run> runs, Slot* verdicts) {
  for (u32 first = probes.begin; first < probes.end; first += kPair) {
    if (scan.fused) {
      const auto loop = scan.items.limits != nullptr ? fusedLoop<true>(scan.equalities, scan.items.keys.size())
                                                     : fusedLoop<false>(scan.equalities, scan.items.keys.size());
      for (const Measure& measure : scan.measures) loop(scan, measure, first, probes.end, runs);
      continue;
    }
    for (const Run run : runs) {
      for (u32 item = run.begin; item < run.end; item += kItemsAtOnce) {
        const Tile tile(scan, first, {item, std::min(run.end, item + kItemsAtOnce)});
        tile.judge(verdicts);
        for (const Measure& measure : scan.measures) tile.fold(verdicts, measure, probes.end);
        if (scan.listing.rows != nullptr) tile.list(verdicts, probes.end);
      }
    }
  }
}

template <class Operation>
inline void apply(Slot* out, const Slot* a, const Slot* b, const Slot* c, u32 count, Operation operation) {
  std::size_t at = 0;
  for (; at + kWidth <= count; at += kWidth) store(out + at, operation(load(a + at), load(b + at), load(c + at)));
  for (; at < count; ++at) out[at] = sameBits<Slot>(operation(Bits{} + a[at], Bits{} + b[at], Bits{} + c[at]));
}

void compute(Do op, Slot* out, const Slot* a, const Slot* b, const Slot* c, u32 count) {
  constexpr u64 kSign = u64{1} << 63;
  const auto run = [&](auto operation) { apply(out, a, b != nullptr ? b : a, c != nullptr ? c : a, count, operation); };
  switch (op) {
    case Do::Add: return run([&](Bits x, Bits y, Bits) { return bits(reals(x) + reals(y)); });
    case Do::Subtract: return run([&](Bits x, Bits y, Bits) { return bits(reals(x) - reals(y)); });
    case Do::Multiply: return run([&](Bits x, Bits y, Bits) { return bits(reals(x) * reals(y)); });
    case Do::Divide: return run([&](Bits x, Bits y, Bits) { return bits(reals(x) / reals(y)); });
    case Do::Negate: return run([&](Bits x, Bits, Bits) { return x ^ kSign; });
    case Do::Abs: return run([&](Bits x, Bits, Bits) { return x & ~kSign; });
    case Do::Equal: return run([&](Bits x, Bits y, Bits) { return mask(reals(x) == reals(y)) >> 63; });
    case Do::Less: return run([&](Bits x, Bits y, Bits) { return mask(reals(x) < reals(y)) >> 63; });
    case Do::AtMost: return run([&](Bits x, Bits y, Bits) { return mask(reals(x) <= reals(y)) >> 63; });
    case Do::And: return run([&](Bits x, Bits y, Bits) { return x & y; });
    case Do::Or: return run([&](Bits x, Bits y, Bits) { return x | y; });
    case Do::Not: return run([&](Bits x, Bits, Bits) { return x ^ 1; });
    case Do::Select: return run([&](Bits yes, Bits no, Bits test) { return (yes & -test) | (no & (test - 1)); });
    default: return run([&](Bits x, Bits, Bits) { return bits(squareRoots(reals(x))); });
  }
}

constexpr Kernels kKernels{scanBlock, compute};
