#include "compiler/syntax/join.hpp"

#include <type_traits>
#include <unordered_map>

namespace fabula::syntax {
namespace {

/// Gives what has been copied from a part the places and the ids that it has in the whole.
struct Relocation {
  SourceId source;
  u32 shift = 0;
  Table<ast::TextId, ast::TextId> textIds;
  /// How many of each come before the part's own.
  u32 exprs = 0, stmts = 0, types = 0, locals = 0, exprPool = 0, stmtPool = 0, linkPool = 0, armPool = 0;

  template <class Tag>
  static void advance(Id<Tag>& id, u32 by) {
    if (id) id.index += by;
  }

  void apply(Span& span) const {
    if (span) span = {source, span.begin + shift, span.end + shift};
  }
  void apply(ast::TextId& id) const {
    if (id) id = textIds[id];
  }
  void apply(ast::ExprId& id) const { advance(id, exprs); }
  void apply(ast::StmtId& id) const { advance(id, stmts); }
  void apply(ast::TypeId& id) const { advance(id, types); }
  void apply(ast::LocalId& id) const { advance(id, locals); }
  void apply(ast::List<ast::ExprId>& list) const { list.first += exprPool; }
  void apply(ast::List<ast::StmtId>& list) const { list.first += stmtPool; }
  void apply(ast::List<ast::Link>& list) const { list.first += linkPool; }
  void apply(ast::List<ast::Arm>& list) const { list.first += armPool; }

  template <class Plain>
  requires std::is_scalar_v<Plain> || std::is_same_v<Plain, Point>
  void apply(Plain&) const {}
  template <class Item>
  void apply(std::optional<Item>& item) const {
    if (item) apply(*item);
  }
  template <class Item>
  void apply(std::vector<Item>& items) const {
    for (Item& item : items) apply(item);
  }
  template <class... Members>
  void applyToAll(Members&... members) const {
    (apply(members), ...);
  }

  void apply(ast::Expr& expr) const {
    using enum ast::ExprKind;
    applyToAll(expr.span, expr.left, expr.right);
    switch (expr.kind) {
      case String:
      case Name: return apply(expr.text);
      case Chain: return apply(expr.links);
      case Template:
      case Call:
      case Array:
      case Conditional:
      case Dictionary:
      case Comprehension: return apply(expr.items);
      case Error:
      case Int:
      case Real:
      case Bool:
      case None:
      case Unary:
      case Member:
      case Index:
      case Point:
      case Range:
      case Spawn:
      case Inherited: return;
    }
  }

// Each struct is taken apart whole, so that a new member fails to compile until it is listed.
#define FABULA_MEMBERS(Struct, ...)     \
  void apply(ast::Struct& each) const { \
    auto& [__VA_ARGS__] = each;         \
    applyToAll(__VA_ARGS__);            \
  }
  FABULA_MEMBERS(Name, text, span)
  FABULA_MEMBERS(Link, op, operand, span)
  FABULA_MEMBERS(TypeRef, kind, span, name, element, key)
  FABULA_MEMBERS(Variable, name, type, value, constant, native, byReference, broken)
  FABULA_MEMBERS(Arm, span, condition, labels, text, body, once, element, list)
  FABULA_MEMBERS(Stmt, kind, op, span, target, value, limit, local, body, otherwise, children, arms)
  FABULA_MEMBERS(Routine, kind, op, name, span, parameters, result, body, native, latent, broken, damaged)
  FABULA_MEMBERS(State, name, span, initial, variables, routines, init, loop, exit, damaged)
  FABULA_MEMBERS(Class, name, span, base, implicit, abstract, spawned, native, broken, variables, routines, states)
  FABULA_MEMBERS(Enum, name, values, broken)
  FABULA_MEMBERS(Alias, name, type, routine, parameters, broken)
  FABULA_MEMBERS(Record, name, span, fields, broken)
  FABULA_MEMBERS(Item, name, description)
  FABULA_MEMBERS(Polygon, span, corners)
  FABULA_MEMBERS(Thing, kind, name, description, span, at, walkspot, speed, atSpan, walkspotSpan, speedSpan, hidden,
                 destination, arrival, arrivalSpan, carries, floor, broken)
  FABULA_MEMBERS(Room, name, description, span, walkable, holes, things)
  FABULA_MEMBERS(Trigger, kind, span, name, objects, milliseconds, repeat, alone, guard, earlier)
  FABULA_MEMBERS(Script, name, span, triggers, body, damaged, parameters, broken)
  FABULA_MEMBERS(Goal, name, span, condition, final)
  FABULA_MEMBERS(Transfer, span, constant, field, op, value, factor)
  FABULA_MEMBERS(Insert, span, field, list)
  FABULA_MEMBERS(Threshold, span, field, value)
  FABULA_MEMBERS(Action, name, span, targets, restrictions, radius, transfers, inserts, thresholds, outputs, broken)
  FABULA_MEMBERS(FieldValue, field, value)
  FABULA_MEMBERS(Instance, name, type, span, fields, broken)
  FABULA_MEMBERS(Rule, kind, span, type, field, event, value, condition, instance, arguments)
  FABULA_MEMBERS(UnparsedName, name, scope)
#undef FABULA_MEMBERS
};

class Joiner {
 public:
  Joiner(ast::File& whole, std::span<const MovedTree> parts) : whole_(whole), parts_(parts) {}

