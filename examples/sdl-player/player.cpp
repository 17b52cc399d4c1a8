// Shows an adventure in simple shapes. Click a verb and then one or two things, or an option, or the floor.
// A click skips a line.
#include <SDL.h>
#include <SDL2_gfxPrimitives.h>

#include <algorithm>
#include <fabula/fabula.hpp>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <vector>

namespace {

constexpr int kWidth = 640, kHeight = 500, kPanelTop = 410, kGlyph = 8, kRow = 18;
constexpr SDL_Color kWall{34, 32, 52, 255}, kFloor{96, 84, 74, 255}, kPanel{16, 16, 24, 255};
constexpr SDL_Color kText{235, 235, 225, 255}, kPerson{240, 180, 80, 255}, kThing{110, 180, 200, 255};

std::span<const FabulaValue> itemsOf(const FabulaValue& list) { return {list.items, list.size}; }
const FabulaValue& member(const FabulaValue& record, const char* key) { return *fabula_member(&record, key); }

class Player {
 public:
  Player(const FabulaModule* module, SDL_Renderer* renderer) : renderer_(renderer), vm_(module, config()) {
    check(fabula_start(vm_));
  }

  bool isRunning() const { return running_; }

  void advance(int64_t duration) {
    check(fabula_advance(vm_, duration));
    while (running_ && !lines_.empty() && lines_.front().end <= fabula_now(vm_)) endLine();
  }

  void click(SDL_Point at) {
    if (!lines_.empty()) return endLine();
    const auto hit = std::find_if(targets_.rbegin(), targets_.rend(),
                                  [&](const Target& target) { return SDL_PointInRect(&at, &target.area); });
    if (busy_ && (hit == targets_.rend() || hit->option == 0)) return;
    if (hit == targets_.rend()) {
      const FabulaStatus status = at.y < kPanelTop ? fabula_walk(vm_, at.x, at.y) : FABULA_REFUSED;
      if (status == FABULA_REFUSED) return;
      caption_.clear();
      return check(status);
    }
    const FabulaStatus status =
        hit->option > 0 ? fabula_answer(vm_, fabula_int(hit->option)) : fabula_click(vm_, hit->name.c_str());
    if (status == FABULA_REFUSED) {
      caption_ = fabula_error(vm_);
      return;
    }
    check(status);
    caption_ = hit->startsSentence ? hit->name : caption_ + " " + hit->name;
  }

  void draw() {
    FabulaValue view{};
    check(fabula_look(vm_, &view));
    busy_ = member(view, "busy").integer != 0;
    targets_.clear();
    box({0, 0, kWidth, kHeight}, kWall);
    for (const FabulaValue& outline : itemsOf(member(view, "floor"))) polygon(outline, kFloor);
    for (const FabulaValue& outline : itemsOf(member(view, "holes"))) polygon(outline, kWall);
    for (const FabulaValue& thing : itemsOf(member(view, "things"))) drawThing(thing);
    drawPanel(view);

    int y = kRow;
    if (const char* room = member(view, "room").text) write(kGlyph, y, room, kThing);
    for (const Line& line : lines_) paragraph(y, line.text, kText);
    int number = 0;
    for (const FabulaValue& option : itemsOf(member(view, "options"))) {
      const int top = y + kRow;
      paragraph(y, std::string("> ") + option.text, kPerson);
      targets_.push_back({{0, top - 4, kWidth, y + kRow - top}, "", true, ++number});
    }
    SDL_RenderPresent(renderer_);
  }

 private:
  struct Line {
    FabulaRequest request;
    int64_t end;
    std::string text;
  };
  struct Target {
    SDL_Rect area;
    std::string name;
    bool startsSentence = false;
    int option = 0;
  };

  // Lines are taken over, so that a click can end one early. Walks are left to the VM.
  FabulaConfig config() {
    FabulaConfig made{};
    made.user = this;
    made.take_over = [](FabulaVM*, void* user, const FabulaOffer* offer) {
      const FabulaEffect& line = offer->effect;
      if (std::string_view(line.name) != "sayLine" || line.args[1].text == nullptr) return false;
      std::vector<Line>& lines = static_cast<Player*>(user)->lines_;
      const int64_t end = line.time + offer->duration;
      lines.insert(std::ranges::upper_bound(lines, end, {}, &Line::end),
                   {offer->request, end, std::string(line.args[0].text) + ": " + line.args[1].text});
      return true;
    };
    made.cancel = [](FabulaVM*, void* user, FabulaRequest request) {
      std::erase_if(static_cast<Player*>(user)->lines_, [&](const Line& line) { return line.request == request; });
    };
    return made;
  }

