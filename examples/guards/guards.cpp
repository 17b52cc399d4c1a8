// An engine's loop with 2,000 guards: handles, a budget, an error that stops one guard, a hot reload and a save.
//
//   guards FOLDER                  FOLDER holds fort.fbc and patch.fbc
//   guards FOLDER profile FILE     also writes a profile for speedscope
//   guards FOLDER record FILE      or a record, for `fabula debug --replay`
//   guards FOLDER listen PORT      or goes on for ten minutes of real time, while a debugger may attach

#include <array>
#include <chrono>
#include <cstdlib>
#include <fabula/fabula.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <optional>
#include <thread>
#include <vector>

#include "debugger_port.hpp"

namespace {

using fabula::embed::Module;
using fabula::embed::VM;

constexpr size_t kGuards = 2000;
constexpr int64_t kFrame = 16'667;
constexpr uint64_t kStepsInSlice = 2000;

Module readModule(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("can't read " + path);
  return Module(std::string(std::istreambuf_iterator<char>(file), {}));
}

FabulaValue keyed(const char* key, FabulaValue value) {
  value.key = key;
  return value;
}

/// The engine's own side of the game, which its callbacks reach.
struct World {
  size_t bodies = 0, heapBytes = 0;
  int frame = 0, shots = 0, resumedShots = 0;
  FabulaEntity watcher = 0, neighbour = 0;
  FabulaMember alarm = 0;
  std::map<FabulaRequest, int> arrows;  ///< With the frame in which each lands.

  static World& of(void* user) { return *static_cast<World*>(user); }

  static void sees(FabulaVM* vm, const FabulaCall* call) {
    const World& world = of(call->user);
    const bool intruder = call->self == world.watcher && world.frame == 10;
    const FabulaValue gate = fabula_point(0, 50);
    if (intruder) fabula_send_to(vm, world.neighbour, world.alarm, &gate, 1);
    fabula_return(vm, fabula_bool(intruder));
  }

  static void shoot(FabulaVM* vm, const FabulaCall* call) {
    World& world = of(call->user);
    FabulaRequest request = 0;
    fabula_defer(vm, &request);
    world.arrows[request] = world.frame + 30;
    ++(call->resumed ? world.resumedShots : world.shots);
  }

  static void* allocate(void* user, void* block, size_t before, size_t size) {
    of(user).heapBytes += size - before;
    if (size != 0) return std::realloc(block, size);
    std::free(block);
    return nullptr;
  }

  static bool goOn(FabulaVM*, void*, const FabulaFault* fault) {
    std::cout << fault->subject << " failed in " << fault->place.routine << ", line " << fault->place.line << ": "
              << fault->message << '\n';
    return true;
  }
};

class Fort {
 public:
  explicit Fort(const Module& module) : vm_(module, config()) {
    const std::array wanted{"log", "playSound"};
    vm_.check(fabula_want_effects(vm_, wanted.data(), wanted.size()));
    vm_.check(fabula_on_error(vm_, World::goOn, nullptr));
    vm_.check(fabula_set_allocator(vm_, World::allocate, &world_));
    vm_.check(fabula_look_up(vm_, FABULA_FIELD, "Guard", "Position", &position_));
    vm_.check(fabula_look_up(vm_, FABULA_FIELD, "Guard", "Mouths", &mouths_));
    vm_.check(fabula_look_up(vm_, FABULA_METHOD, "Guard", "Hurt", &hurt_));
    vm_.check(fabula_look_up(vm_, FABULA_MESSAGE, nullptr, "Alarm", &world_.alarm));
  }

  const VM& vm() const { return vm_; }

  void muster() {
    vm_.check(fabula_start(vm_));
    for (size_t i = 0; i < kGuards; ++i) {
      const FabulaValue post = keyed("Post", fabula_point(1e3 + static_cast<double>(i), 0));
      const FabulaValue fields{.kind = FABULA_RECORD, .size = 1, .items = &post};
      vm_.check(fabula_spawn(vm_, "Guard", &fields, &guards_.emplace_back()));
    }
    world_.watcher = guards_[7];
    world_.neighbour = guards_[8];
    std::cout << world_.bodies << " guards have bodies\n";
  }

