---@meta

---A name is an exact symmetry: `"rotate2"`, `"mirror_left_right"`, `"mirror_top_bottom"` or `"mirror_both_axes"`; on
---squares also `"rotate4"`, `"mirror_diagonal"`, `"mirror_antidiagonal"` or `"mirror_both_diagonals"`; on hexes also
---`"rotate3"` or `"rotate6"`. `{ shares = n }` copies the zones and their contents for n players; one player's set of
---zones is a share.
---@alias rmg.Symmetry string|{ shares: integer }

---The shape of the cells. `"hex"` has flat tops and shifts odd columns down. `"hex_pointy"` shifts odd rows right.
---@alias rmg.Grid "square"|"hex"|"hex_pointy"

---@class rmg.TemplateSpec
---@field api? integer the API version that the template targets: 1
---@field name? string the display name
---@field description? string a summary for users
---@field size? integer|integer[]|function the default side, or `{ width, height }`, or a function of `p`; 128 if omitted
---@field min_size? integer|integer[] the smallest size that a request may have, in the same form; 1 by default
---@field max_size? integer|integer[] the largest size that a request may have, in the same form; 4096 by default
---@field grid? rmg.Grid|fun(p: table): rmg.Grid `"square"` by default
---@field scale? integer|fun(p: table): integer the number of cells per unit of size; 1 by default
---@field levels? integer|fun(p: table): integer the number of levels; 1 by default
---@field symmetry? rmg.Symmetry|fun(p: table, width: integer, height: integer): rmg.Symmetry? none by default
---@field reach? string[]|boolean|function the movement classes that `reach` counts besides walking; false omits it
---@field attempts? integer the maximum number of attempts in a run; 8 by default
---@field default_catalogue? boolean false omits the default tiles, objects and creatures; true by default
---@field defaults? table<string, any> with `rmg.extend`, new defaults for parameters

---@class rmg.ParameterSpec
---@field default number|string|boolean the value if a request sets none
---@field type? string "int", "float", "bool", "choice" or "text"; "int" if default, min, max and step are integers
---@field min? number the minimum value, inclusive
---@field max? number the maximum value, inclusive
---@field step? number the increment of the studio's control
---@field choices? (string|{ id: string, label: string })[] the allowed values of a choice
---@field between? boolean true maps the choices to 1, 2, 3... on a scale; stages read a number, and users may set one
---@field label? string the display name; derived from the key by default
---@field help? string a description for users
---@field stage? string the first stage that can read it, or the id of a `t:parameter_group`
---@field read_by? string[] earlier stages that can also read it

---A preset's size, label and description. Every other key sets a parameter.
---@class rmg.PresetSpec
---@field size? integer|integer[] a side length or `{ width, height }`
---@field width? integer in the same units as `size`
---@field height? integer in the same units as `size`
---@field label? string the display name
---@field description? string a summary for users
---@field parameters? table<string, any> values for parameters whose keys collide with the fields above
---@field [string] any the value of a parameter

---The body of a stage. `p` contains the parameter values.
---@alias rmg.StageFunction fun(map: rmg.Map, p: table)

---@class rmg.StageSpec
---@field label? string the display name
---@field forced_by? string[] earlier stages; this stage cannot stay locked while one of them is rerolled
---@field layout? boolean whether it is kept whenever any stage is locked; by default true only for the id "layout"

---Returns whether the map passes, and optionally a message and the locations of the violations.
---@alias rmg.CheckFunction fun(map: rmg.Map, p: table, metrics: table): boolean, string?, rmg.Cells?

---@class rmg.CheckSpec
---@field metric? string the id of the metric to test
---@field min? number the minimum value of the metric
---@field max? number the maximum value of the metric
---@field level? string|fun(map: rmg.Map, p: table): string the severity: "fail" (the default) or "warn"
---@field stage? string the stage to retry first if the check fails; the last stage by default

