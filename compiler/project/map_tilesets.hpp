#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "compiler/project/map_document.hpp"
#include "compiler/project/map_shapes.hpp"

/// What a Tiled map borrows from: tilesets and templates.
namespace fabula::maps {

struct Tileset {
  explicit Tileset(Element described);

  Element element;
  std::map<i64, const Element*> tiles;  ///< Those that the file describes, by their ids.
  bool hasShapes = false, hasTransports = false;
};

/// One of the files that a map names, or else why it can't be had. That stops the map only where it matters.
template <class Content>
struct Borrowed {
  std::shared_ptr<const Content> content;
  std::optional<Unreadable> failure;
};

/// A tile as a map uses it.
struct PlacedTile {
  u32 gid = 0;
  const Tileset* tileset = nullptr;     ///< Null if there is none for it, or it can't be had.
  const Element* described = nullptr;   ///< Null if its tileset says nothing of it.
  const Unreadable* failure = nullptr;  ///< Why its tileset can't be had.

  /// The objects of Tiled's collision editor.
  std::vector<const Element*> shapes() const;
  /// Of its picture, in pixels.
  Point size(Point grid) const;
  /// The size that it is drawn at in a tile layer.
  Point sizeInLayer(Point grid) const;
  /// The point of a tile object that its position gives, from (0, 0) at the top left to (1, 1).
  Point anchor() const;
  /// From the pixels of its picture to those of the box that it is drawn in: scaled, flipped and offset.
  Transform into(Point box, Point grid) const;
};

class Library;

/// The tilesets of one map or template.
class Palette {
 public:
  /// Takes the embedded ones out of `owner`.
  Palette(Element& owner, Library& library);

  PlacedTile operator[](u32 gid) const;
  const std::map<i64, Borrowed<Tileset>>& byFirstGid() const { return tilesets_; }

 private:
  std::map<i64, Borrowed<Tileset>> tilesets_;
};

struct Template {
  Element object;
  Palette palette;
};

/// Reads each tileset and template once, however many maps and objects name it.
class Library {
 public:
  Library(const SourceSet& sources, LinkedFiles& files) : sources_(sources), files_(files) {}

  Borrowed<Tileset> tilesetAt(const manifest::Text& path);
  /// A failure stands where the file that holds `path` first names it.
  const Borrowed<Template>& templateAt(const manifest::Text& path);

 private:
  template <class Content, class Make>
  Borrowed<Content> borrow(const manifest::Text& path, Element::Kind kind, std::map<SourceId, Borrowed<Content>>& read,
                           const Make& make);

  const SourceSet& sources_;
  LinkedFiles& files_;
  std::map<SourceId, Borrowed<Tileset>> tilesets_;
  std::map<SourceId, Borrowed<Template>> templates_;
  std::map<std::pair<SourceId, std::string>, Borrowed<Template>> templatesByPath_;
};

bool isTransportClass(std::string_view name);

}  // namespace fabula::maps
