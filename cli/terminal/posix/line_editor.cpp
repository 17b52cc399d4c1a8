#include "cli/terminal/line_editor.hpp"

#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdio>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

constexpr int kHistoryLines = 1000;
constexpr std::size_t kMostOffered = 200;

/// libedit decodes keys by the locale's character type. Nothing else in the program consults it.
void assumeUtf8() {
  for (const char* name : {"C.UTF-8", "en_US.UTF-8", "UTF-8"}) {
    if (std::setlocale(LC_CTYPE, name) != nullptr) return;
  }
}

/// The start that all have in common whatever their letter case, as the first spells it.
std::string commonStart(const std::vector<std::string>& words) {
  std::string start = words.front();
  for (const std::string& word : words) {
    while (!foldCase(word).starts_with(foldCase(start)))
      start.resize(codePointOffset(start, countCodePoints(start) - 1));
  }
  return start;
}

}  // namespace

struct LineEditor::State {
  Console& console;
  Output& screen;
  Completer completer;
  std::string prompt;
  std::unique_ptr<History, decltype(&history_end)> lines{nullptr, history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{nullptr, el_end};

  static State& of(EditLine* editor) {
    void* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *static_cast<State*>(state);
  }
  static char* givePrompt(EditLine* editor) { return of(editor).prompt.data(); }
  static unsigned char onTab(EditLine* editor, int /*key*/) {
    try {
      return of(editor).complete();
    } catch (const std::exception&) {
      return CC_ERROR;  // It mustn't unwind through libedit's frames.
    }
  }

  unsigned char complete() {
    const LineInfo* line = el_line(editor.get());
    const std::string typed(line->buffer, line->cursor);
    const std::size_t start = typed.find_last_of(" (") + 1;
    const std::string word = typed.substr(start);
    std::vector<std::string> fitting = completer(std::string_view(typed).substr(0, start));
    std::erase_if(fitting, [&](const std::string& name) { return !foldCase(name).starts_with(foldCase(word)); });
    std::sort(fitting.begin(), fitting.end());
    fitting.erase(std::unique(fitting.begin(), fitting.end(), equalIgnoringCase), fitting.end());
    if (fitting.empty()) return CC_REFRESH_BEEP;

    const std::string longer = fitting.size() == 1 ? fitting.front() + " " : commonStart(fitting);
    if (countCodePoints(longer) > countCodePoints(word)) {
      el_deletestr(editor.get(), static_cast<int>(countCodePoints(word)));
      el_insertstr(editor.get(), longer.c_str());
      return CC_REFRESH;
    }
    if (fitting.size() > kMostOffered) {
      fitting.resize(kMostOffered);
      fitting.emplace_back("...");
    }
    std::string offer;
    for (const std::string& name : fitting) offer += (offer.empty() ? "" : "  ") + name;
    screen.line("\n" + wrapped(offer, screen.width()));
    return CC_REDISPLAY;
  }
};

LineEditor::LineEditor(Console& console, Completer completer)
    : state_(new State{console, console.out.isTerminal() ? console.out : console.err, std::move(completer)}) {
  assumeUtf8();
  state_->lines.reset(history_init());
  state_->editor.reset(el_init("fabula", stdin, console.out.isTerminal() ? stdout : stderr, stderr));
  EditLine* editor = state_->editor.get();
  if (editor == nullptr || !state_->lines) throw std::bad_alloc();
  HistEvent event;
  history(state_->lines.get(), &event, H_SETSIZE, kHistoryLines);
  history(state_->lines.get(), &event, H_SETUNIQUE, 1);
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_PROMPT, &State::givePrompt);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, state_->lines.get());
  el_set(editor, EL_ADDFN, "complete", "Complete the word", &State::onTab);
  for (const auto& [key, action] : {std::pair{"^I", "complete"},
                                    {"^R", "em-inc-search-prev"},
                                    {"^W", "ed-delete-prev-word"},
                                    {"\\e[3~", "ed-delete-next-char"},
                                    {"\\e[1~", "ed-move-to-beg"},
                                    {"\\e[4~", "ed-move-to-end"},
                                    {"\\e[1;5C", "em-next-word"},
                                    {"\\e[1;5D", "ed-prev-word"}}) {
    el_set(editor, EL_BIND, key, action, nullptr);
  }
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(std::string prompt) {
  state_->console.out.flush();
  state_->prompt = std::move(prompt);
  const wchar_t* typed = nullptr;
  int count = 0;
  do {
    errno = 0;
    typed = el_wgets(state_->editor.get(), &count);
  } while (count < 0 && errno == EINTR);
  std::fflush(nullptr);
  if (typed == nullptr || count <= 0) {
    state_->screen.line();
    return std::nullopt;
  }
  std::string line;
  for (const wchar_t letter : std::wstring_view(typed, static_cast<std::size_t>(count))) {
    if (letter != '\n' && letter != '\r') utf8::append(line, static_cast<char32_t>(letter));
  }
  HistEvent event;
  if (line.find_first_not_of(' ') != std::string::npos) history(state_->lines.get(), &event, H_ENTER, line.c_str());
  return line;
}

}  // namespace fabula::cli