---The rules of the check `fair`. Each value may also be a function of `p` that returns the value, or false to disable
---the rule. A family is the set of a zone's symmetric copies.
---@class rmg.FairnessSpec
---@field enabled? boolean|function false skips the check
---@field links? boolean|function copies of a zone have links of the same kinds to the same families
---@field link_guards? boolean|function those links also have the same guards
---@field objects? rmg.FairObjects[]|function copies of a zone have the same objects by each of these rules
---@field area_tolerance? number|function the areas of a zone's copies differ by at most this fraction of the larger
---@field walks? table<string, rmg.WalkTarget>|function the starts have equal path lengths to the nearest of each target
---@field walk_tolerance? number|function the allowed difference, as a fraction of the longest path; 0 by default
---@field walk_slack? number|function a difference in steps that is always allowed; 0 by default
---@field walk_class? rmg.MovementClass|function the movement class of `walks`; "walk" by default
---@field metrics? table<string, number>|function the players' values of each metric differ by at most this fraction
---@field rotated_terrain? boolean|function the open cells match after a half turn, or a quarter turn for four starts

---Selects objects, and specifies what must match between the copies of a zone. Without `kinds` and `types`, it selects
---all objects with an entrance, except guards.
---@class rmg.FairObjects
---@field kinds? string[] the object kinds to select
---@field types? string[] the object types to select
---@field except_kinds? string[] the object kinds to exclude
---@field compare? string[] the fields and properties that must match; `{ "type" }` by default
---@field guards? boolean the creatures that guard each object must match too
---@field start_zones_only? boolean the rule applies only to zones that contain a start
---@field distinct? boolean equal objects in one zone count once

---The objects of a kind or a type, or `"links"` for the passages and portals between zones.
---@alias rmg.WalkTarget { kind?: string, type?: string }|"links"

---Validates a request before any stage runs. Returns an error message and a hint, or nothing if the request is valid.
---@alias rmg.Refusal fun(p: table, width: integer, height: integer, template: string): string?, string?

---The body of an exporter, which writes the finished `map` through `out`.
---@alias rmg.ExportFunction fun(map: rmg.Map, out: rmg.Output, p: table)

---An `rmg.Refusal` that also receives the exporter's options.
---@alias rmg.ExportRefusal fun(p: table, width: integer, height: integer, template: string, options: table): string?, string?

---@class rmg.ExportSpec
---@field refuse? rmg.ExportRefusal validates the request before any stage runs
---@field options? table<string, rmg.ParameterSpec> for `--export-option`; without `stage`, `read_by` and `between`
---@field grid? rmg.Grid the only grid that the format can represent; any by default
---@field install? rmg.InstallSpec where `--install` puts the exporter's files

---Where `--install DIR` puts the files. Paths may contain `{name}`, `{template}`, `{seed}`, `{suffix}` and `{number}`.
---@class rmg.InstallSpec
---@field directory? string a subdirectory of DIR, such as "data/maps"; DIR itself by default
---@field markers? string[] if DIR contains neither `directory` nor one of these directories, DIR itself is used
---@field path? string of each file within that directory; "rmg-{number}-{template}-{seed}.{suffix}" by default
---@field paths? table<string, string> replaces `path` for the files with these suffixes
---@field priority? number of several installable formats, the highest is installed; 0 by default

---@class rmg.TileSpec
---@field extends? boolean true keeps the other keys of the earlier tile of this name; false by default
---@field walkable? boolean whether a player can traverse it; true by default
---@field color? string its colour in the picture, such as "#6f9f48"
---@field height? number the elevation for shading: about 1 for a mountain, negative for water; 0 by default
---@field look? "ground"|"water"|"road"|"masonry" the rendering style; "ground" by default
---@field scenery? string[] the icons that the picture scatters over it
---@field costs? table<string, number> the cost of entering it, from 1 to 250, for each movement class that can
---@field data? table its custom properties