  void run() {
    using ast::File;
    plan();
    gatherAll(&File::globals, &File::routines, &File::classes, &File::enums, &File::records, &File::aliases,
              &File::verbs, &File::items, &File::rooms, &File::startRooms, &File::exitVerbs, &File::scripts,
              &File::endings, &File::nevers, &File::actions, &File::rules, &File::world, &File::unparsed, &File::exprs,
              &File::stmts, &File::types, &File::locals, &File::exprPool, &File::stmtPool, &File::linkPool,
              &File::armPool);
    joinStartups();
  }

 private:
  void plan() {
    std::size_t most = 0;
    for (const MovedTree& part : parts_) most += part.tree->texts.size();
    std::unordered_map<std::string_view, ast::TextId> known(most);
    whole_.texts.reserve(most);
    Relocation next{whole_.source};
    for (const auto& [tree, shift] : parts_) {
      Relocation& own = relocations_.emplace_back(next);
      own.shift = shift;
      for (const std::string& text : tree->texts) {
        const auto [entry, isNew] = known.try_emplace(text, whole_.texts.size());
        if (isNew) whole_.texts.push_back(text);
        own.textIds.push_back(entry->second);
      }
      next.exprs += tree->exprs.size();
      next.stmts += tree->stmts.size();
      next.types += tree->types.size();
      next.locals += tree->locals.size();
      next.exprPool += tree->exprPool.size();
      next.stmtPool += tree->stmtPool.size();
      next.linkPool += tree->linkPool.size();
      next.armPool += tree->armPool.size();
      whole_.incomplete |= tree->incomplete;
    }
  }

  template <class Items>
  void gather(Items ast::File::*member) {
    Items& all = whole_.*member;
    std::size_t count = 0;
    for (const MovedTree& part : parts_) count += (part.tree->*member).size();
    all.reserve(count);
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      for (const auto& item : parts_[at].tree->*member) relocations_[at].apply(all.emplace_back(item));
    }
  }
  template <class... Members>
  void gatherAll(Members... members) {
    (gather(members), ...);
  }

  /// The first part's block takes in the statements of the others', which are left empty.
  void joinStartups() {
    const auto first = static_cast<u32>(whole_.stmtPool.size());
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      ast::StmtId block = parts_[at].tree->startup;
      if (!block) continue;
      relocations_[at].apply(block);
      const ast::List<ast::StmtId> children = std::exchange(whole_.stmts[block].children, {});
      for (u32 child = 0; child < children.count; ++child)
        whole_.stmtPool.push_back(whole_.stmtPool[children.first + child]);
      if (!whole_.startup) whole_.startup = block;
      ast::Stmt& all = whole_.stmts[whole_.startup];
      all.span.end = whole_[block].span.end;
      all.children = {first, static_cast<u32>(whole_.stmtPool.size()) - first};
    }
  }

  ast::File& whole_;
  std::span<const MovedTree> parts_;
  std::vector<Relocation> relocations_;
};

}  // namespace

void join(ast::File& whole, std::span<const MovedTree> parts) { Joiner(whole, parts).run(); }

}  // namespace fabula::syntax
