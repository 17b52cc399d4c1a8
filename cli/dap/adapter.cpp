#include "cli/dap/adapter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "cli/console/status.hpp"
#include "cli/dap/engine_link.hpp"
#include "cli/dap/wishes.hpp"
#include "cli/rpc/channel.hpp"
#include "cli/rpc/json.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::cli {
namespace {

/// The code that runs is always thread 1, and each waiting task is another.
constexpr u32 kGameThread = 1, kFirstTaskThread = 2;

constexpr std::chrono::milliseconds kShortRun{100};

/// The protocol's word for a request that is to be made again once the game has stopped.
constexpr std::string_view kNotStopped = "notStopped";

class Adapter final : private Audience {
 public:
  Adapter(Console& console, const GameLoader& load) : channel_(console.out), files_(console.files), load_(load) {}

  void serve() {
    while (!done_) {
      if (waiting_.empty() && !receive(Channel::kForEver)) return;
      if (!session_ && memberOf(waiting_.front(), "command") == "setBreakpoints") putLaunchFirst();
      answerNext();
    }
  }

 private:
  /// What becomes of a request that comes while the game runs.
  enum class Meanwhile : u8 { Refused, Answered, EndsRun };
  struct Handler {
    Json (Adapter::*answer)(const Json&);
    Meanwhile meanwhile = Meanwhile::Refused;
  };

  static const Handler* handlerOf(const Json& request) {
    static const std::map<std::string, Handler, std::less<>> kHandlers = {
        {"initialize", {&Adapter::initialize}},
        {"launch", {&Adapter::launch}},
        {"attach", {&Adapter::attach}},
        {"configurationDone", {&Adapter::configured}},
        {"setBreakpoints", {&Adapter::wish<&Wishes::setLines>, Meanwhile::Answered}},
        {"setFunctionBreakpoints", {&Adapter::wish<&Wishes::setNames>, Meanwhile::Answered}},
        {"setDataBreakpoints", {&Adapter::wish<&Wishes::setWatches>, Meanwhile::Answered}},
        {"setExceptionBreakpoints", {&Adapter::nothing, Meanwhile::Answered}},
        {"dataBreakpointInfo", {&Adapter::dataInfo}},
        {"threads", {&Adapter::threads, Meanwhile::Answered}},
        {"stackTrace", {&Adapter::stackTrace}},
        {"scopes", {&Adapter::scopes}},
        {"variables", {&Adapter::variables}},
        {"setVariable", {&Adapter::setVariable}},
        {"evaluate", {&Adapter::evaluate}},
        {"exceptionInfo", {&Adapter::exceptionInfo}},
        {"source", {&Adapter::source, Meanwhile::Answered}},
        {"continue", {&Adapter::resume}},
        {"next", {&Adapter::stride<Stride::Kind::Next>}},
        {"stepIn", {&Adapter::stride<Stride::Kind::Step>}},
        {"stepOut", {&Adapter::stride<Stride::Kind::Finish>}},
        {"stepBack", {&Adapter::rewind<&Session::back>}},
        {"reverseContinue", {&Adapter::rewind<&Session::reverse>}},
        {"pause", {&Adapter::pause, Meanwhile::Answered}},
        {"restart", {&Adapter::restart, Meanwhile::EndsRun}},
        {"terminate", {&Adapter::terminate, Meanwhile::EndsRun}},
        {"disconnect", {&Adapter::disconnect, Meanwhile::EndsRun}}};
    const Json& command = memberOf(request, "command");
    const auto found = command.is_string() ? kHandlers.find(command.get_ref<const std::string&>()) : kHandlers.end();
    return found != kHandlers.end() ? &found->second : nullptr;
  }

  // ---- Messages

  bool receive(int milliseconds) {
    const std::optional<std::string> body = channel_.receive(milliseconds);
    if (body) waiting_.push_back(parseMessage(*body));
    return body.has_value();
  }