---@class rmg.ObjectSpec
---@field extends? boolean keeps the other keys of the earlier object of this name; true if there is no `shape`
---@field kind? string its category; its name by default
---@field shape? string rows of `#` (blocked), `E` (entrance) and `.`, separated by `/` or newlines; "E" by default
---@field anchor? rmg.Cell the cell of `shape` that is the object's `at`; by default the entrance, or else the centre
---@field passable? boolean whether paths can pass through its entrance; false by default
---@field rotates? boolean whether placement may rotate it; true by default
---@field reflects? boolean whether a symmetric copy may be its mirror image instead of a rotation; false by default
---@field icon? string the name of its icon in the picture
---@field color? string the colour of its icon
---@field label? string its name in the picture's legend; "" omits it
---@field data? table the initial custom properties of each object of this type

---@class rmg.CreatureSpec
---@field power? number the strength of one creature; without it, the entry extends the earlier one of this name
---@field tier? integer 1 to 7 for the default `guards.looks`
---@field faction? string the faction that it belongs to
---@field [string] any a custom property, which `map.catalogue.creatures` preserves

---Each key replaces that of an earlier catalogue. scripts/catalogues/default.toml has the defaults.
---@class rmg.GuardSettings
---@field radius? integer a guard watches the cells within this distance on both axes, 0 to 3
---@field min_stack_size? number `map:guard` prefers creatures whose stack has at least this count
---@field max_stack_size? number `map:guard` prefers creatures whose stack has at most this count
---@field strongest_fraction? number this fraction of the creatures, the strongest, may exceed `max_stack_size`
---@field link_strength? number the strength of a link's `guard = 1`
---@field creature_defaults? table<string, any> properties for creatures that omit them
---@field looks? rmg.GuardLook[] the first that matches a creature determines how the picture shows it

---@class rmg.GuardLook
---@field when? table<string, any> for each property, the value or list of values that a creature must have
---@field icon? string the name of the creature's icon
---@field color? string the colour of the icon
---@field label? string its name in the picture's legend

---@class rmg.CatalogueSpec
---@field tiles? table<string, rmg.TileSpec> the tiles, by name
---@field objects? table<string, rmg.ObjectSpec> the object types, by name
---@field creatures? table<string, rmg.CreatureSpec> the creatures, by name
---@field guards? rmg.GuardSettings the rules for guards

---The output interface of an exporter. Files are written next to the map file: for `a.json`, the suffix "level.json"
---gives `a.level.json`.
---@class rmg.Output
---@field format string the exporter's id
---@field name string the map file's name without its extension
---@field title string the template's name
---@field generation table the `generation` record of the map file
---@field options table<string, any> the declared options; also `game` and `cell_pixels`, if those flags were given
---@field notes string[] the report's notes; `warn` appends to them
local Output = {}

---Writes `text`, which may contain any bytes, to the file with `suffix`.
---@param suffix string
---@param text string
function Output:text(suffix, text) end

---Writes `value` as JSON to the file with `suffix`. Keys are sorted, and objects have the same form as in the map file.
---@param suffix string
---@param value any
function Output:json(suffix, value) end

---Writes a zip archive of `entries`, which are `{ path, contents }` pairs, to the file with `suffix`. `contents` may
---be a list of strings, which is faster than concatenating them.
---@param suffix string
---@param entries (string|string[])[][]
function Output:zip(suffix, entries) end

---@class rmg.GridOptions
---@field between? string the separator between the cells of a row; empty by default
---@field newline? string the separator between rows; a line feed by default
---@field default? string the text for tiles that `legend` omits; by default such a tile is an error
---@field overrides? table[] `{ place, text }` pairs, which replace the text of single cells, such as those of objects

---Returns the terrain of the level `map` as a string, in which each tile is its entry in `legend`.
---@param map rmg.Map
---@param legend table<string, string|number>
---@param options? rmg.GridOptions
---@return string
function Output:grid(map, legend, options) end
