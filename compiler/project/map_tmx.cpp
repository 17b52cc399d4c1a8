#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "compiler/project/map_document.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

using Kind = Element::Kind;
using Form = Element::Form;

constexpr std::pair<std::string_view, Kind> kKindTags[] = {
    {"layer", Kind::TileLayer}, {"group", Kind::Group},           {"objectgroup", Kind::ObjectLayer},
    {"object", Kind::Object},   {"imagelayer", Kind::OtherLayer}, {"tileset", Kind::Tileset},
    {"tile", Kind::Tile}};

constexpr std::pair<std::string_view, Form> kFormTags[] = {{"ellipse", Form::Ellipse},   {"capsule", Form::Capsule},
                                                           {"point", Form::Point},       {"polygon", Form::Polygon},
                                                           {"polyline", Form::Polyline}, {"text", Form::Text}};

/// `0,0 16,0 16,8`
std::vector<Point> parsePoints(std::string_view text) {
  std::vector<Point> points;
  for (text = trimmed(text); !text.empty(); text = trimmed(text)) {
    const std::string_view pair = text.substr(0, text.find(' '));
    const std::size_t comma = pair.find(',');
    const std::string_view y = comma == std::string_view::npos ? "" : pair.substr(comma + 1);
    points.push_back(
        {finiteNumber(pair.substr(0, comma)).value_or(std::nan("")), finiteNumber(y).value_or(std::nan(""))});
    text.remove_prefix(pair.size());
  }
  return points;
}

/// Parses a copy of the text in place, so that every name and value points to where it was written.
class XmlConverter {
 public:
  explicit XmlConverter(const SourceFile& file) : file_(file), buffer_(file.text()) {
    result_ = document_.load_buffer_inplace(buffer_.data(), buffer_.size(), pugi::parse_default, pugi::encoding_utf8);
  }

  Element root(Kind kind) const {
    if (!result_) {
      const auto at = static_cast<u32>(std::min<std::size_t>(result_.offset, buffer_.size()));
      throw Unreadable{file_.span(at, at),
                       fmt::format("the {} isn't well-formed XML: {}", nameOf(kind), foldCase(result_.description())),
                       "", Code::Syntax};
    }
    const pugi::xml_node root = document_.document_element();
    if (root.name() != nameOf(kind)) {
      throw Unreadable{spanOf(root.name()),
                       fmt::format("this is a {}, not a {}", quoted(root.name()), quoted(nameOf(kind)))};
    }
    return convert(root, kind, 0);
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

  Setting setting(const char* value, const char* type = "") const { return {{value, spanOf(value)}, type}; }

  void addFields(pugi::xml_node node, const std::string& prefix, Element& element) const {
    for (const pugi::xml_attribute field : node.attributes()) {
      element.fields.add(prefix + field.name(), setting(field.value()));
    }
  }

  Element convert(pugi::xml_node node, Kind kind, u32 depth) const {
    Element element(kind, spanOf(node.name()));
    if (depth > kMaxNesting) {
      throw Unreadable{element.span, fmt::format("layers nest more than {} deep", kMaxNesting), "", Code::Limit};
    }
    addFields(node, "", element);
    addFields(node.child("tileoffset"), "offset", element);
    addFields(node.child("image"), "image", element);
    for (const pugi::xml_node property : node.child("properties").children("property")) {
      const char* value = property.attribute("value").as_string(property.child_value());
      element.properties.add(property.attribute("name").value(), setting(value, property.attribute("type").value()));
    }
    for (const pugi::xml_node child : node.children()) {
      for (const auto& [tag, childKind] : kKindTags) {
        if (tag == child.name()) element.children.push_back(convert(child, childKind, depth + 1));
      }
      for (const auto& [tag, form] : kFormTags) {
        if (tag != child.name()) continue;
        element.form = form;
        element.points = parsePoints(child.attribute("points").value());
      }
    }
    if (const pugi::xml_node data = node.child("data")) {
      element.readTiles = [this, data](LayerReader& reader) { readTiles(data, reader); };
    }
    return element;
  }

  void readTiles(pugi::xml_node data, LayerReader& reader) const {
    const Span span = spanOf(data.name());
    if (!data.child("chunk").empty())
      throw Unreadable{span, "layers in chunks, as infinite maps have, aren't supported"};
    reader.begin(span);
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
  }

  const SourceFile& file_;
  std::string buffer_;
  pugi::xml_document document_;
  pugi::xml_parse_result result_;
};

}  // namespace

Document parseTiledXml(const SourceFile& file, Kind kind) {
  const auto converter = std::make_shared<const XmlConverter>(file);
  return {converter->root(kind), converter};
}

}  // namespace fabula::maps
