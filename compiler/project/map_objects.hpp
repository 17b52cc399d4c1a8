#pragma once

#include <functional>
#include <vector>

#include "compiler/project/map_tilesets.hpp"

namespace fabula::maps {

using ShapeVisitor = std::function<void(Shape)>;

/// An object of a Tiled map. What it doesn't say itself comes from its template, and then from its tile.
class MapObject {
 public:
  MapObject(const Element& own, const Palette& palette, Library& library);

  /// Why its template or its tileset can't be had, or null.
  const Unreadable* failure() const { return failure_; }
  const PlacedTile& tile() const { return tile_; }
  bool isText() const { return shaped().form == Element::Form::Text; }
  std::string_view className() const;
  const Setting* property(std::string_view name) const;

  // These give pixels of its layer.

  /// The shape that it is drawn as. That of a tile object is its picture's rectangle.
  std::vector<Shape> outline(Point grid) const;
  /// Its tile's collision shapes, or without any its outline.
  void forEachCollisionShape(Point grid, const ShapeVisitor& visit) const;

 private:
  const Element& shaped() const;
  Point size() const;
  Transform placement() const;
  Transform pictureToLayer(Point grid) const;

  const Element& own_;
  const Palette& palette_;
  Library& library_;
  const Element* template_ = nullptr;
  PlacedTile tile_;
  const Unreadable* failure_ = nullptr;
};

/// A tile's collision shapes, taken from the pixels of its picture through `transform`.
void forEachTileShape(const PlacedTile& tile, const Transform& transform, const Palette& palette, Library& library,
                      Point grid, const ShapeVisitor& visit);

}  // namespace fabula::maps
