#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"

namespace fabula::check {
namespace {

void declareClasses(Declarations& declarations) {
  Context& context = declarations.context;
  for (const ast::File& file : context.files()) {
    for (const ast::Class& syntax : file.classes) {
      const ClassId id = context.addClass({.name = std::string(file[syntax.name]),
                                           .kind = syntax.abstract  ? Class::Kind::Abstract
                                                   : syntax.spawned ? Class::Kind::Spawned
                                                                    : Class::Kind::Single,
                                           .native = syntax.native,
                                           .location = context.locate(syntax.name.span)});
      declarations.classes.add({&file, &syntax});
      context.namesOf(id).broken = syntax.broken;
      context.declare(Space::Class, file, syntax.name, id.index);
      context.arrayOf(context.entityType(id));
    }
  }
}

void orphan(Context& context, ClassId id) {
  context.edit().classes[id].parent = {};
  context.namesOf(id).broken = true;
}

/// How many ancestors it has, counting no further than the limit, nor round a circle.
u32 depthOf(const Module& module, ClassId id, ClassId& last) {
  u32 depth = 0;
  for (last = module.classes[id].parent; last && last != id && depth <= kMaxNesting; last = module.classes[last].parent)
    ++depth;
  return depth;
}

void linkClasses(Declarations& declarations) {
  Context& context = declarations.context;
  Module& module = context.edit();
  for (const ClassId id : module.classes.ids()) {
    const auto [file, syntax] = declarations.classes[id];
    if (!syntax->base) continue;
    const Viewpoint from = context.viewpoint(*file);
    ClassId parent(context.resolve(Space::Class, *file, syntax->base));
    // `class Guard expands Guard` can only mean the library's.
    if (const auto hidden = context.find(Space::Class, (*file)[syntax->base], {true, true});
        parent == id && hidden && !from.library) {
      parent = ClassId(hidden->index);
      context.refer(syntax->base.span, hidden.entry->span);
    }
    module.classes[id].parent = parent;
    if (!parent) orphan(context, id);
  }
  ClassId last;
  for (const ClassId id : module.classes.ids()) {
    if (depthOf(module, id, last); last != id) continue;
    const Class& row = module.classes[id];
    context.report(Code::TypeMismatch, declarations.classes[id].syntax->base.span,
                   row.parent == id ? fmt::format("{} can't expand itself", quoted(row.name))
                                    : fmt::format("{} can't expand {}, which in turn expands it", quoted(row.name),
                                                  quoted(module.classes[row.parent].name)));
    orphan(context, id);
  }
  bool reported = false;
  for (const ClassId id : module.classes.ids()) {
    if (depthOf(module, id, last) <= kMaxNesting) continue;
    if (!std::exchange(reported, true)) {
      context.report(Code::Limit, declarations.classes[id].syntax->base.span,
                     fmt::format("classes expand one another more than {} deep", kMaxNesting));
    }
    orphan(context, id);
  }
  std::vector<u32> depths;
  for (const ClassId id : module.classes.ids()) {
    depths.push_back(depthOf(module, id, last));
    declarations.parentsFirst.push_back(id);
  }
  std::ranges::stable_sort(declarations.parentsFirst, {}, [&](ClassId id) { return depths[id.index]; });
}

class TypeDeclarer {
 public:
  explicit TypeDeclarer(Declarations& declarations) : declarations_(declarations), context_(declarations.context) {}

  void declare() {
    u32 firstClass = 0;
    for (const ast::File& file : context_.files()) {
      if (!dialectOf(file.language).hasClasses) continue;
      for (const ast::Enum& syntax : file.enums) declareEnum(file, syntax, ownerAt(file, firstClass, syntax.name.span));
      for (const ast::Alias& syntax : file.aliases)
        declareAlias(file, syntax, ownerAt(file, firstClass, syntax.name.span));
      for (const ast::Record& syntax : file.records) {
        const TypeId id =
            add(file, TypeKind::Record, syntax.name, ownerAt(file, firstClass, syntax.name.span), syntax.broken);
        records_.emplace(id.index, RecordSource{&file, &syntax});
      }
      firstClass += static_cast<u32>(file.classes.size());
    }
    for (const ClassId id : declarations_.classes.ids()) {
      for (const NameTable::Entry& entry : context_.namesOf(id).types.entries())
        context_.table(Space::Type, entry.library).add(entry);
    }
    for (u32 index = 0; index < context_.aliases.size(); ++index) context_.aliasType(index);
    for (const auto& [id, record] : records_) resolveMembers(TypeId(id), record);
    for (const auto& [id, record] : records_) layOutRecord(TypeId(id), 0);
    context_.settleDictionaries();
  }

 private:
  struct RecordSource {
    const ast::File* file;
    const ast::Record* syntax;
    bool open = false;  ///< It is being laid out.
  };

  /// A class runs from its `class` line to the next.
  static ClassId ownerAt(const ast::File& file, u32 firstClass, Span name) {
    const auto after = std::ranges::partition_point(
        file.classes, [&](const ast::Class& syntax) { return syntax.implicit || syntax.name.span.begin < name.begin; });
    if (after == file.classes.begin() || std::prev(after)->implicit) return {};
    return ClassId(firstClass + static_cast<std::size_t>(after - file.classes.begin()) - 1);
  }

