#pragma once

#include "compiler/check/passes.hpp"

/// What the files that check REA share.
namespace fabula::check {

/// Null if the type lacks it, or is none.
const ReaField* findField(const Module& module, ReaTypeId type, std::string_view name);

/// Likewise, but reports a field that the type lacks. `hint` is suggested where no other name is near.
const ReaField* resolveField(Context& context, ReaTypeId type, const ast::File& file, ast::Name name,
                             std::string_view hint = {});

/// Whether this is the declaration that its name stands for, and not a second one.
bool isFirstDeclaration(const Context& context, Space space, const ast::File& file, ast::Name name);

void checkActions(Context& context);

}  // namespace fabula::check