  /// Gives the number of slices. An engine would draw between them, or leave the rest for its next frame.
  int playFrame() {
    ++world_.frame;
    const FabulaValue hit = fabula_bool(true);
    for (const auto& [request, lands] : std::map(world_.arrows)) {
      if (lands > world_.frame) continue;
      world_.arrows.erase(request);
      vm_.check(fabula_finish(vm_, request, &hit));
    }
    int slices = 1;
    FabulaStatus status = fabula_advance_within(vm_, kFrame, kStepsInSlice);
    for (; status == FABULA_PAUSED; ++slices) status = fabula_resume(vm_, kStepsInSlice);
    vm_.check(status);
    return slices;
  }

  void playFrames(int count) {
    while (count-- > 0) playFrame();
  }

  void sayWhoMoves() {
    FabulaColumn column{};
    vm_.check(fabula_get_all(vm_, position_, &column));
    const std::vector<double> before(column.x, column.x + column.count);
    const int slices = playFrame();
    vm_.check(fabula_get_all(vm_, position_, &column));
    size_t moved = 0;
    for (size_t i = 0; i < column.count; ++i) moved += column.x[i] != before[i] ? 1 : 0;
    std::cout << moved << " of " << column.count << " move, in " << (slices > 1 ? "several slices\n" : "one slice\n");
  }

  void breakOneGuard() {
    const FabulaValue nobody = fabula_int(0);
    vm_.check(fabula_set(vm_, guards_[41], mouths_, &nobody));
  }

  void reload(const Module& patch) {
    vm_.check(fabula_reload(vm_, patch, false));
    sayHowItStands("reload");
  }

  void fight() {
    std::vector<FabulaEntity> fallen;
    for (size_t i = 0; i < kGuards; ++i) {
      const FabulaValue damage = fabula_int(i % 100 == 99 ? 100 : 10);
      FabulaValue health{};
      vm_.check(fabula_invoke(vm_, guards_[i], hurt_, &damage, 1, &health));
      if (health.integer <= 0) fallen.push_back(guards_[i]);
    }
    vm_.check(fabula_destroy(vm_, fallen.data(), fallen.size()));
    std::cout << fallen.size() << " have fallen, and " << world_.bodies << " are left\n";
  }

  void loadCarts() {
    FabulaEntity keep = 0;
    std::array<FabulaEntity, 3> carts{};
    vm_.check(fabula_find(vm_, "keep", &keep));
    const FabulaValue home = keyed("Home", fabula_entity(keep)),
                      fields{.kind = FABULA_RECORD, .size = 1, .items = &home};
    for (FabulaEntity& cart : carts) vm_.check(fabula_spawn(vm_, "Cart", &fields, &cart));
    FabulaMember grain = 0;
    vm_.check(fabula_look_up(vm_, FABULA_FIELD, "Cart", "Grain", &grain));
    const std::array sacks{10.0, 20.0, 30.0};
    const FabulaColumn column{.kind = FABULA_REAL, .count = sacks.size(), .reals = sacks.data()};
    vm_.check(fabula_set_all(vm_, grain, &column));
    vm_.check(fabula_destroy(vm_, carts.data(), 1));
    playFrames(3);
    FabulaValue load{};
    vm_.check(fabula_get(vm_, carts[2], grain, &load));
    std::cout << "the last cart holds " << load.real << '\n';
  }

  void saveAndLoad() {
    const std::string save = vm_.save();
    vm_.check(fabula_load(vm_, save.data(), save.size(), false));
    sayHowItStands("load");
    size_t count = 0;
    vm_.check(fabula_entities(vm_, "Guard", guards_.data(), guards_.size(), &count));
    guards_.resize(count);
  }

  void sayMemory() const {
    uint64_t heap = 0;
    vm_.check(fabula_get_memory(vm_, nullptr, &heap));
    std::cout << "the heap is " << (heap == world_.heapBytes ? "the engine's" : "elsewhere") << '\n';
  }

