---@meta

---An object on the map. The entries of its `data` are also accessible as properties, which any stage can set or add.
---Its built-in fields are read-only, except for `guard`, `key` and `leads_to`.
---@class rmg.Object: userdata
---@field id integer unique within the map
---@field kind string its category in the catalogue, such as "mine"
---@field type string its name in the catalogue, such as "gold_mine"
---@field level integer the index of its level, from 0
---@field at rmg.Cell its anchor cell
---@field rotation integer in clockwise quarter turns, or sixth turns on hexes
---@field reflected boolean whether its shape is mirrored left to right before the rotation
---@field blocks rmg.Cell[] the cells that it blocks
---@field entrance? rmg.Cell the cell at which a player visits it
---@field passable boolean whether paths can pass through its entrance
---@field post? rmg.Cell the cell that its guard occupies, or that is reserved for one
---@field guard? rmg.Object its guard; writable
---@field key? rmg.Object the object that unlocks it; writable
---@field leads_to? rmg.Object a portal's destination; writable
---@field copy_of? rmg.Object the original, if this is a symmetric copy
---@field copies rmg.Object[] the object and its symmetric copies, the original first
---@field get_zone fun(self: rmg.Object): rmg.Zone? `object:get_zone()` returns the zone that it belongs to, or nil
---@field generated? string the id of the stage that created it; nil if it is authored
---@field data table its custom properties; `object.data.x` is `object.x`
---@field [string] any a custom property
local Object = {}

---@deprecated this is an id, which never equals a zone: use `object:get_zone()`
---@type integer? the index of its zone in `map.all_zones`. Prefer `get_zone`: an id never equals a zone
Object.zone = nil

---A player's start. It is read-only.
---@class rmg.Start
---@field player integer the player's number, from 1
---@field team? integer the team's number, if one is set
---@field level integer the index of its level, from 0
---@field at rmg.Cell its cell

---An object type with options that apply to this item only.
---@class rmg.Item
---@field [1] string the type's name in the catalogue
---@field guarded? boolean overrides the call's `guarded`
---@field with? (string|rmg.Item)[] up to six one-cell objects to place around the same guard
---@field data? table properties that override those of the call's `data`

---A range for the path length to an object's entrance, in orthogonal steps. The lengths for symmetric copies differ by
---at most 1, and the path is kept open.
---@class rmg.WalkLimits
---@field from rmg.Cells the cells at which the path may start
---@field min? number the minimum length; 1 by default
---@field max? number the maximum length; unlimited by default

---@class rmg.PlaceOptions
---@field on? rmg.Mask the area that must contain each whole footprint; unrestricted by default
---@field zone? rmg.Zone the zone in which to place the objects
---@field count? integer the number of items to draw from the list, per player; by default each item is placed once
---@field at_least? integer the minimum number that must be placed; all by default
---@field prefer? rmg.Values selects the cell with the highest value; by default, the farthest from other objects
---@field spacing? number the minimum path length from the entrance to any other object, in cells; 0 by default
---@field walk? rmg.WalkLimits limits the path length from given cells to the entrance
---@field rotation? integer in clockwise quarter turns, 0 to 3, or sixth turns on hexes, 0 to 5; by default any that fits
---@field guarded? boolean true reserves a guard post; by default, cells where a guard would fit are only preferred
---@field start? boolean true makes each entrance a player's start; false by default
---@field copies? boolean false ignores the symmetry; true by default
---@field anywhere? boolean true allows cells that are not yet connected to the rest of the map; false by default
---@field data? table custom properties for every object

---@class rmg.PutOptions
---@field rotation? integer in clockwise quarter turns, 0 to 3, or sixth turns on hexes, 0 to 5; 0 by default
---@field blocks? rmg.Cells the map cells to block; those of the catalogue's footprint by default
---@field entrance? rmg.Cell the map cell of the entrance; that of the catalogue's footprint by default
---@field copies? boolean false omits the symmetric copies; true by default
---@field data? table custom properties for the object

---Selects the objects that satisfy all of the given conditions.
---@class rmg.ObjectFilter
---@field kind? string the object's `kind`
---@field type? string the object's `type`
---@field zone? rmg.Zone the zone that contains it
---@field level? integer the index of its level
---@field stage? string the id of the stage that created it
---@field on? rmg.Mask a mask that contains its entrance, or its anchor if it has no entrance
---@field guarded? boolean whether it has a guard or a guard post
---@field visitable? boolean whether it has an entrance
---@field portal? boolean whether it has a `leads_to`
---@field copies? boolean false omits symmetric copies; true by default

---@class rmg.GuardOptions
---@field strength? number|fun(target: any): number? the total power of the creatures; 0 places no guard
---@field type? string the creature, or with `stacks` an object type such as a garrison; a random creature by default
---@field count? integer with `type`, replaces `strength`, which becomes `count` times the creature's power
---@field stacks? integer creates an `army` of up to this many creature types, 1 to 1000
---@field creatures? rmg.Creature[] the candidates, weakest first; the catalogue's by default
---@field copies? boolean false guards only the targets, each with separately chosen creatures; true by default
---@field data? table custom properties for every guard

---@class rmg.ConnectOptions
---@field paint? string the tile of the roads; "road" by default
---@field through? rmg.Mask by default the open cells, plus unwalkable ones if needed on a map without zones
---@field cost? rmg.Values the cost of entering an off-road cell, where a road costs 1; noise around 1.5 by default
---@field width? number in cells; 1 by default
---@field loops? integer the number of roads to add to the spanning tree; 0 by default
---@field class? rmg.MovementClass whose open cells and costs apply; without `through`, "walk" by default
---@field bridge? string|boolean the tile of roads over water; "bridge" by default; false keeps roads off water
---@field bridge_cost? number the cost of a cell of bridge; by default, only a road with no other path crosses water
---@field elevation? rmg.Values makes steps on slopes cost more; the layer `elevation`, if it exists, by default
---@field steep_slope? number the rise per cell at which a step costs twice as much; the mean slope by default
---@field cross_prefabs? boolean true routes and paints roads over prefabs as over other cells; false by default
