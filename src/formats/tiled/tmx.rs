//! Writes a document as TMX: XML whose attributes are the fields of Tiled's JSON format.

use super::document::{Document, LayerContent};
use super::gid::Gid;
use super::properties::create_property;
use super::xml_schema::{IMAGE_FIELDS, NESTED_FIELDS, Nesting};
use crate::formats::xml::{EscapeStyle, escape_xml};
use crate::map::Data;
use serde_json::{Value, json};

type Attribute<'a> = (&'a str, &'a Value);

/// The elements whose JSON field `type` only repeats the tag.
const SELF_TYPED_TAGS: [&str; 3] = ["map", "tileset", "objectgroup"];

#[derive(Default)]
struct XmlWriter {
    output: Vec<u8>,
    open_tags: Vec<&'static str>,
}

fn list_items(list: &Value) -> impl Iterator<Item = &Data> {
    list.as_array().into_iter().flatten().filter_map(Value::as_object)
}

/// Returns the fields of `element` that are attributes of `tag`. A key from a modder's file may not be a valid name.
fn list_attributes<'a>(tag: &'a str, element: &'a Data) -> impl Iterator<Item = Attribute<'a>> {
    element.iter().map(|(key, value)| (key.as_str(), value)).filter(move |&(key, value)| {
        let is_nested =
            NESTED_FIELDS.iter().any(|&(field, _)| field == key) || IMAGE_FIELDS.iter().any(|&(_, field)| field == key);
        let is_scalar = !(value.is_null() || value.is_object() || value.is_array());
        let is_name = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_lowercase()) && !key.starts_with("xml");
        is_name && !is_nested && (is_scalar || key == "wangid") && !(key == "type" && SELF_TYPED_TAGS.contains(&tag))
    })
}

impl XmlWriter {
    fn write_strings<const N: usize>(&mut self, strings: [&str; N]) {
        strings.iter().for_each(|string| self.output.extend(string.as_bytes()));
    }

    fn write_indentation(&mut self) {
        self.output.resize(self.output.len() + self.open_tags.len(), b' ');
    }

    fn write_text(&mut self, text: &str) {
        escape_xml(&mut self.output, text.as_bytes(), EscapeStyle::CharacterReferences);
    }