 private:
  FabulaConfig config() const {
    return {.frame = kFrame,
            .user = functions_[0].user,
            .effect = [](FabulaVM*, void*, const FabulaEffect* effect) { std::cout << effect->args[0].text << '\n'; },
            .cancel = [](FabulaVM*, void* user, FabulaRequest request) { World::of(user).arrows.erase(request); },
            .functions = functions_.data(),
            .function_count = functions_.size(),
            .classes = &body_,
            .class_count = 1};
  }

  void sayHowItStands(const char* after) const {
    std::cout << "after the " << after << ": " << world_.shots << " shot, " << world_.resumedShots << " resumed, "
              << world_.bodies << " bodies, and old handles "
              << (fabula_is_alive(vm_, guards_[0]) ? "hold\n" : "are stale\n");
  }

  World world_;
  std::array<FabulaFunction, 2> functions_{
      {{"Guard.Sees", "(): bool", World::sees, &world_}, {"Guard.Shoot", "latent (): bool", World::shoot, &world_}}};
  FabulaClass body_{"Guard", [](FabulaVM*, const FabulaCall* call) { ++World::of(call->user).bodies; },
                    [](FabulaVM*, const FabulaCall* call) { --World::of(call->user).bodies; }, &world_};
  VM vm_;
  FabulaMember position_ = 0, mouths_ = 0, hurt_ = 0;
  std::vector<FabulaEntity> guards_;
};

void listNatives(const Module& module) {
  FabulaValue description{};
  fabula_describe(module, &description);
  const FabulaValue& natives = *fabula_member(&description, "natives");
  std::cout << "the game needs";
  for (size_t i = 0; i < natives.size; ++i) std::cout << ' ' << fabula_member(&natives.items[i], "name")->text;
  std::cout << '\n';
}

int64_t nanoseconds(void*) {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

bool writeTo(void* file, const void* bytes, size_t size) {
  return static_cast<std::ofstream*>(file)
      ->write(static_cast<const char*>(bytes), static_cast<std::streamsize>(size))
      .good();
}

void awaitDebuggers(Fort& fort, DebuggerPort& port) {
  std::cout << "listening at port " << port.port() << '\n' << std::flush;
  for (int frame = 0; frame < 36'000; ++frame) {
    port.poll(fort.vm());
    fort.playFrame();
    if (frame % 10 == 0) std::cout << "frame " << frame << '\n' << std::flush;
    std::this_thread::sleep_for(std::chrono::microseconds(kFrame));
  }
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> args(words + 1, words + count);
  if (args.size() != 1 && args.size() != 3)
    throw std::runtime_error("usage: guards FOLDER [profile|record|listen WHERE]");
  const std::string mode = args.size() == 3 ? args[1] : "";
  std::ofstream file;
  if (mode == "profile" || mode == "record") file.open(args[2], std::ios::binary);
  std::optional<DebuggerPort> port;
  if (mode == "listen") port.emplace(std::stoi(args[2]));

  const Module shipped = readModule(args[0] + "/fort.fbc");
  listNatives(shipped);
  Fort fort(shipped);
  const VM& vm = fort.vm();
  if (mode == "record") vm.check(fabula_record(vm, writeTo, &file));
  if (mode == "profile") vm.check(fabula_profile(vm, nanoseconds, nullptr));
  fort.muster();
  fort.sayWhoMoves();
  fort.playFrames(12);
  fort.breakOneGuard();
  fort.sayWhoMoves();
  fort.reload(readModule(args[0] + "/patch.fbc"));
  fort.sayWhoMoves();
  fort.fight();
  fort.loadCarts();
  fort.saveAndLoad();
  fort.playFrames(32);
  fort.sayMemory();
  if (port) awaitDebuggers(fort, *port);
  if (mode == "profile") {
    FabulaValue profile{};
    vm.check(fabula_get_profile(vm, FABULA_PROFILE_SPEEDSCOPE, &profile));
    file << profile.text;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
