#include "compiler/project/map_objects.hpp"

#include <algorithm>
#include <cmath>

namespace fabula::maps {
namespace {

u32 gidOf(const Element& object) {
  if (object.fields.find("gid") == nullptr) return 0;
  // Exporters with signed numbers write a flipped tile as a negative one.
  return static_cast<u32>(object.fields.whole("gid"));
}

Point sizeOf(const Element& object) { return {object.fields.measure("width"), object.fields.measure("height")}; }

std::vector<Shape> capsule(Point size) {
  const Point corner{std::min(size.x, 0.0), std::min(size.y, 0.0)};
  size = {std::abs(size.x), std::abs(size.y)};
  const Point cap = Point{1, 1} * std::min(size.x, size.y);
  const Point inset = size.x > size.y ? Point{cap.x, 0} : Point{0, cap.y};
  std::vector<Shape> parts{Shape::ellipse(corner, cap)};
  if (size == cap) return parts;
  parts.push_back(Shape::ellipse(corner + size - cap, cap));
  parts.push_back(Shape::box(corner + inset * 0.5, size - inset));
  return parts;
}

std::vector<Shape> shapesOfForm(const Element& object, Point size) {
  using Form = Element::Form;
  switch (object.form) {
    case Form::Ellipse: return {Shape::ellipse({}, size)};
    case Form::Capsule: return capsule(size);
    case Form::Point: return {Shape{Shape::Kind::Line, {Point{}}}};
    case Form::Polygon:
    case Form::Polyline:
      for (const Point point : object.points) {
        if (std::abs(point.x) <= kMaxMeasure && std::abs(point.y) <= kMaxMeasure) continue;
        throw Unreadable{object.span,
                         "each point of " + object.describe() + " must be two numbers of at most 12 digits"};
      }
      return {Shape{object.form == Form::Polygon ? Shape::Kind::Polygon : Shape::Kind::Line, object.points}};
    default: return {Shape::box({}, size)};
  }
}

}  // namespace

MapObject::MapObject(const Element& own, const Palette& palette, Library& library)
    : own_(own), palette_(palette), library_(library) {
  if (const Setting* path = own.fields.find("template")) {
    const Borrowed<Template>& borrowed = library.templateAt(*path);
    if (borrowed.failure) failure_ = &*borrowed.failure;
    if (borrowed.content) template_ = &borrowed.content->object;
    if (borrowed.content && gidOf(*template_) != 0) tile_ = borrowed.content->palette[gidOf(*template_)];
  }
  if (gidOf(own) != 0) tile_ = palette[gidOf(own)];
  if (failure_ == nullptr) failure_ = tile_.failure;
}

std::string_view MapObject::className() const {
  for (const Element* source : {&own_, template_, tile_.described}) {
    if (source != nullptr && !source->className().empty()) return source->className();
  }
  return "";
}

const Setting* MapObject::property(std::string_view name) const {
  for (const Element* source : {&own_, template_, tile_.described}) {
    if (const Setting* found = source != nullptr ? source->properties.find(name) : nullptr) return found;
  }
  return nullptr;
}

const Element& MapObject::shaped() const {
  return template_ != nullptr && own_.form == Element::Form::Rectangle ? *template_ : own_;
}

/// Tiled takes the two sides together, from the template unless the object has both.
Point MapObject::size() const {
  const Point own = sizeOf(own_);
  return template_ != nullptr && (own.x <= 0 || own.y <= 0) ? sizeOf(*template_) : own;
}

Transform MapObject::placement() const {
  const double rotation =
      own_.fields.measure("rotation", template_ != nullptr ? template_->fields.measure("rotation") : 0);
  return Transform::turn(rotation).then(Transform::shift({own_.fields.measure("x"), own_.fields.measure("y")}));
}

Transform MapObject::pictureToLayer(Point grid) const {
  const Point given = size(), picture = tile_.size(grid), anchor = tile_.anchor();
  const Point box{given.x != 0 ? given.x : picture.x, given.y != 0 ? given.y : picture.y};
  return tile_.into(box, grid).then(Transform::shift({-anchor.x * box.x, -anchor.y * box.y})).then(placement());
}

std::vector<Shape> MapObject::outline(Point grid) const {
  const bool isTile = tile_.gid != 0;
  std::vector<Shape> shapes = isTile ? std::vector{Shape::box({}, tile_.size(grid))} : shapesOfForm(shaped(), size());
  const Transform transform = isTile ? pictureToLayer(grid) : placement();
  for (Shape& shape : shapes) shape.apply(transform);
  return shapes;
}

void MapObject::forEachCollisionShape(Point grid, const ShapeVisitor& visit) const {
  if (!tile_.shapes().empty()) return forEachTileShape(tile_, pictureToLayer(grid), palette_, library_, grid, visit);
  for (Shape& shape : outline(grid)) visit(std::move(shape));
}

void forEachTileShape(const PlacedTile& tile, const Transform& transform, const Palette& palette, Library& library,
                      Point grid, const ShapeVisitor& visit) {
  for (const Element* drawn : tile.shapes()) {
    const MapObject object(*drawn, palette, library);
    if (object.failure() != nullptr) throw Unreadable(*object.failure());
    for (Shape& shape : object.outline(grid)) {
      shape.apply(transform);
      visit(std::move(shape));
    }
  }
}

}  // namespace fabula::maps