    fn open_tag<'a>(&mut self, tag: &'static str, attributes: impl IntoIterator<Item = Attribute<'a>>) {
        self.write_indentation();
        self.write_strings(["<", tag]);
        for (key, value) in attributes {
            self.write_strings([" ", key, "=\""]);
            match value {
                Value::String(text) => self.write_text(text),
                Value::Bool(flag) => self.output.push(if *flag { b'1' } else { b'0' }),
                _ if let Some(integer) = value.as_i64() => self.write_strings([itoa::Buffer::new().format(integer)]),
                // A list is written as its comma-separated items.
                other => self.write_text(other.to_string().trim_matches(['[', ']'])),
            }
            self.output.push(b'"');
        }
        self.write_strings([">\n"]);
        self.open_tags.push(tag);
    }

    fn close_tag(&mut self) {
        let tag = self.open_tags.pop().unwrap_or_default();
        self.write_indentation();
        self.write_strings(["</", tag, ">\n"]);
    }

    /// Calls `write_children` inside the element `tag`. If it writes nothing, the element is self-closing.
    fn write_tag<'a>(
        &mut self,
        tag: &'static str,
        attributes: impl IntoIterator<Item = Attribute<'a>>,
        write_children: impl FnOnce(&mut Self),
    ) {
        self.open_tag(tag, attributes);
        let length = self.output.len();
        write_children(self);
        if self.output.len() > length {
            return self.close_tag();
        }
        self.open_tags.pop();
        self.output.splice(length - ">\n".len().., *b"/>\n");
    }

    fn write_property(&mut self, property: &Data) {
        let value = property.get("value").unwrap_or(&Value::Null);
        let attributes = list_attributes("property", property).filter(|&(key, _)| key != "value");
        if let Value::Object(members) = value {
            let members = members.iter().map(|(name, value)| create_property(name, value.clone())).collect();
            return self.write_tag("property", attributes, |writer| writer.write_properties(&members));
        }
        let text = (!value.is_string() && !value.is_number()).then(|| Value::from(value.to_string()));
        self.write_tag("property", attributes.chain([("value", text.as_ref().unwrap_or(value))]), |_| {});
    }

    fn write_properties(&mut self, properties: &Value) {
        if list_items(properties).next().is_some() {
            self.write_tag("properties", [], |writer| {
                list_items(properties).for_each(|property| writer.write_property(property));
            });
        }
    }

    fn write_elements(&mut self, tag: &'static str, list: &Value) {
        list_items(list).for_each(|element| self.write_element(tag, element));
    }

    fn write_element(&mut self, tag: &'static str, element: &Data) {
        self.write_tag(tag, list_attributes(tag, element), |writer| writer.write_children(element));
    }

    fn write_children(&mut self, element: &Data) {
        self.write_properties(element.get("properties").unwrap_or(&Value::Null));
        if element.contains_key("image") {
            let mut image = element.iter().filter_map(|(key, value)| {
                let &(attribute, _) = IMAGE_FIELDS.iter().find(|(_, field)| field == key)?;
                let color = value.as_str().filter(|_| attribute == "trans").map(|color| color.trim_start_matches('#'));
                Some((attribute.to_owned(), color.map_or_else(|| value.clone(), Value::from)))
            });
            let image = Data::from_iter(&mut image);
            self.write_tag("image", list_attributes("image", &image), |_| {});
        }
        for (field, nesting) in NESTED_FIELDS {
            match (nesting, element.get(field)) {
                (Nesting::Single, Some(Value::Object(child))) => self.write_element(field, child),
                (Nesting::List(tag), Some(list)) => self.write_elements(tag, list),
                (Nesting::WrappedList(tag), Some(list)) => {
                    self.write_tag(field, [], |writer| writer.write_elements(tag, list));
                }
                (Nesting::Flag, Some(Value::Bool(true))) => self.write_tag(field, [], |_| {}),
                (Nesting::Points, Some(Value::Array(points))) => {
                    let points = Vec::from_iter(points.iter().map(|point| format!("{},{}", point["x"], point["y"])));
                    self.write_tag(field, [("points", &json!(points.join(" ")))], |_| {});
                }
                _ => {}
            }
        }
    }

    fn write_csv(&mut self, gids: &[Gid], width: usize) {
        let mut digits = itoa::Buffer::new();
        for row in gids.chunks(width) {
            for run in row.chunk_by(Gid::eq) {
                let start = self.output.len();
                self.write_strings([digits.format(run[0]), ","]);
                // Each copy doubles the number of written cells.
                let end = start + run.len() * (self.output.len() - start);
                while self.output.len() < end {
                    self.output.extend_from_within(start..self.output.len().min(start + end - self.output.len()));
                }
            }
            self.output.push(b'\n');
        }
        // The last row has no trailing comma.
        self.output.remove(self.output.len() - 2);
    }
}

pub(super) fn encode_object(object: &Data) -> Vec<u8> {
    let mut writer = XmlWriter::default();
    writer.write_element("object", object);
    writer.output
}

impl Document<'_> {
    pub fn encode_tmx(&self) -> Vec<u8> {
        let mut writer = XmlWriter::default();
        writer.write_strings(["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"]);
        writer.open_tag("map", list_attributes("map", &self.fields));
        writer.write_children(&self.fields);
        for layer in &self.layers {
            let attributes = list_attributes("layer", &layer.fields).filter(|(key, _)| !["x", "y"].contains(key));
            match &layer.content {
                LayerContent::Tiles { width, height, data } => {
                    writer.open_tag("layer", attributes.chain([("width", &json!(width)), ("height", &json!(height))]));
                    writer.write_tag("data", [("encoding", &json!("csv"))], |writer| {
                        writer.write_csv(data, *width as usize);
                    });
                }
                LayerContent::Objects { objects, .. } => {
                    writer.open_tag("objectgroup", attributes);
                    objects.iter().for_each(|object| writer.write_element("object", &object));
                }
            }
            writer.close_tag();
        }
        writer.close_tag();
        writer.output
    }
}