  NameTable::Entry entry(const ast::File& file, ast::Name name, Symbol symbol) const {
    return {std::string(file[name]), symbol, name.span, true, context_.isLibrary(file.source)};
  }

  TypeId add(const ast::File& file, TypeKind kind, ast::Name name, ClassId owner, bool broken) {
    const TypeId id = context_.edit().types.add(
        {.kind = kind, .name = std::string(file[name]), .owner = owner, .location = context_.locate(name.span)});
    if (broken) context_.brokenTypes.insert(id.index);
    if (owner && name) {
      context_.declare(context_.namesOf(owner).types, entry(file, name, {.index = id.index}));
    } else {
      context_.declare(Space::Type, file, name, id.index);
    }
    return id;
  }

  void declareAlias(const ast::File& file, const ast::Alias& syntax, ClassId owner) {
    const Symbol symbol{.ordinal = static_cast<u32>(context_.aliases.size())};
    context_.aliases.push_back({&file, &syntax, owner});
    if (owner && syntax.name) {
      context_.declare(context_.namesOf(owner).types, entry(file, syntax.name, symbol));
    } else {
      context_.declare(Space::Type, file, syntax.name, symbol);
    }
  }

  void declareEnum(const ast::File& file, const ast::Enum& syntax, ClassId owner) {
    const TypeId id = add(file, TypeKind::Enum, syntax.name, owner, syntax.broken);
    Type& type = context_.edit().types[id];
    type.slots = {id};
    for (const ast::Name name : syntax.values) {
      const Symbol symbol{Symbol::Kind::EnumMember, id.index, static_cast<u32>(type.members.size())};
      context_.memberNames[{id, symbol.ordinal}] = name.span;
      type.members.push_back({std::string(file[name]), {}});
      if (owner) {
        context_.declare(context_.namesOf(owner).members, entry(file, name, symbol));
      } else {
        context_.declare(Space::Value, file, name, symbol);
      }
    }
  }

  void resolveMembers(TypeId id, const RecordSource& record) {
    const ast::File& file = *record.file;
    NameTable names;
    std::vector<Member> members;
    for (const ast::Variable& field : record.syntax->fields) {
      context_.declare(names, entry(file, field.name, {}));
      context_.memberNames[{id, members.size()}] = field.name.span;
      const bool known = field.type && !field.broken;
      members.push_back({std::string(file[field.name]),
                         known ? context_.resolveType(file, field.type, context_.module().types[id].owner) : kError});
    }
    if (members.empty() && !record.syntax->broken) {
      context_
          .report(Code::TypeMismatch, record.syntax->name.span,
                  fmt::format("the record {} has no fields", quoted(file[record.syntax->name])))
          .suggest("give it at least one");
      context_.brokenTypes.insert(id.index);
    }
    context_.edit().types[id].members = std::move(members);
  }

  /// A member that can't be laid out is reported, and gets the type kError.
  void layOutRecord(TypeId id, u32 depth) {
    Types& types = context_.edit().types;
    const auto found = records_.find(id.index);
    if (found == records_.end() || !types[id].slots.empty()) return;
    RecordSource& record = found->second;
    record.open = true;
    std::vector<TypeId> slots;
    for (std::size_t at = 0; at < types[id].members.size(); ++at) {
      TypeId& type = types[id].members[at].type;
      const Span span = record.syntax->fields[at].name.span;
      const auto inner = records_.find(type.index);
      if (inner != records_.end() && inner->second.open) {
        context_
            .report(Code::TypeMismatch, span,
                    fmt::format("the record {} would hold itself, without end", quoted(types[type].name)))
            .suggest(fmt::format("an 'array of {}' can be empty, and so can end it", types[type].name));
        type = kError;
      } else if (inner != records_.end() && depth + 1 >= kMaxNesting) {
        if (!std::exchange(tooDeep_, true)) {
          context_.report(Code::Limit, span, fmt::format("records are nested more than {} deep", kMaxNesting));
        }
        type = kError;
      }
      layOutRecord(type, depth + 1);
      if (slots.size() + types[type].slots.size() > kMaxRecordSlots) {
        context_
            .report(Code::Limit, span,
                    fmt::format("the record {} holds more than {} values", quoted(types[id].name), kMaxRecordSlots))
            .suggest("keep some of them in an array");
        for (; at < types[id].members.size(); ++at) types[id].members[at].type = kError;
        slots.clear();
        break;
      }
      slots.insert(slots.end(), types[type].slots.begin(), types[type].slots.end());
    }
    types[id].slots = slots.empty() ? std::vector{kInt} : std::move(slots);
    record.open = false;
  }

  Declarations& declarations_;
  Context& context_;
  std::map<u32, RecordSource> records_;
  bool tooDeep_ = false;
};

}  // namespace

void declareTypes(Declarations& declarations) {
  // A snippet can add no types.
  for (const TypeId basic : {kInt, kReal, kBool, kString, kThing, kRoom}) declarations.context.arrayOf(basic);
  declareClasses(declarations);
  linkClasses(declarations);
  TypeDeclarer(declarations).declare();
}

void shareEnumMembers(Declarations& declarations) {
  Context& context = declarations.context;
  for (const ClassId id : declarations.classes.ids()) {
    for (const NameTable::Entry& entry : context.namesOf(id).members.entries()) {
      if (entry.symbol.kind == Symbol::Kind::EnumMember) context.table(Space::Value, entry.library).add(entry);
    }
  }
}

}  // namespace fabula::check
