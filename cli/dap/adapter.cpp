#include "cli/dap/adapter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "cli/console/status.hpp"
#include "cli/dap/channel.hpp"
#include "cli/dap/variables.hpp"
#include "compiler/driver/module_sources.hpp"

namespace fabula::cli {
namespace {

using Json = nlohmann::json;

/// The code that runs is always thread 1, and each waiting task is another.
constexpr i64 kGameThread = 1, kFirstTaskThread = 2;

constexpr std::chrono::milliseconds kShortRun{100};

Json commandOf(const Json& request) { return request.is_object() ? request.value("command", Json()) : Json(); }

class Adapter final : private Audience {
 public:
  Adapter(Console& console, const GameLoader& load) : channel_(console.out), files_(console.files), load_(load) {}

  void serve() {
    while (!done_) {
      if (waiting_.empty()) {
        const std::optional<std::string> body = channel_.receive(Channel::kForEver);
        if (!body) return;
        waiting_.push_back(Json::parse(*body, nullptr, false));
      }
      if (!session_ && commandOf(waiting_.front()) == "setBreakpoints") putLaunchFirst();
      const Json request = std::move(waiting_.front());
      waiting_.pop_front();
      if (request.is_object()) answer(request);
    }
  }

 private:
  using Handler = Json (Adapter::*)(const Json&);

  /// A client's breakpoints race with its launch, and only a launched game can verify them.
  void putLaunchFirst() {
    constexpr int kGraceMilliseconds = 200;
    const auto launches = [](const Json& request) { return commandOf(request) == "launch"; };
    while (std::ranges::none_of(waiting_, launches)) {
      const std::optional<std::string> body = channel_.receive(kGraceMilliseconds);
      if (!body) return;
      waiting_.push_back(Json::parse(*body, nullptr, false));
    }
    const auto found = std::ranges::find_if(waiting_, launches);
    std::rotate(waiting_.begin(), found, std::next(found));
  }

