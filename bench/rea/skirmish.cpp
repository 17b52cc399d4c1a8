// skirmish.rea written by hand, with a grid or with nested loops. Prints the health that is left.
// usage: bench_rea grid|loops FRAMES UNITS, where UNITS has a line "x y dx dy side range power health" for each.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr double kFrameSeconds = 0.02;

struct Unit {
  double x, y, dx, dy;
  int side;
  double range, power, health;
};

void strike(const Unit& attacker, std::span<Unit> victims) {
  const double wound = attacker.power * kFrameSeconds, reach = attacker.range * attacker.range;
  for (Unit& victim : victims) {
    const double across = victim.x - attacker.x, down = victim.y - attacker.y;
    if (victim.side != attacker.side && across * across + down * down <= reach) victim.health -= wound;
  }
}

/// Square cells that wrap around at the edges, so that a unit far away costs no memory.
class Grid {
 public:
  Grid(double cell, std::size_t units) : cell_(cell) {
    while (static_cast<std::size_t>(side_ * side_) < units) side_ *= 2;
  }

  void fight(std::vector<Unit>& units) {
    ends_.assign(static_cast<std::size_t>(side_ * side_ + 2), 0);
    for (const Unit& unit : units) ++ends_[index(line(unit.x), line(unit.y)) + 2];
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    spare_.resize(units.size());
    for (const Unit& unit : units) spare_[ends_[index(line(unit.x), line(unit.y)) + 1]++] = unit;
    units.swap(spare_);
    for (const Unit& unit : units) {
      const long left = line(unit.x - unit.range), right = std::min(line(unit.x + unit.range), left + side_ - 1);
      const long top = line(unit.y - unit.range), bottom = std::min(line(unit.y + unit.range), top + side_ - 1);
      for (long row = top; row <= bottom; ++row) {
        for (long first = left; first <= right;) {
          const long last = std::min(right, first | (side_ - 1));
          strike(unit, {units.data() + ends_[index(first, row)], units.data() + ends_[index(last, row) + 1]});
          first = last + 1;
        }
      }
    }
  }

 private:
  long line(double place) const { return static_cast<long>(std::floor(place / cell_)); }
  std::size_t index(long column, long row) const {
    return static_cast<std::size_t>((row & (side_ - 1)) * side_ + (column & (side_ - 1)));
  }

  double cell_;
  long side_ = 4;
  std::vector<unsigned> ends_;
  std::vector<Unit> spare_;
};

double medianRange(std::vector<Unit> units) {
  const auto middle = units.begin() + std::ssize(units) / 2;
  std::ranges::nth_element(units, middle, {}, &Unit::range);
  return middle->range;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Unit> units;
  std::ifstream file(argc == 4 ? argv[3] : "");
  for (Unit u{}; file >> u.x >> u.y >> u.dx >> u.dy >> u.side >> u.range >> u.power >> u.health;) units.push_back(u);
  if (units.empty()) {
    std::fputs("usage: bench_rea grid|loops FRAMES UNITS\n", stderr);
    return 2;
  }
  const bool onGrid = std::string(argv[1]) == "grid";
  Grid grid(medianRange(units), units.size());
  for (int frame = std::stoi(argv[2]); frame > 0; --frame) {
    std::erase_if(units, [](const Unit& unit) { return unit.health <= 0; });
    for (Unit& unit : units) {
      unit.x += unit.dx * kFrameSeconds;
      unit.y += unit.dy * kFrameSeconds;
    }
    if (onGrid) {
      grid.fight(units);
    } else {
      for (const Unit& unit : units) strike(unit, units);
    }
  }
  double health = 0;
  for (const Unit& unit : units) health += unit.health;
  std::printf("%.17g\n", health);
}
