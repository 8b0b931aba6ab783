//! Prefabs that are drawn in Tiled.

use super::list_tile_names;
use crate::common::{ScratchDirectory, as_list};

const PREFAB: &str = "[[stamp]]\nname = 'hut'\nshape = 'prefab'\nrotate = false\ntiled = 'hut.tmx'\n\
    legend.'+' = { tile = 'bridge', door = 'plain' }\n";
const TILESET: &str = r#"<tileset name="art"><tile id="0" type="wall"/><tile id="1" class="floor"/>
    <tile id="2" type="chest"/></tileset>"#;
const TILE_IDS: [u32; 20] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 1, 2, 2, 1, 0, 1, 1, 1, 1];
pub const CSV_DATA: &str = r#"<data encoding="csv">0,0,0,0,0, 0,1,1,1,1, 0,1,2,2147483650,1, 0,1,1,1,1</data>"#;

pub fn format_tmx(data: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map orientation="orthogonal" tilewidth="16" tileheight="16">
        <tileset firstgid="1" source="./art.tsx"/>
        <group><layer name="ground" width="5" height="4">{data}</layer></group>
        <objectgroup><object name="+" x="40" y="56"><point/></object>
        <object gid="3" x="48" y="48" width="16" height="16"/></objectgroup>
        <objectgroup visible="0"><object name="note" x="1" y="1"/></objectgroup></map>"#
    )
}

pub fn format_json_drawing() -> String {
    format!(
        r#"{{ "orientation": "orthogonal", "tilewidth": 8, "tileheight": 8,
        "tilesets": [{{ "firstgid": 1, "tiles": [{{ "id": 0, "type": "wall" }}, {{ "id": 1, "type": "floor" }}] }}],
        "layers": [{{ "width": 5, "height": 4, "data": {TILE_IDS:?} }},
        {{ "objects": [{{ "type": "+", "x": 16, "y": 24, "width": 8, "height": 8 }}, {{ "name": "chest", "x": 28, "y": 20 }}] }}] }}"#
    )
}

pub fn create_project() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_file("stamps/huts/huts.toml", PREFAB).write_file("stamps/huts/art.tsx", TILESET).write_template(
        "size = { 4, 4 }, min_size = 4",
        "t:stage('a', function(map) map:paint(map.all, 'grass') map:place_prefabs(map:tileset('huts'), 'hut') end)",
    );
    scratch
}

#[test]
fn every_layer_format_gives_the_same_prefab() {
    let xml_tiles = String::from_iter(TILE_IDS.map(|id| format!(r#"<tile gid="{id}"/>"#)));
    let documents = [
        format_tmx(CSV_DATA),
        format!("\u{feff}{}", format_tmx(CSV_DATA).replace('\n', "\r\n")),
        format_tmx(&format!("<data>{xml_tiles}</data>")),
        format_tmx(r#"<data encoding="base64" compression="zlib"> eJxjYMAOGNEwTIwJihlxqAMAAfQADw== </data>"#),
        format_tmx(
            r#"<data encoding="csv"><chunk x="1" y="1" width="4" height="3">1,1,1,1,1,2,2,1,1,1,1,1</chunk></data>"#,
        ),
        format_json_drawing(),
        // The tiles and the objects both move by (32, -16), apart from the fraction of a cell.
        format_tmx(CSV_DATA)
            .replace("<group>", r#"<group offsetx="48" offsety="-16">"#)
            .replace("<layer ", r#"<layer offsetx="-16" offsety="2.5" "#)
            .replace("<objectgroup>", r#"<objectgroup offsetx="16" offsety="-32">"#)
            .replace(r#"x="40" y="56""#, r#"x="56" y="72""#)
            .replace(r#"x="48" y="48""#, r#"x="64" y="64""#),
        format_tmx(CSV_DATA)
            .replace(r#"<tileset firstgid="1" source="./art.tsx"/>"#, TILESET)
            .replace(r#"name="art""#, r#"firstgid="1" objectalignment="topright""#)
            .replace(r#"x="48" y="48""#, r#"x="64" y="32""#),
    ];
    let scratch = create_project();
    for document in documents {
        let map = scratch.write_file("stamps/huts/hut.tmx", &document).generate_map("a", "t.lua --seed 1");
        let expected =
            [["wall"; 4], ["wall", "floor", "floor", "wall"], ["wall", "bridge", "wall", "wall"], ["grass"; 4]];
        assert_eq!(list_tile_names(&map), expected, "{document}");
        let objects = Vec::from_iter(
            as_list(&map["objects"]).iter().map(|object| format!("{} {}", object["type"], object["at"])),
        );
        assert_eq!(objects, [r#""chest" [2,1]"#]);
    }
}

#[test]
fn invalid_drawings_name_the_file_and_the_cause() {
    let scratch = create_project();
    let valid = format_tmx(CSV_DATA);
    for (document, expected) in [
        (valid[..200].into(), "hut.tmx is not a valid Tiled file"),
        (valid.replace("0,0,0,0,0, ", ""), "layer `ground`: its data does not have 5 x 4 tiles"),
        (valid.replace(r#"width="5""#, r#"width="2000000000""#), "more than 4194304 cells"),
        (valid.replace("0,1,2,", "0,1,9,"), "the tile or object at (2, 2) has no class"),
        (valid.replace(r#"name="+""#, r#"name="chets""#), "did you mean `chest`?"),
        (valid.replace("./art.tsx", "other.tsx"), "there is no file `stamps/huts/other.tsx`"),
        (valid.replace("./art.tsx", "../../../art.tsx"), "../art.tsx"),
        (valid.replace(r#"gid="3""#, r#"id="7" template="a.tx""#), "object 7 is an instance of the template a.tx"),
        (valid.replace("orthogonal", "isometric"), "must be an orthogonal map"),
    ] {
        scratch.write_file("stamps/huts/hut.tmx", document);
        scratch.run_rmg("run t.lua --seed 1 --no-picture").assert_error(&[expected, "huts.toml:3"]);
    }
}
