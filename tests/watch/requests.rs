//! The HTTP requests that the server accepts and rejects.

use crate::common::{ScratchDirectory, as_list};
use crate::watch::process::WatchProcess;
use crate::watch::project::*;
use serde_json::{Value, json};

fn get_view_selection(state: &Value) -> Value {
    json!({ "scene": state["scene"]["id"], "level": 0 })
}

#[test]
fn accepts_only_same_origin_requests() {
    let scratch = create_minimal_project("n = 1");
    let studio = WatchProcess::start(&scratch, "templates/t.lua --seed 3");
    assert!(studio.address.starts_with("127.0.0.1:"));
    let reroll_call = r#"{"call": "act", "action": {"do": "reroll"}}"#;
    let post_reroll =
        |headers: &str| studio.send_http_request(&format!("POST /call HTTP/1.1\n{headers}"), reroll_call).status;
    for headers in [
        "Host: other.example",
        "Host: localhost.other.example:80",
        "Host: other.example\nOrigin: http://other.example",
        "Host: $ADDRESS\nOrigin: http://other.example",
        "Host: $ADDRESS\nOrigin: http://127.0.0.1:1",
        "Host: $ADDRESS\nOrigin: null",
        "Host: $ADDRESS\nSec-Fetch-Site: same-site",
        "Accept: */*",
    ] {
        assert_eq!(post_reroll(&format!("{headers}\nContent-Type: application/json")), 403, "{headers}");
        assert_eq!(studio.send_http_request(&format!("GET / HTTP/1.1\n{headers}"), "").status, 403, "{headers}");
    }
    assert_eq!(post_reroll("Host: $ADDRESS\nContent-Type: text/plain"), 415);
    assert_eq!(studio.wait_for_idle()["seed"], 3);

    let navigation = "GET / HTTP/1.1\nHost: localhost:9\nSec-Fetch-Site: cross-site\nSec-Fetch-Dest: document";
    assert_eq!(studio.send_http_request(navigation, "").status, 200);
    assert_eq!(post_reroll("Host: $ADDRESS\nOrigin: http://$ADDRESS\nContent-Type: application/json"), 200);
}

#[test]
fn does_not_serve_project_files() {
    let scratch = create_minimal_project("n = 1");
    scratch.write_file("other.lua", build_template("n = 2"));
    let studio = WatchProcess::start(&scratch, "templates/t.lua --seed 3");
    studio.wait_for_output("wrote");
    let absolute_path = format!("/{}", scratch.path("other.lua").display());
    for path in
        ["/other.lua", "/templates/t.lua", "/out/t-3.json", "/../other.lua", "/%2e%2e/other.lua", &absolute_path]
    {
        assert_eq!(studio.send_http_request(&format!("GET {path} HTTP/1.1\nHost: $ADDRESS"), "").status, 404, "{path}");
    }
    let response = studio.send_action(json!({ "do": "open", "template": "other.lua" }));
    assert_eq!(response.status, 422);
    assert_eq!(response.json["message"], "unknown template `other.lua`");
}

#[test]
fn rejects_invalid_calls() {
    let scratch = create_minimal_project("n = 1");
    let studio = WatchProcess::start(&scratch, "templates/t.lua --seed 3");
    let state = studio.wait_for_idle();
    let selection = get_view_selection(&state);
    let scene_id = &state["scene"]["id"];
    let build_action_call = |action: Value| json!({ "call": "act", "action": action });
    let build_edit_call = |edit: Value| build_action_call(json!({ "do": "edit", "scene": scene_id, "edit": edit }));
    let inverted_window = [i32::MAX, i32::MAX, i32::MIN, i32::MIN];
    let cases = [
        (json!({ "call": "unknown" }), "unknown variant"),
        (json!({ "call": "picture", "sight": selection, "scale": 0 }), "`scale` must be from 1 to 64, got 0"),
        (json!({ "call": "picture", "sight": selection, "scale": u64::MAX }), "`scale` must be from 1 to 64"),
        (json!({ "call": "picture", "sight": selection, "scale": 4, "window": inverted_window }), "`window`"),
        (json!({ "call": "picture", "sight": { "scene": scene_id, "level": 1 }, "scale": 4 }), "`level` must be"),
        (json!({ "call": "picture", "sight": { "scene": 0, "level": 0 }, "scale": 4 }), "scene 0 has been replaced"),
        (json!({ "call": "inspect", "sight": selection, "cell": [i32::MIN, i32::MAX] }), "outside the map of 24 x 24"),
        (
            json!({ "call": "download", "scene": scene_id, "target": { "kind": "export", "format": "doc" } }),
            "unknown export",
        ),
        (build_action_call(json!({ "do": "seed", "seed": u64::MAX })), "`seed` must be at most"),
        (build_action_call(json!({ "do": "lock", "stage": "sea", "locked": true })), "unknown stage"),
        (build_edit_call(json!({ "kind": "delete", "object": 7 })), "no object with id 7"),
        (
            build_edit_call(json!({ "kind": "move", "object": 1_000_001, "by": [i32::MAX, i32::MIN] })),
            "would leave the map",
        ),
    ];
    for (call, expected_text) in cases {
        let response = studio.call_api(call.clone());
        assert_eq!(response.status, 422, "{call}");
        assert!(response.json["message"].as_str().unwrap().contains(expected_text), "{call}: {}", response.json);
    }
    assert_eq!(studio.wait_for_idle()["scene"]["id"], *scene_id);
}