  void send(Json message) {
    message["seq"] = ++sent_;
    channel_.send(message.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  void event(std::string_view name, Json body = Json::object()) {
    send({{"type", "event"}, {"event", name}, {"body", std::move(body)}});
  }
  void say(const std::string& line, std::string_view category = "console") {
    event("output", {{"category", category}, {"output", line + '\n'}});
  }

  void effect(const Effect& effect) override { say(textOf(effect), "stdout"); }
  void describe(Micros, const std::vector<std::string>& lines) override {
    for (const std::string& line : lines) say(line, "stdout");
  }

  void answer(const Json& request) {
    static const std::map<std::string, Handler, std::less<>> kHandlers = {
        {"initialize", &Adapter::initialize},
        {"launch", &Adapter::launch},
        {"configurationDone", &Adapter::configured},
        {"setBreakpoints", &Adapter::setLines},
        {"setFunctionBreakpoints", &Adapter::setStatesAndEvents},
        {"setExceptionBreakpoints", &Adapter::nothing},
        {"dataBreakpointInfo", &Adapter::dataInfo},
        {"setDataBreakpoints", &Adapter::setWatches},
        {"threads", &Adapter::threads},
        {"stackTrace", &Adapter::stackTrace},
        {"scopes", &Adapter::scopes},
        {"variables", &Adapter::variables},
        {"setVariable", &Adapter::setVariable},
        {"evaluate", &Adapter::evaluate},
        {"source", &Adapter::source},
        {"pause", &Adapter::nothing},
        {"terminate", &Adapter::terminate},
        {"disconnect", &Adapter::disconnect}};
    Json response{{"type", "response"},
                  {"request_seq", request.value("seq", Json(0))},
                  {"command", request.value("command", Json(""))},
                  {"success", true}};
    try {
      const auto command = response["command"].get<std::string>();
      const auto handler = kHandlers.find(command);
      response["body"] = handler != kHandlers.end()
                             ? (this->*handler->second)(request.value("arguments", Json::object()))
                             : move(command);
    } catch (const std::exception& error) {
      afterwards_ = nullptr;
      response["success"] = false;
      response["message"] = error.what();
      response["body"] = {{"error",
                           {{"id", 1},
                            {"format", "{cause}"},
                            {"showUser", response["command"] == "launch"},
                            {"variables", {{"cause", error.what()}}}}}};
    }
    send(std::move(response));
    if (afterwards_) std::exchange(afterwards_, nullptr)();
  }

  /// While the game runs, requests wait their turn; one that ends or pauses it interrupts it. A short run is left to
  /// end.
  bool interrupted() {
    if (std::chrono::steady_clock::now() < runsUntil_) return false;
    while (const std::optional<std::string> body = channel_.receive(0))
      waiting_.push_back(Json::parse(*body, nullptr, false));
    // An editor asks for the threads before it offers to pause one.
    for (; !waiting_.empty() && commandOf(waiting_.front()) == "threads"; waiting_.pop_front())
      answer(waiting_.front());
    return std::ranges::any_of(waiting_, [](const Json& request) {
      const Json command = commandOf(request);
      return command == "pause" || command == "disconnect" || command == "terminate";
    });
  }

  Session& session() {
    if (!session_) throw DebugError("no game has been launched");
    return *session_;
  }

  void stopped(std::string_view reason, Json more = Json::object()) {
    more.update({{"reason", reason}, {"threadId", kGameThread}, {"allThreadsStopped", true}});
    event("stopped", std::move(more));
  }

  void report(const Stop& stop) {
    if (!stop.note.empty()) say(stop.note, stop.kind == Stop::Kind::Error ? "stderr" : "console");
    switch (stop.kind) {
      case Stop::Kind::Breakpoint: return stopped("breakpoint", {{"hitBreakpointIds", {stop.breakpoint}}});
      case Stop::Kind::Watch: return stopped("data breakpoint", {{"hitBreakpointIds", {stop.breakpoint}}});
      case Stop::Kind::Step: return stopped("step");
      case Stop::Kind::Pause: return stopped("pause");
      case Stop::Kind::Oldest: return stopped("entry");
      case Stop::Kind::Error: return stopped("exception", {{"text", session_->machine().failure()->message}});
      case Stop::Kind::Input:
        return stopped("pause", {{"description", "Waiting for input: type a play command in the debug console"}});
      case Stop::Kind::Quit: event("exited", {{"exitCode", 0}}); return event("terminated");
    }
  }

  /// The response comes first, then whatever running brings.
  void thenRun(std::function<std::optional<Stop>()> run) {
    afterwards_ = [this, run = std::move(run)] {
      forget();
      runsUntil_ = std::chrono::steady_clock::now() + kShortRun;
      try {
        if (const std::optional<Stop> stop = run()) report(*stop);
      } catch (const DebugError& error) {
        say(error.what(), "stderr");
        stopped("pause");
      }
    };
  }

  void forget() {
    variables_.clear();
    frames_.clear();
    onDisk_.clear();
  }

  Json move(const std::string& command) {
    static const std::map<std::string, Stop (*)(Session&), std::less<>> kMoves = {
        {"continue", [](Session& game) { return game.resume(); }},
        {"next", [](Session& game) { return game.stride(Stride::Kind::Next); }},
        {"stepIn", [](Session& game) { return game.stride(Stride::Kind::Step); }},
        {"stepOut", [](Session& game) { return game.stride(Stride::Kind::Finish); }},
        {"stepBack", [](Session& game) { return game.back(); }},
        {"reverseContinue", [](Session& game) { return game.reverse(); }}};
    const auto found = kMoves.find(command);
    if (found == kMoves.end()) throw DebugError(fmt::format("the request '{}' isn't supported", command));
    thenRun([&game = session(), go = found->second] { return go(game); });
    return command == "continue" ? Json{{"allThreadsContinued", true}} : Json::object();
  }

  Json nothing(const Json&) { return Json::object(); }

  Json initialize(const Json& arguments) {
    lineShift_ = arguments.value("linesStartAt1", true) ? 0 : 1;
    columnShift_ = arguments.value("columnsStartAt1", true) ? 0 : 1;
    Json supported;
    for (const char* name : {"ConfigurationDoneRequest", "ConditionalBreakpoints", "FunctionBreakpoints",
                             "DataBreakpoints", "StepBack", "SetVariable", "EvaluateForHovers", "TerminateRequest"}) {
      supported[std::string("supports") + name] = true;
    }
    // Clients may set breakpoints before they launch, so those wait for the game.
    afterwards_ = [this] { event("initialized"); };
    return supported;
  }

  Json launch(const Json& arguments) {
    if (session_) throw DebugError("a game has been launched already");
    if (!arguments.contains("program"))
      throw DebugError("'launch' needs a 'program': a game's folder, source file or module");
    const auto program = arguments["program"].get<std::string>();
    Session::Setup setup{.game = load_(program), .interrupted = [this] { return interrupted(); }};
    setup.options.seed = arguments.value("seed", u64{0});
    if (const std::string input = arguments.value("input", ""); !input.empty()) {
      if (input == "-") throw DebugError("'input' must be a file");
      setup.input = std::make_unique<PlayReader>(input);
    }
    setup.patching = {.rebuild = [this, program] { return rebuild(program); },
                      .tell = [this](const std::string& line) { say(line, "stderr"); }};
    stopsOnEntry_ = arguments.value("stopOnEntry", false);
    session_.emplace(std::move(setup), static_cast<Audience&>(*this), files_);
    afterwards_ = [this] {
      for (auto& [group, wanted] : groups_) {
        for (const Json& made : placeGroup(group)) event("breakpoint", {{"reason", "changed"}, {"breakpoint", made}});
      }
      startIfReady();
    };
    return Json::object();
  }

  std::shared_ptr<const Game> rebuild(const std::string& program) {
    try {
      return load_(program);
    } catch (const DebugError& error) {
      say(error.what(), "stderr");
      return nullptr;
    }
  }

  Json configured(const Json&) {
    configured_ = true;
    afterwards_ = [this] { startIfReady(); };
    return Json::object();
  }

  void startIfReady() {
    if (!session_ || !configured_ || std::exchange(started_, true)) return;
    thenRun([this]() -> std::optional<Stop> {
      if (!stopsOnEntry_) return session_->resume();
      Stop first = session_->stride(Stride::Kind::Step);
      if (first.kind == Stop::Kind::Step || first.kind == Stop::Kind::Input) first.kind = Stop::Kind::Oldest;
      return first;
    });
    std::exchange(afterwards_, nullptr)();
  }

  /// What one request sets, and the next of its kind replaces.
  struct Wanted {
    Breakpoint breakpoint;
    std::optional<debug::Call> call;
  };

  /// The lines of a file that has been edited since the module was built aren't the module's.
  void requireSameLines(const std::string& path) {
    const ModuleFile& file = session().module().files[session().breakpoints().findFile(path)];
    std::error_code ignored;
    if (!file.library && !isOnDisk(file) && std::filesystem::path(path).is_absolute() &&
        std::filesystem::exists(path, ignored)) {
      throw DebugError(fmt::format("'{}' has changed since the module was built", file.path));
    }
  }

  Json placeGroup(const std::string& group) {
    Json placed = Json::array();
    for (Wanted& wanted : groups_[group]) {
      Json made{{"id", wanted.breakpoint.number}, {"verified", false}};
      try {
        if (wanted.breakpoint.kind == Breakpoint::Kind::Line) requireSameLines(group);
        const Breakpoint added = session().breakpoints().add(wanted.breakpoint, wanted.call ? &*wanted.call : nullptr);
        made["verified"] = true;
        if (added.kind == Breakpoint::Kind::Line)
          made.update({{"line", added.line - lineShift_}, {"source", {{"path", group}}}});
      } catch (const DebugError& error) {
        made["message"] = error.what();
      }
      placed.push_back(std::move(made));
    }
    return placed;
  }

  Json replaceGroup(const std::string& group, std::vector<Wanted> wanted) {
    for (const Wanted& old : groups_[group]) {
      if (session_) session_->breakpoints().remove(old.breakpoint.number);
    }
    for (Wanted& each : wanted) each.breakpoint.number = ++lastBreakpoint_;
    groups_[group] = std::move(wanted);
    return {{"breakpoints", placeGroup(group)}};
  }

  Json setLines(const Json& arguments) {
    const Json& file = arguments.at("source");
    const auto path = (file.contains("path") ? file["path"] : file.at("name")).get<std::string>();
    std::vector<Wanted> wanted;
    for (const Json& each : arguments.value("breakpoints", Json::array())) {
      wanted.push_back(
          {{Breakpoint::Kind::Line, path, each.at("line").get<u32>() + lineShift_, each.value("condition", "")}});
    }
    return replaceGroup(path, std::move(wanted));
  }

  /// A "function breakpoint" is `Class.State`, or an event's name.
  Json setStatesAndEvents(const Json& arguments) {
    std::vector<Wanted> wanted;
    for (const Json& each : arguments.at("breakpoints")) {
      const auto name = each.at("name").get<std::string>();
      wanted.push_back(
          {{name.find('.') != std::string::npos ? Breakpoint::Kind::State : Breakpoint::Kind::Event, name}});
    }
    return replaceGroup("\nstates and events", std::move(wanted));
  }

  std::optional<debug::Call> callOf(const Json& arguments) const {
    if (!arguments.contains("frameId")) return std::nullopt;
    const auto index = arguments["frameId"].get<std::size_t>() - 1;
    if (index >= frames_.size()) throw DebugError("this frame is no longer current");
    return frames_[index];
  }

  /// The variable that a request names within a scope, and that scope's frame.
  std::pair<Variables::Row, std::optional<debug::Call>> rowNamed(const Json& arguments) {
    const auto number = arguments.at("variablesReference").get<std::size_t>();
    const auto name = arguments.at("name").get<std::string>();
    for (Variables::Row& row : variables_.rows(session(), number)) {
      if (row.name == name) return {std::move(row), variables_.scope(number).call};
    }
    throw DebugError(fmt::format("there is no variable '{}' here", name));
  }

  Json dataInfo(const Json& arguments) {
    auto expression = arguments.at("name").get<std::string>();
    std::optional<debug::Call> call = callOf(arguments);
    if (arguments.value("variablesReference", 0) != 0) {
      auto [row, scope] = rowNamed(arguments);
      expression = row.expression;
      call = std::move(scope);
    }
    dataFrames_[expression] = call && call->frame != kNone ? std::optional(call->frame) : std::nullopt;
    return {{"dataId", expression}, {"description", expression}, {"accessTypes", {"write"}}};
  }

  Json setWatches(const Json& arguments) {
    std::vector<Wanted> wanted;
    for (const Json& each : arguments.at("breakpoints")) {
      Wanted& watch = wanted.emplace_back(Wanted{{Breakpoint::Kind::Watch, each.at("dataId").get<std::string>()}});
      for (const debug::Call& call : session_ ? session_->calls() : std::vector<debug::Call>()) {
        if (call.frame == dataFrames_[watch.breakpoint.subject]) watch.call = call;
      }
    }
    return replaceGroup("\nwatches", std::move(wanted));
  }

  Json threads(const Json&) {
    Json list = Json::array({{{"id", kGameThread}, {"name", "game"}}});
    for (const debug::Waiter& waiter : session_ ? session_->inspector().waiters() : std::vector<debug::Waiter>()) {
      list.push_back({{"id", kFirstTaskThread + waiter.task.index},
                      {"name", fmt::format("{} waits for {}", waiter.name, waiter.reason)}});
    }
    return {{"threads", std::move(list)}};
  }

  /// Whether the editor would find the text that was compiled at the file's path.
  bool isOnDisk(const ModuleFile& file) {
    if (file.library || file.checksum == 0) return !file.library;
    const auto [known, added] = onDisk_.try_emplace(file.path);
    if (added) known->second = readUnchanged(file.path, file).has_value();
    return known->second;
  }

  /// Any other is served from the module, if that has it.
  Json sourceOf(u32 index) {
    const ModuleFile& file = session().module().files[index];
    const std::filesystem::path path(file.path);
    std::error_code ignored;
    if (!isOnDisk(file)) {
      return {{"name", file.path},
              {"sourceReference", index + 1},
              {"presentationHint", file.text.empty() ? "deemphasize" : "normal"}};
    }
    return {{"name", path.filename().string()},
            {"path", std::filesystem::absolute(path, ignored).lexically_normal().string()}};
  }

  Json source(const Json& arguments) {
    const std::vector<ModuleFile>& files = session().module().files;
    const auto index = arguments.at("sourceReference").get<std::size_t>() - 1;
    if (index >= files.size()) throw DebugError("there is no such source");
    if (files[index].text.empty()) throw DebugError(whyNoSource(files[index]));
    return {{"content", files[index].text}};
  }

  Json stackTrace(const Json& arguments) {
    const debug::Inspector inspector = session().inspector();
    const auto thread = arguments.at("threadId").get<i64>();
    std::vector<debug::Call> calls;
    if (thread == kGameThread) {
      calls = session_->calls();
      const std::optional<Failure>& failure = session_->machine().failure();
      if (calls.empty())
        calls.push_back({failure ? "(the error)" : "(waiting for input)", failure ? failure->location : Location()});
    }
    for (const debug::Waiter& waiter : thread == kGameThread ? std::vector<debug::Waiter>() : inspector.waiters()) {
      if (kFirstTaskThread + waiter.task.index == thread) calls = inspector.waitingCalls(waiter.task);
    }
    const std::size_t first = std::min(arguments.value("startFrame", std::size_t{0}), calls.size()),
                      levels = arguments.value("levels", std::size_t{0});
    Json list = Json::array();
    for (std::size_t at = first; at < calls.size() && (levels == 0 || at - first < levels); ++at) {
      const debug::Call& call = frames_.emplace_back(calls[at]);
      Json frame{{"id", frames_.size()}, {"name", call.routine}, {"line", 0}, {"column", 0}};
      if (call.location.file != kNone) {
        frame.update({{"source", sourceOf(call.location.file)},
                      {"line", call.location.line - lineShift_},
                      {"column", call.location.column - columnShift_}});
      }
      list.push_back(std::move(frame));
    }
    return {{"stackFrames", std::move(list)}, {"totalFrames", calls.size()}};
  }

  Json scopes(const Json& arguments) {
    const debug::Call call = callOf(arguments).value();
    const auto scope = [&](const char* name, Variables::Scope::Kind kind) {
      return Json{{"name", name}, {"variablesReference", variables_.add({kind, call})}, {"expensive", false}};
    };
    return {{"scopes", Json::array({scope("Locals", Variables::Scope::Kind::Locals),
                                    scope("Globals", Variables::Scope::Kind::Globals)})}};
  }

  Json variables(const Json& arguments) {
    Json list = Json::array();
    for (const Variables::Row& row :
         variables_.rows(session(), arguments.at("variablesReference").get<std::size_t>())) {
      list.push_back({{"name", row.name},
                      {"value", row.value},
                      {"type", row.type},
                      {"evaluateName", row.expression},
                      {"variablesReference", row.children}});
    }
    return {{"variables", std::move(list)}};
  }

  Json valueOf(const std::string& expression, const std::optional<debug::Call>& call, const char* key) {
    const debug::Named named = session().inspect(expression, call ? &*call : nullptr);
    const Variables::Row row = variables_.rowOf(session(), named, expression, call);
    return {{key, row.value}, {"type", row.type}, {"variablesReference", row.children}};
  }

  Json setVariable(const Json& arguments) {
    const auto [row, call] = rowNamed(arguments);
    session().assign(fmt::format("{} = {}", row.expression, arguments.at("value").get<std::string>()),
                     call ? &*call : nullptr);
    return valueOf(row.expression, call, "value");
  }

  bool isPlayCommand(const std::string& text) {
    const std::string word = text.substr(0, text.find(' '));
    return findKeyword(word) != nullptr || (word != text && session().player().verbs().has(word));
  }

  Json evaluate(const Json& arguments) {
    auto text = arguments.at("expression").get<std::string>();
    const std::optional<debug::Call> call = callOf(arguments);
    const bool console = arguments.value("context", "repl") == "repl";
    if (console && text.starts_with("print ")) text.erase(0, 6);
    if (console && text.starts_with("set ") && text.find('=') != std::string::npos) {
      session().assign(text.substr(4), call ? &*call : nullptr);
      return {{"result", ""}, {"variablesReference", 0}};
    }
    try {
      return valueOf(text, call, "result");
    } catch (const DebugError&) {
      if (!console || !isPlayCommand(text)) throw;
    }
    if (text == "reload") {
      forget();
      for (const std::string& line : session().reload()) say(line);
      afterwards_ = [this] { stopped("pause"); };
    } else {
      thenRun([this, text] {
        event("continued", {{"threadId", kGameThread}, {"allThreadsContinued", true}});
        return session_->play(text).value_or(Stop{Stop::Kind::Pause});
      });
    }
    return {{"result", ""}, {"variablesReference", 0}};
  }

  Json terminate(const Json&) {
    afterwards_ = [this] { event("terminated"); };
    return Json::object();
  }

  Json disconnect(const Json&) {
    done_ = true;
    return Json::object();
  }

  Channel channel_;
  Destinations& files_;
  const GameLoader& load_;
  std::optional<Session> session_;
  std::deque<Json> waiting_;
  std::function<void()> afterwards_;
  std::map<std::string, std::vector<Wanted>> groups_;
  std::map<std::string, std::optional<u32>> dataFrames_;
  std::vector<debug::Call> frames_;
  std::map<std::string, bool> onDisk_;
  Variables variables_;
  std::chrono::steady_clock::time_point runsUntil_;
  u64 sent_ = 0;
  u32 lastBreakpoint_ = 0, lineShift_ = 0, columnShift_ = 0;
  bool stopsOnEntry_ = false, configured_ = false, started_ = false, done_ = false;
};

}  // namespace

void serveDebugAdapter(Console& console, const GameLoader& load) { Adapter(console, load).serve(); }

}  // namespace fabula::cli
