#pragma once

/// Lists a struct's stored members once, in their stored order. `row.fields(visit)` calls `visit(member...)`.
#define FABULA_FIELDS(...)                                 \
  static constexpr const char* kFieldNames = #__VA_ARGS__; \
  template <class Visit>                                   \
  void fields(Visit&& visit) {                             \
    visit(__VA_ARGS__);                                    \
  }                                                        \
  template <class Visit>                                   \
  void fields(Visit&& visit) const {                       \
    visit(__VA_ARGS__);                                    \
  }