#[test]
fn picture_window_matches_written_png() {
    /// The side length in pixels of a cell in the PNG of a 100 x 100 map.
    const PNG_SCALE: usize = 14;
    let scratch = create_minimal_project("");
    let studio = WatchProcess::start(&scratch, "hommv --seed 3 --size 100");
    studio.wait_for_output("wrote");
    let selection = get_view_selection(&studio.get_state());
    let fetch_rows = |window: [usize; 4]| {
        let call = json!({ "call": "picture", "sight": selection, "scale": PNG_SCALE, "window": window });
        let response = studio.call_api(call);
        let rows = response.bytes.as_chunks::<3>().0.chunks(response.json["rgbWidth"].as_u64().unwrap() as usize);
        Vec::from_iter(rows.map(<[_]>::to_vec))
    };
    let overview_rows = fetch_rows([0, 0, 100, 100]);
    // The file has a palette, so its colours are approximate.
    let file_rows = scratch.read_picture("out/hommv-3.png");
    let channels =
        overview_rows.iter().zip(&file_rows).flat_map(|(a, b)| a.as_flattened().iter().zip(b.as_flattened()));
    let errors = Vec::from_iter(channels.map(|(a, b)| usize::from(a.abs_diff(*b))));
    assert!(errors.iter().sum::<usize>() < 4 * errors.len());
    for window in [[31, 17, 64, 52], [99, 0, 100, 1], [0, 70, 9, 100]] {
        let [left, top, right, bottom] = window.map(|coordinate| coordinate * PNG_SCALE);
        assert!(
            fetch_rows(window).iter().eq(overview_rows[top..bottom].iter().map(|row| &row[left..right])),
            "{window:?}"
        );
    }
}

#[test]
fn keeps_settings_of_command_line_base_after_release() {
    let scratch = create_minimal_project("n = p.wet");
    scratch.generate_map("first", "templates/t.lua --seed 1 --size 30 --set wet=9");
    let studio = WatchProcess::start(&scratch, "templates/t.lua --base first.json --lock land --seed 2");
    assert_eq!(studio.wait_for_idle()["scene"]["report"]["stages"][0]["status"], "locked");
    let scene = studio.run_action(json!({ "do": "release" }))["scene"].take();
    assert_eq!(scene["width"], 30);
    assert_eq!(scene["report"]["metrics"]["n"], 9);
    let state = studio.run_action(json!({ "do": "set", "key": "wet", "value": null }));
    assert_eq!(state["scene"]["report"]["metrics"]["n"], 1);
}

#[test]
fn removes_settings_and_locks_that_template_no_longer_has() {
    let scratch = create_minimal_project("n = 1");
    let studio = WatchProcess::start(&scratch, "templates/t.lua --seed 3");
    studio.wait_for_idle();
    studio.run_action(json!({ "do": "set", "key": "wet", "value": 5 }));
    studio.run_action(json!({ "do": "lock", "stage": "land", "locked": true }));
    scratch.write_file(TEMPLATE_PATH, build_template("n = 2").replace("wet", "dry").replace("land", "ground"));
    studio.wait_for_metric(&scratch, REPORT_PATH, 2);
    assert_eq!(studio.get_state()["locks"], json!([]));
}

#[test]
fn locks_and_unlocks_transitive_dependencies() {
    let scratch = ScratchDirectory::new();
    scratch.write_template(
        "size = 16",
        r#"t:stage("layout", function(map) map:paint(map.all, "grass") end)
        t:stage("towns", function() end)
        t:stage("mines", { forced_by = { "towns" } }, function() end)
        t:stage("scenery", function() end)
        t:stage("guards", { forced_by = { "mines" } }, function() end)"#,
    );
    let studio = WatchProcess::start(&scratch, "t.lua --seed 3 --no-picture");
    let stages = studio.wait_for_idle()["description"]["stages"].take();
    let dependencies = Value::from_iter(as_list(&stages).iter().map(|stage| stage["lock_dependencies"].clone()));
    assert_eq!(dependencies, json!([[], ["layout"], ["layout", "towns"], ["layout"], ["layout", "towns", "mines"]]));

    let set_lock = |stage_id: &str, is_locked: bool| {
        studio.run_action(json!({ "do": "lock", "stage": stage_id, "locked": is_locked }))["locks"].take()
    };
    assert_eq!(set_lock("guards", true), json!(["layout", "towns", "mines", "guards"]));
    assert_eq!(set_lock("scenery", true), json!(["layout", "towns", "mines", "scenery", "guards"]));
    assert_eq!(set_lock("towns", false), json!(["layout", "scenery"]));
    assert_eq!(set_lock("layout", false), json!([]));
}
