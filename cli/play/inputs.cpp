#include <fmt/core.h>

#include <algorithm>

#include "cli/console/quantities.hpp"
#include "cli/play/player.hpp"
#include "cli/play/surroundings.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli {
namespace {

void check(const Refusal& refusal, Piece where, std::string_view command, std::string suggestion = {}) {
  if (refusal) refuse(where, fmt::format("{} is refused: {}", quoted(command), *refusal), std::move(suggestion));
}

bool isAmong(const std::string& name, const std::vector<std::string>& names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string nearestOther(const std::string& name, const NearestName& nearest) {
  return nearest.best() == name ? "" : nearest.question();
}

/// `<1, 2.5>`, as CARL and the trace write a point.
std::optional<Point> pointIn(std::string_view text) {
  std::string packed(text);
  std::erase(packed, ' ');
  const std::size_t comma = packed.find(',');
  if (!packed.starts_with('<') || !packed.ends_with('>') || comma == std::string::npos) return std::nullopt;
  const std::optional<double> x = parseReal(packed.substr(1, comma - 1));
  const std::optional<double> y = parseReal(packed.substr(comma + 1, packed.size() - comma - 2));
  return x && y ? std::optional(Point{*x, *y}) : std::nullopt;
}

}  // namespace

ThingId Player::thingCalled(std::string_view word) const { return machine_->thingCalled(normalize(word), foldCase); }

bool Player::namesThing(std::string_view word) { return things().has(word) || thingCalled(word); }

ThingId Player::requireThing(Piece word) {
  const ThingId thing = thingCalled(word.text);
  return thing ? thing : ThingId(things().require(word));
}

bool Player::isSentence(const PlayLine& line, const KeywordInfo& keyword) {
  const std::span<const Piece> objects = std::span(line.words).subspan(1);
  if (objects.empty() || !verbs().has(line.words[0].text)) return false;
  if (keyword.operands.empty()) return true;
  if (keyword.keyword == Keyword::Walk) return !parseReal(objects[0].text);
  const auto isThing = [&](const Piece& word) { return namesThing(word.text); };
  if (objects.size() > 2 || !std::all_of(objects.begin(), objects.end(), isThing)) return false;
  return line.words[0].text != keyword.name || namesNothing(line, keyword.keyword);
}

/// Whether a line that could be a sentence would be of no use as a command.
bool Player::namesNothing(const PlayLine& line, Keyword keyword) {
  const std::string name(line.from(1).text);
  switch (keyword) {
    case Keyword::Do: return !verbs().has(line.words[1].text);
    case Keyword::Key: return !isAmong(name, boundKeys(*machine_));
    case Keyword::Fire: return !machine_->knows(name);
    case Keyword::Call: return !snippets().compile(SnippetKind::Call, name, snippetScope()).snippet;
    case Keyword::Answer: return machine_->options().empty();
    case Keyword::Send:
    case Keyword::Roll:
    case Keyword::Set:
    case Keyword::Wait: return true;
    default: return line.words.size() > 2;
  }
}

void Player::rejectUnknown(const PlayLine& line) {
  const Piece word = line.words[0];
  NearestName nearest(word.text);
  nearest.among(verbs().names());
  for (const KeywordInfo& keyword : keywords()) nearest.consider(keyword.name);
  std::string suggestion = nearest.question();
  if (word.text.starts_with("//")) suggestion = "in a play file, a comment starts with '#'";
  if (parseInteger(word.text)) suggestion = "a number chooses an option, but none is on offer";
  reject(Code::UnknownName, word, fmt::format("{} is neither a command nor a verb of the game", quoted(word.text)),
         suggestion);
}

void Player::sentence(const PlayLine& line, std::size_t verb) {
  const VerbId id(verbs().require(line.words[verb]));
  const std::span<const Piece> objects = std::span(line.words).subspan(verb + 1);
  if (objects.empty() && machine_->standsAlone(id)) return check(machine_->sentence(id, {}), line.all, line.all.text);
  if (objects.empty() || objects.size() > 2) {
    reject(
        Code::WrongArguments, objects.empty() ? line.words[verb] : line.from(verb + 3),
        fmt::format("a sentence has one or two objects, but {} has {}", quoted(line.from(verb).text), objects.size()),
        "write 'do VERB OBJECT [OBJECT]', with each thing's declared name");
  }
  const ThingId first = requireThing(objects[0]);
  const ThingId second = objects.size() > 1 ? requireThing(objects[1]) : ThingId();
  const Refusal refusal = machine_->sentence(id, first, second);
  if (!refusal) return;
  const Piece culprit =
      machine_->whyNoSentence() ? line.all : objects[machine_->whyOutOfReach(first) ? 0 : objects.size() - 1];
  check(refusal, culprit, line.all.text);
}

void Player::click(Piece piece) {
  const std::string name = nameIn(piece);
  const Refusal refusal = machine_->click(normalize(name), foldCase);
  if (!refusal) return;
  NearestName nearest(name);
  const bool known = verbs().matches(name).size() == 1 || thingCalled(name);
  if (!known) nearest.among(clickable(*machine_)).among(verbs().names()).among(things().names());
  check(refusal, piece, fmt::format("click {}", piece.text), nearestOther(name, nearest));
}

void Player::key(Piece piece) {
  const std::string name = nameIn(piece);
  const Refusal refusal = machine_->key(name, foldCase);
  if (!refusal) return;
  check(refusal, piece, fmt::format("key {}", piece.text),
        nearestOther(name, NearestName(name).among(boundKeys(*machine_))));
}

void Player::walk(const PlayLine& line) {
  const std::optional<double> x = parseReal(line.words[1].text), y = parseReal(line.from(2).text);
  if (!x || !y) {
    reject(Code::Syntax, line.from(1), fmt::format("'walk' takes two numbers, not {}", quoted(line.from(1).text)),
           "write 'walk X Y'");
  }
  check(machine_->walk({*x, *y}), line.all, line.all.text);
}

void Player::fire(Piece piece) {
  const std::string name = nameIn(piece);
  const auto& events = machine_->game()->program().events;
  machine_->fire(!events.contains(name) && events.contains(normalize(name)) ? normalize(name) : name);
}

void Player::answer(Piece piece) {
  Value value;
  if (const std::optional<i64> number = parseInteger(piece.text)) {
    value = Value::ofInt(*number);
  } else if (std::optional<std::string> text = stringLiteral(piece)) {
    value = Value::ofString(std::move(*text));
  } else if (const std::optional<Point> point = pointIn(piece.text)) {
    value = Value::ofPoint(*point);
  } else {
    if (!machine_->options().empty() &&
        !snippets().compile(SnippetKind::Expression, piece.text, snippetScope()).snippet) {
      reject(Code::Syntax, piece, fmt::format("{} is neither an option's number nor a string", quoted(piece.text)),
             fmt::format("to choose by text, write 'answer \"{}\"'", piece.text));
    }
    value = evaluate(SnippetKind::Expression, piece);
  }
  const Refusal refusal = machine_->answer(value);
  if (!refusal) return;
  std::vector<std::string> offer;
  for (const Option& option : machine_->options())
    offer.push_back(fmt::format("{} {}", offer.size() + 1, quoted(option.text)));
  check(refusal, piece, fmt::format("answer {}", piece.text), offer.empty() ? "" : "on offer: " + listed(offer));
}

}  // namespace fabula::cli