  /// A client's breakpoints race with its launch, and only a launched game can verify them.
  void putLaunchFirst() {
    constexpr int kGraceMilliseconds = 200;
    const auto launches = [](const Json& request) {
      return memberOf(request, "command") == "launch" || memberOf(request, "command") == "attach";
    };
    while (std::ranges::none_of(waiting_, launches)) {
      if (!receive(kGraceMilliseconds)) return;
    }
    const auto found = std::ranges::find_if(waiting_, launches);
    std::rotate(waiting_.begin(), found, std::next(found));
  }

  void send(Json message) {
    message["seq"] = ++sent_;
    channel_.send(textOfMessage(message));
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

  void answerNext() {
    const Json request = std::move(waiting_.front());
    waiting_.pop_front();
    const Json &command = memberOf(request, "command"), &type = memberOf(request, "type");
    if (!command.is_string() || type == "response") return;
    Json response{{"type", "response"}, {"request_seq", request.value("seq", Json(0))}, {"command", command}};
    try {
      const Handler* handler = handlerOf(request);
      if (handler == nullptr)
        throw DebugError(fmt::format("the request '{}' isn't supported", command.get<std::string>()));
      if (running_ && handler->meanwhile == Meanwhile::Refused) throw DebugError(std::string(kNotStopped));
      response["body"] = (this->*handler->answer)(memberOf(request, "arguments"));
      response["success"] = true;
    } catch (const std::exception& error) {
      afterwards_ = nullptr;
      response["success"] = false;
      response["message"] = error.what();
      response["body"] = {
          {"error",
           {{"id", 1},
            {"format", "{cause}"},
            {"showUser", command == "launch" || command == "attach" || command == "restart"},
            {"variables", {{"cause", error.what() == kNotStopped ? "the game is running" : error.what()}}}}}};
    }
    send(std::move(response));
    if (afterwards_) std::exchange(afterwards_, nullptr)();
  }

  // ---- Running

  /// Answers what has come while the game runs. A short run is left to end, for a client that doesn't wait for stops.
  bool interrupted() {
    if (std::chrono::steady_clock::now() < runsUntil_) return false;
    while (!pauses_ && !abandons_ && (!waiting_.empty() || receive(0))) {
      const Handler* handler = handlerOf(waiting_.front());
      abandons_ = handler != nullptr && handler->meanwhile == Meanwhile::EndsRun;
      if (!abandons_) answerNext();
    }
    abandons_ |= !pauses_ && waiting_.empty() && channel_.isClosed();
    return pauses_ || abandons_;
  }

  Session& session() {
    if (!session_) throw DebugError("no game has been launched");
    return *session_;
  }

  void stopped(std::string_view reason, Json more = Json::object()) {
    more.update({{"reason", reason}, {"threadId", kGameThread}, {"allThreadsStopped", true}});
    event("stopped", std::move(more));
  }

  void exit(ExitStatus status) {
    ended_ = true;
    event("exited", {{"exitCode", static_cast<int>(status)}});
    event("terminated");
  }

  void report(const Stop& stop) {
    constexpr std::string_view kAsking = "Waiting for input: type a play command in the debug console";
    if (!stop.note.empty()) say(stop.note, stop.kind == Stop::Kind::Error ? "stderr" : "console");
    switch (stop.kind) {
      case Stop::Kind::Breakpoint:
        return stopped(wishes_.isByName(stop.breakpoint) ? "function breakpoint" : "breakpoint",
                       {{"hitBreakpointIds", {stop.breakpoint}}});
      case Stop::Kind::Watch: return stopped("data breakpoint", {{"hitBreakpointIds", {stop.breakpoint}}});
      case Stop::Kind::Step: return stopped("step");
      case Stop::Kind::Pause: return stopped("pause");
      case Stop::Kind::Oldest: return stopped("entry");
      case Stop::Kind::Error:
        if (!debugs_) return exit(ExitStatus::GameProblem);
        return stopped("exception", {{"text", session_->machine().failure()->message}});
      case Stop::Kind::Input:
        if (debugs_) return stopped("pause", {{"description", kAsking}});
        return textIn(launch_, "input").empty() ? say(std::string(kAsking)) : exit(ExitStatus::Fine);
      case Stop::Kind::EndOfRecord:
        if (debugs_ && !attached_) return stopped("pause", {{"description", "The record ends here"}});
        return exit(ExitStatus::Fine);
      case Stop::Kind::Quit: return exit(ExitStatus::Fine);
    }
  }

  void run(const std::function<Stop()>& go) {
    forget();
    runsUntil_ = std::chrono::steady_clock::now() + kShortRun;
    pauses_ = abandons_ = false;
    running_ = true;
    try {
      const Stop stop = go();
      if (!abandons_) report(stop);
    } catch (const DebugError& error) {
      say(error.what(), "stderr");
      if (debugs_) stopped("pause");
      if (!debugs_ && !textIn(launch_, "input").empty()) exit(ExitStatus::GameProblem);
    }
    running_ = false;
  }

  /// The response comes first, then whatever running brings.
  Json thenRun(std::function<Stop()> go) {
    session();
    if (ended_) throw DebugError("the game has ended");
    started_ = true;
    afterwards_ = [this, go = std::move(go)] { run(go); };
    return Json::object();
  }

  /// There is no way forwards from a runtime error, unless an engine has taken one.
  Json thenRunOn(std::function<Stop()> go) {
    thenRun(std::move(go));
    if (session_->machine().failure() && !session_->goesOnAfterError())
      afterwards_ = [this] { exit(ExitStatus::GameProblem); };
    return Json::object();
  }

  void forget() {
    variables_.clear();
    firstFrame_ += static_cast<u32>(frames_.size());
    frames_.clear();
    places_.refresh();
  }

  /// None for the running code.
  TaskId taskOf(const Json& arguments) {
    const u32 thread = countIn(arguments, "threadId");
    if (thread < kFirstTaskThread) return {};
    for (const debug::Waiter& waiter : session().inspector().waiters()) {
      if (kFirstTaskThread + waiter.task.index == thread) return waiter.task;
    }
    throw DebugError(fmt::format("there is no thread {}", thread));
  }

  Json resume(const Json&) {
    thenRunOn([this] { return session_->resume(); });
    return {{"allThreadsContinued", true}};
  }

  template <Stride::Kind kKind>
  Json stride(const Json& arguments) {
    return thenRunOn([this, task = taskOf(arguments)] { return session_->stride(kKind, task); });
  }

  template <Stop (Session::*kGo)()>
  Json rewind(const Json&) {
    return thenRun([this] { return ((*session_).*kGo)(); });
  }

  Json pause(const Json&) {
    pauses_ = true;
    return Json::object();
  }

  // ---- Starting and ending

  Json nothing(const Json&) { return Json::object(); }

  Json initialize(const Json& arguments) {
    places_.agree(arguments);
    invalidates_ = memberOf(arguments, "supportsInvalidatedEvent") == true;
    Json supported;
    for (const char* name :
         {"ConfigurationDoneRequest", "ConditionalBreakpoints", "HitConditionalBreakpoints", "LogPoints",
          "FunctionBreakpoints", "DataBreakpoints", "StepBack", "SetVariable", "EvaluateForHovers", "ClipboardContext",
          "DelayedStackTraceLoading", "ExceptionInfoRequest", "RestartRequest", "TerminateRequest"}) {
      supported[std::string("supports") + name] = true;
    }
    // Clients may set breakpoints before they launch, so those wait for the game.
    afterwards_ = [this] { event("initialized"); };
    return supported;
  }

  Json launch(const Json& arguments) {
    if (session_) throw DebugError("a game has been launched already");
    return open(arguments);
  }

  Json attach(const Json& arguments) {
    if (session_) throw DebugError("a game has been launched already");
    attached_ = true;
    try {
      return open(arguments);
    } catch (const std::exception&) {
      attached_ = false;
      throw;
    }
  }

  Json restart(const Json& arguments) {
    session();
    if (attached_) throw DebugError("only its engine can restart this game");
    const Json& latest = memberOf(arguments, "arguments");
    try {
      return open(latest.is_object() ? latest : Json(launch_));
    } catch (const std::exception&) {
      if (std::exchange(abandons_, false)) stopped("pause");  // The old game stays, where this request caught it.
      throw;
    }
  }

  Json open(const Json& arguments) {
    const std::string program = places_.pathOf(textIn(arguments, "program"));
    if (program.empty())
      throw DebugError(fmt::format("'{}' needs a 'program': a game's folder, source file or module",
                                   attached_ ? "attach" : "launch"));
    Session::Setup setup{.replay = replayFor(arguments, program), .interrupted = [this] { return interrupted(); }};
    if (!setup.replay) setup.game = load_(program);
    if (const Json& seed = memberOf(arguments, "seed"); !seed.is_null()) {
      if (!seed.is_number_unsigned()) throw DebugError("'seed' must be a whole number");
      setup.options.seed = seed.get<u64>();
    }
    if (const std::string language = textIn(arguments, "language"); !language.empty()) {
      if (!languageTag(language)) throw DebugError("'language': " + whyNoLanguageTag(language));
      setup.options.language = *languageTag(language);
    }
    if (const std::string input = places_.pathOf(textIn(arguments, "input")); !input.empty()) {
      if (input == "-") throw DebugError("'input' must be a file");
      setup.input = std::make_unique<PlayReader>(input);
    }
    setup.patching = {.rebuild = [this, program] { return rebuild(program); },
                      .tell = [this](const std::string& line) { say(line, "stderr"); }};
    session_ = std::make_unique<Session>(std::move(setup), static_cast<Audience&>(*this), files_);
    session_->breakpoints().log = [this](const std::string& line) { say(line); };
    launch_ = arguments;
    debugs_ = memberOf(arguments, "noDebug") != true;
    started_ = ended_ = abandons_ = false;
    forget();
    afterwards_ = [this] {
      placeBreakpoints();
      startIfReady();
    };
    return Json::object();
  }

  std::unique_ptr<Replay> replayFor(const Json& arguments, const std::string& program) {
    constexpr u32 kHighestPort = 65535;
    Replay::Sources sources{[this, program] { return rebuild(program); },
                            [this](const std::string& line) { say(line, "stderr"); }};
    if (attached_) {
      const u32 port = countIn(arguments, "port");
      if (port == 0 || port > kHighestPort) throw DebugError("'attach' needs the 'port' at which the engine listens");
      return std::make_unique<Replay>(connectToEngine(static_cast<u16>(port)), std::move(sources));
    }
    const std::string record = places_.pathOf(textIn(arguments, "replay"));
    return record.empty() ? nullptr : std::make_unique<Replay>(readSaveFile(record), std::move(sources));
  }

  void placeBreakpoints() {
    const Json all = debugs_ ? wishes_.placeIn(session_.get()) : wishes_.placeIn(nullptr, "debugging is off");
    for (const Json& each : all) event("breakpoint", {{"reason", "changed"}, {"breakpoint", each}});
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
    run([this] {
      if (!debugs_ || memberOf(launch_, "stopOnEntry") != true) return session_->resume();
      Stop first = session_->stride(Stride::Kind::Step);
      if (first.kind == Stop::Kind::Step || first.kind == Stop::Kind::Input) first.kind = Stop::Kind::Oldest;
      return first;
    });
  }

  Json terminate(const Json&) {
    if (!std::exchange(ended_, true)) afterwards_ = [this] { event("terminated"); };
    return Json::object();
  }

  Json disconnect(const Json&) {
    done_ = true;
    return Json::object();
  }

  // ---- Looking at a stopped game

  template <Json (Wishes::*kSet)(const Json&)>
  Json wish(const Json& arguments) {
    return (wishes_.*kSet)(arguments);
  }

  Variables::Frame frameOf(const Json& arguments) const {
    const u32 id = countIn(arguments, "frameId");
    if (id == 0) return std::nullopt;
    if (id - firstFrame_ >= frames_.size()) throw DebugError("this frame is no longer current");
    return frames_[id - firstFrame_];
  }

  /// The variable that a request names within a scope.
  Variables::Row rowOf(const Json& arguments) {
    Variables::Row row =
        variables_.rowNamed(session(), countIn(arguments, "variablesReference"), textIn(arguments, "name"));
    if (row.expression.empty()) throw DebugError(fmt::format("'{}' is no variable of the game", row.name));
    return row;
  }

  Json dataInfo(const Json& arguments) {
    try {
      const Variables::Row row =
          countIn(arguments, "variablesReference") != 0
              ? rowOf(arguments)
              : Variables::Row{.expression = textIn(arguments, "name"), .frame = frameOf(arguments)};
      const std::string id = wishes_.idOfWatch(session(), row.expression, row.frame);
      return {{"dataId", id}, {"description", id}, {"accessTypes", {"write"}}};
    } catch (const DebugError& error) {
      return {{"dataId", nullptr}, {"description", error.what()}};
    }
  }

  Json threads(const Json&) {
    Json list = Json::array({{{"id", kGameThread}, {"name", "game"}}});
    for (const debug::Waiter& waiter : session_ ? session_->inspector().waiters() : std::vector<debug::Waiter>()) {
      list.push_back({{"id", kFirstTaskThread + waiter.task.index},
                      {"name", fmt::format("{} waits for {}", waiter.name, waiter.reason)}});
    }
    return {{"threads", std::move(list)}};
  }

  Json source(const Json& arguments) {
    const u32 reference = countIn(memberOf(arguments, "source"), "sourceReference");
    return {{"content",
             places_.textOf(session().module(), reference != 0 ? reference : countIn(arguments, "sourceReference"))}};
  }

  Json stackTrace(const Json& arguments) {
    const TaskId task = taskOf(arguments);
    std::vector<debug::Call> calls = task ? session().inspector().waitingCalls(task) : session().calls();
    const std::optional<Failure>& failure = session_->machine().failure();
    if (calls.empty())
      calls.push_back({failure ? "(the error)" : "(waiting for input)", failure ? failure->location : Location()});
    const std::size_t first = countIn(arguments, "startFrame"), levels = countIn(arguments, "levels");
    Json list = Json::array();
    for (std::size_t at = first; at < calls.size() && (levels == 0 || at - first < levels); ++at) {
      Json frame{{"id", firstFrame_ + frames_.size()}, {"name", calls[at].routine}, {"line", 0}, {"column", 0}};
      if (calls[at].location.file != kNone) frame.update(places_.placeOf(session_->module(), calls[at].location));
      frames_.push_back(calls[at]);
      list.push_back(std::move(frame));
    }
    return {{"stackFrames", std::move(list)}, {"totalFrames", calls.size()}};
  }

  Json exceptionInfo(const Json&) {
    const std::optional<Failure>& failure = session().machine().failure();
    if (!failure) throw DebugError("the game hasn't stopped at an error");
    return {{"exceptionId", failure->never ? "never" : "runtime error"},
            {"description", failure->message},
            {"breakMode", "always"},
            {"details", {{"message", failure->message}, {"stackTrace", formatFailure(session_->module(), *failure)}}}};
  }

  Json scopes(const Json& arguments) {
    const Variables::Frame frame = frameOf(arguments);
    if (!frame) throw DebugError("'scopes' needs a 'frameId'");
    const auto scope = [](const char* name, u32 number) {
      return Json{{"name", name}, {"variablesReference", number}, {"expensive", false}};
    };
    Json locals = scope("Locals", variables_.addLocals(*frame));
    locals["presentationHint"] = "locals";
    return {{"scopes", Json::array({std::move(locals), scope("Globals", variables_.addGlobals())})}};
  }

  static Json valueOf(const Variables::Row& row, const char* key) {
    Json value{{key, row.value}, {"type", row.type}, {"variablesReference", row.children}};
    if (row.indexed > 0) value["indexedVariables"] = row.indexed;
    return value;
  }

  Json variables(const Json& arguments) {
    const u32 number = countIn(arguments, "variablesReference");
    Json list = Json::array();
    if (memberOf(arguments, "filter") == (variables_.isIndexed(session(), number) ? "named" : "indexed"))
      return {{"variables", std::move(list)}};
    for (const Variables::Row& row :
         variables_.rows(session(), number, countIn(arguments, "start"), countIn(arguments, "count"))) {
      Json& shown = list.emplace_back(valueOf(row, "value"));
      shown["name"] = row.name;
      if (!row.expression.empty()) shown["evaluateName"] = row.expression;
    }
    return {{"variables", std::move(list)}};
  }

  void assign(const std::string& text, const Variables::Frame& frame) {
    session().assign(text, frame ? &*frame : nullptr);
    variables_.refresh();
    if (invalidates_) afterwards_ = [this] { event("invalidated", {{"areas", {"variables"}}}); };
  }

  Json setVariable(const Json& arguments) {
    const Variables::Row row = rowOf(arguments);
    assign(fmt::format("{} = {}", row.expression, textIn(arguments, "value")), row.frame);
    return valueOf(rowOf(arguments), "value");
  }

  bool isPlayCommand(const std::string& text) {
    const std::string word = text.substr(0, text.find(' '));
    return findKeyword(word) != nullptr || (word != text && session().player().verbs().has(word));
  }

  Json evaluate(const Json& arguments) {
    std::string text = textIn(arguments, "expression");
    const std::string context = textIn(arguments, "context");
    const Variables::Frame frame = frameOf(arguments);
    const bool console = context.empty() || context == "repl";
    Json silence{{"result", ""}, {"variablesReference", 0}};
    if (console && text.starts_with("print ")) text.erase(0, 6);
    if (console && text.starts_with("set ") && text.find('=') != std::string::npos) {
      assign(text.substr(4), frame);
      return silence;
    }
    try {
      return valueOf(variables_.evaluate(session(), text, frame, context == "clipboard"), "result");
    } catch (const DebugError&) {
      if (!console || !isPlayCommand(text)) throw;
    }
    text == "reload" ? reload() : play(text);
    return silence;
  }

  void reload() {
    session().reload();
    forget();
    afterwards_ = [this] {
      placeBreakpoints();
      if (debugs_) stopped("pause");
    };
  }

  void play(const std::string& line) {
    thenRun([this, line] {
      if (debugs_) event("continued", {{"threadId", kGameThread}, {"allThreadsContinued", true}});
      return session_->play(line).value_or(Stop{debugs_ ? Stop::Kind::Pause : Stop::Kind::Input});
    });
  }

  Channel channel_;
  Destinations& files_;
  const GameLoader& load_;
  std::deque<Json> waiting_;
  std::function<void()> afterwards_;
  u64 sent_ = 0;

  Json launch_;
  std::unique_ptr<Session> session_;
  Places places_;
  Wishes wishes_{places_};
  Variables variables_;
  std::vector<debug::Call> frames_;
  u32 firstFrame_ = 1;  ///< The id of the first of those. None is used twice.

  std::chrono::steady_clock::time_point runsUntil_;
  bool running_ = false, pauses_ = false, abandons_ = false;
  bool invalidates_ = false, debugs_ = true, configured_ = false, started_ = false, ended_ = false, done_ = false;
  bool attached_ = false;
};

}  // namespace

void serveDebugAdapter(Console& console, const GameLoader& load) { Adapter(console, load).serve(); }

}  // namespace fabula::cli
