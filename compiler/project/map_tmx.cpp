#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "compiler/project/map_formats.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using Kind = Element::Kind;

std::optional<Kind> kindOf(std::string_view tag) {
  if (tag == "layer") return Kind::TileLayer;
  if (tag == "group") return Kind::Group;
  if (tag == "objectgroup") return Kind::ObjectLayer;
  if (tag == "object") return Kind::Object;
  if (tag == "imagelayer") return Kind::Other;
  return std::nullopt;
}

/// Parses a copy of the text in place, so that every name and value points to where it was written.
class TmxDocument {
 public:
  explicit TmxDocument(const SourceFile& file) : file_(file), buffer_(file.text()) {
    const pugi::xml_parse_result result =
        document_.load_buffer_inplace(buffer_.data(), buffer_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (result) return;
    const auto at = static_cast<u32>(std::min<std::size_t>(result.offset, buffer_.size()));
    throw Unreadable{file.span(at, at), "the map isn't well-formed XML: " + foldCase(result.description()), "",
                     Code::Syntax};
  }

  Element map() const {
    const pugi::xml_node root = document_.document_element();
    if (std::string_view(root.name()) != "map") {
      throw Unreadable{spanOf(root.name()), fmt::format("this is a {}, not a 'map'", quoted(root.name()))};
    }
    return convert(root, Kind::Group, 0);
  }

 private:
  Span spanOf(std::string_view text) const {
    const std::less<> before;
    if (before(text.data(), buffer_.data()) || !before(text.data(), buffer_.data() + buffer_.size())) {
      return file_.span(0, 0);
    }
    const auto begin = static_cast<u32>(text.data() - buffer_.data());
    return file_.span(begin, begin + static_cast<u32>(text.size()));
  }

  manifest::Pair pair(const char* key, const char* value) const { return {{key}, {value, spanOf(value)}}; }

  Element convert(pugi::xml_node node, Kind kind, u32 depth) const {
    Element element{kind, spanOf(node.name())};
    if (depth > kMaxNesting) {
      throw Unreadable{element.span, fmt::format("layers nest more than {} deep", kMaxNesting), "", Code::Limit};
    }
    for (const pugi::xml_attribute field : node.attributes())
      element.fields.push_back(pair(field.name(), field.value()));
    for (const pugi::xml_node property : node.child("properties").children("property")) {
      element.properties.push_back(pair(property.attribute("name").value(), property.attribute("value").value()));
    }
    for (const pugi::xml_node child : node.children()) {
      if (const auto childKind = kindOf(child.name()))
        element.children.push_back(convert(child, *childKind, depth + 1));
    }
    if (const pugi::xml_node data = node.child("data")) {
      element.addTiles = [this, data](GridMap& map) { addTiles(data, map); };
    }
    return element;
  }

  void addTiles(pugi::xml_node data, GridMap& map) const {
    const Span span = spanOf(data.name());
    if (!data.child("chunk").empty())
      throw Unreadable{span, "layers in chunks, as infinite maps have, aren't supported"};
    LayerReader reader(map, span);
    const std::string_view encoding = data.attribute("encoding").value();
    if (encoding == "csv") {
      reader.addCsv(data.child_value());
    } else if (encoding == "base64") {
      reader.addBase64(data.child_value(), data.attribute("compression").value());
    } else if (encoding.empty()) {
      for (const pugi::xml_node tile : data.children("tile")) {
        reader.add(tile.attribute("gid").as_string("0"), spanOf(tile.name()));
      }
    } else {
      throw unsupportedEncoding(encoding, spanOf(encoding));
    }
    reader.finish();
  }

  const SourceFile& file_;
  std::string buffer_;
  pugi::xml_document document_;
};

}  // namespace

Draft readTmx(const SourceFile& file, Diagnostics& diagnostics) {
  const TmxDocument document(file);
  return readTiled(document.map(), diagnostics);
}

}  // namespace fabula::maps