  void check(FabulaStatus status) { running_ = vm_.check(status) && running_; }

  void endLine() {
    const FabulaRequest request = lines_.front().request;
    lines_.erase(lines_.begin());
    check(fabula_finish(vm_, request, nullptr));
  }

  void drawThing(const FabulaValue& thing) {
    const FabulaPoint at = member(thing, "position").point;
    const bool character = member(thing, "character").integer != 0;
    const int height = character ? 48 : 24;
    const SDL_Rect area{static_cast<int>(at.x) - 12, static_cast<int>(at.y) - height, 24, height};
    const std::string name = member(thing, "name").text;
    box(area, character ? kPerson : kThing);
    write(area.x + 12 - kGlyph * static_cast<int>(name.size()) / 2, area.y - 12, name, kText);
    targets_.push_back({area, name});
  }

  void drawPanel(const FabulaValue& view) {
    box({0, kPanelTop, kWidth, kHeight - kPanelTop}, kPanel);
    write(kGlyph, kPanelTop + kGlyph, member(view, "over").integer != 0 ? "The end." : caption_, kText);
    for (const bool verbs : {true, false}) {
      int x = kGlyph;
      const int y = kPanelTop + (verbs ? 36 : 64);
      for (const FabulaValue& word : itemsOf(member(view, verbs ? "verbs" : "inventory"))) {
        const int width = kGlyph * static_cast<int>(word.size + 2);
        targets_.push_back({{x, y - 6, width - 4, 20}, word.text, verbs});
        box(targets_.back().area, kWall);
        write(x + 6, y, word.text, verbs ? kPerson : kThing);
        x += width;
      }
    }
  }

  void box(SDL_Rect area, SDL_Color colour) {
    SDL_SetRenderDrawColor(renderer_, colour.r, colour.g, colour.b, colour.a);
    SDL_RenderFillRect(renderer_, &area);
  }

  void polygon(const FabulaValue& outline, SDL_Color colour) {
    std::vector<Sint16> xs, ys;
    for (const FabulaValue& corner : itemsOf(outline)) {
      xs.push_back(static_cast<Sint16>(corner.point.x));
      ys.push_back(static_cast<Sint16>(corner.point.y));
    }
    filledPolygonRGBA(renderer_, xs.data(), ys.data(), static_cast<int>(xs.size()), colour.r, colour.g, colour.b, 255);
  }

  void write(int x, int y, const std::string& text, SDL_Color colour) {
    stringRGBA(renderer_, static_cast<Sint16>(x), static_cast<Sint16>(y), text.c_str(), colour.r, colour.g, colour.b,
               255);
  }

  /// On the rows after `y`, which it moves down.
  void paragraph(int& y, const std::string& text, SDL_Color colour) {
    constexpr size_t kColumns = kWidth / kGlyph - 2;
    for (size_t at = 0; at < text.size();) {
      size_t end = text.size() - at <= kColumns ? text.size() : text.rfind(' ', at + kColumns);
      if (end == std::string::npos || end <= at) end = at + kColumns;
      write(kGlyph, y += kRow, text.substr(at, end - at), colour);
      at = end;
    }
  }

  SDL_Renderer* renderer_;
  bool running_ = true, busy_ = false;
  std::vector<Line> lines_;  ///< The first ends soonest.
  std::vector<Target> targets_;
  std::string caption_;
  fabula::embed::VM vm_;
};

void play(const char* path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("it can't be read");
  const fabula::embed::Module module(std::string(std::istreambuf_iterator<char>(file), {}));

  SDL_Window* window = nullptr;
  SDL_Renderer* renderer = nullptr;
  if (SDL_Init(SDL_INIT_VIDEO) != 0 || SDL_CreateWindowAndRenderer(kWidth, kHeight, 0, &window, &renderer) != 0) {
    throw std::runtime_error(SDL_GetError());
  }
  SDL_SetWindowTitle(window, path);

  Player player(module, renderer);
  for (Uint64 before = SDL_GetTicks64(); player.isRunning(); SDL_Delay(16)) {
    player.draw();
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (event.type == SDL_QUIT) return;
      if (event.type == SDL_MOUSEBUTTONDOWN) player.click({event.button.x, event.button.y});
    }
    const Uint64 now = SDL_GetTicks64();
    player.advance(static_cast<int64_t>(now - before) * 1000);
    before = now;
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: player GAME.fbc\n";
    return 2;
  }
  int status = 0;
  try {
    play(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << argv[1] << ": " << error.what() << '\n';
    status = 1;
  }
  SDL_Quit();
  return status;
}
