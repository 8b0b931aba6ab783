---@meta

---One level of the map, which is the mutable state that stages work on. Its fields are read-only, except for the
---entries of `data` and `cache`. The lists of zones, links and starts can be sorted.
---@class rmg.Map
---@field width integer in cells
---@field height integer in cells
---@field grid rmg.Grid the shape of the cells
---@field levels integer the number of levels in the map
---@field index integer the index of this level, from 0
---@field copies integer the number of symmetric copies, including the original; 1 without symmetry
---@field symmetric boolean whether the symmetry is exact, so that every cell is copied
---@field turned boolean whether the symmetry consists of rotations only
---@field all rmg.Mask every cell of the board, which on hexes omits those that have an image off the map
---@field center rmg.Mask the central cell, or the central two or four if a side length is even
---@field zones rmg.Zone[] the first player's share and the shared zones
---@field all_zones rmg.Zone[] every zone, including symmetric copies
---@field links rmg.Link[] one link from each set of symmetric copies
---@field all_links rmg.Link[] every link, including symmetric copies
---@field starts rmg.Start[] the players' starts
---@field catalogue rmg.Catalogue the merged catalogues of the template
---@field data table<string, any> numbers, strings, tables, masks and objects for later stages; saved with the map
---@field has_edits boolean in a check, a metric or an exporter: whether the author edited objects or terrain
---@field cache table storage for recomputable values; emptied before each stage and after a rollback
local Map = {}

---@class rmg.CopyOptions
---@field copies? boolean false omits the symmetric copies; true by default

---Sets the tile of `cells` to `tile`, on the current stage's layer.
---@param cells rmg.Cells
---@param tile string
---@param options? rmg.CopyOptions
function Map:paint(cells, tile, options) end

---Returns the cells that have one of the named tiles. If the last argument is a mask, the search is limited to it.
---@param ... string|rmg.Mask
---@return rmg.Mask
function Map:tiles(...) end

---Returns the name of the tile at the location `place`.
---@param place rmg.Place
---@return string
function Map:tile(place) end

---Returns the cells that objects block.
---@return rmg.Mask
function Map:blocked() end

---Returns the cells within the guard radius of an object's guard.
---@return rmg.Mask
function Map:watched() end

---Returns the open cells that are still available for placement.
---@return rmg.Mask
function Map:vacant() end

---Returns the cells that a reroll must avoid: those of authored objects and terrain, and those that later locked stages
---painted or placed objects on.
---@return rmg.Mask
function Map:kept() end

---@class rmg.ReserveOptions: rmg.CopyOptions
---@field guards? boolean true allows the area that an object's guard watches to overlap the cells; false by default

---Reserves `cells`, so that later objects and obstacles are not placed on them.
---@param cells rmg.Cells
---@param options? rmg.ReserveOptions
function Map:reserve(cells, options) end

---Returns the subset of `cells` that `obstruct` would paint.
---@param cells rmg.Cells
---@return rmg.Mask
function Map:closable(cells) end

---@class rmg.NoiseOptions: rmg.CopyOptions
---@field scale? number the width of the largest features, in cells; 16 by default
---@field octaves? integer the number of successively finer layers, 1 to 12; 3 by default
---@field roughness? number the amplitude of each octave relative to the previous one, 0 to 2; 0.5 by default
---@field ridged? boolean true gives sharp crests, as for mountain ranges; false by default
---@field warp? number the greatest distance by which other noise displaces the features, 0 to 256 cells; 0 by default
---@field on? rmg.Mask limits the computation to this mask's bounding box; the whole map by default

---Returns a field of smooth noise from about -1 to 1, which has the map's exact symmetry.
---@param options? rmg.NoiseOptions
---@return rmg.Field
function Map:noise(options) end

---Converts `values` to a field. With `within`, the result is 0 outside that mask, and takes time proportional to the
---area of its bounding box.
---@param values rmg.Values
---@param within? rmg.Mask
---@return rmg.Field
function Map:field(values, within) end

---Returns the linear field `x * dx + y * dy` for the gradient `rise`, where x and y are a position in the drawn plane.
---@param rise rmg.Point `{ dx, dy }`
---@return rmg.Field
function Map:slope(rise) end

---Converts `cells` to a mask. Without an argument, returns the empty mask.
---@param cells? rmg.Cells
---@return rmg.Mask
function Map:mask(cells) end

---Returns the cell and the level index of the location `place`.
---@param place rmg.Place
---@return rmg.Cell, integer
function Map:cell(place) end

---Returns the position of `point` in the drawn plane, where the centres of cells that share an edge are 1 apart. On a
---square grid it equals `point`.
---@param point rmg.Point
---@return number[]
function Map:get_position(point) end

---Returns the cell that contains `position` in the drawn plane. It may be off the map.
---@param position rmg.Point
---@return rmg.Cell
function Map:find_cell_at(position) end

---Returns the neighbours of `cell` clockwise, including those off the map. A hexagon has six. The first is to the east,
---or to the south-east with `grid = "hex"`.
---@param cell rmg.Cell
---@param options? { diagonal?: boolean } false omits a square's diagonal neighbours
---@return rmg.Cell[]
function Map:list_neighbours(cell, options) end

---Returns the fewest steps between the locations `from` and `to`, ignoring obstacles. A diagonal step counts as 1.
---@param from rmg.Place
---@param to rmg.Place
---@return integer
function Map:count_steps(from, to) end

---Returns the image of `place` in each copy of the map, starting with `place` itself. A point on an axis is repeated.
---The images of a cell are cells. Without exact symmetry, the list has one element.
---@param place rmg.Place|rmg.Point
---@return rmg.Cell[]
function Map:list_images(place) end

---Returns a connected part of the map that contains exactly one image of every cell: the first in row-major order.
---@return rmg.Mask
function Map:get_sector() end

---Returns the cells that equal or touch one of their other images: the mirror axes, or the centre of the rotations.
---@return rmg.Mask
function Map:get_axes() end

---Returns the cells within `distance` of `cells`, ignoring obstacles.
---@param cells rmg.Cells
---@param distance number in cells
---@param options? rmg.ReachOptions
---@return rmg.Mask
function Map:near(cells, distance, options) end

---Returns the filled rectangle with the opposite corners `a` and `b`, inclusive.
---@param a rmg.Cell
---@param b rmg.Cell
---@return rmg.Mask
function Map:rect(a, b) end

---Returns the filled circle of `radius` around `centre`.
---@param centre rmg.Point
---@param radius number in cells
---@return rmg.Mask
function Map:disc(centre, radius) end

---Returns the cells of the polyline through `points`, drawn `width` wide with round caps.
---@param points rmg.Point[]
---@param width? number in cells; 1 by default
---@return rmg.Mask
function Map:line(points, width) end

---Returns the filled polygon with the vertices `corners`.
---@param corners rmg.Point[]
---@return rmg.Mask
function Map:polygon(corners) end

---Returns the Voronoi region of each of `sites`: the cells nearest to it, where a diagonal step counts as 1.5.
---@param sites rmg.Place[]|rmg.Mask
---@return rmg.Mask[]
function Map:voronoi(sites) end

---@class rmg.StepOptions
---@field diagonal? boolean false allows orthogonal steps only; true by default
---@field class? rmg.MovementClass limits paths to its open cells, at its costs; see each function for the default

---@class rmg.DistanceOptions: rmg.StepOptions
---@field through? rmg.Mask the cells that paths may use; all by default
---@field cost? rmg.Values the cost of entering each cell, from 1 to 250; that of `class`, or 1, by default

---Returns, for each cell, the length of the shortest path from any cell of `from`. Unreachable cells are infinite.
---Without `class`, it ignores tiles and objects.
---@param from rmg.Cells
---@param options? rmg.DistanceOptions
---@return rmg.Field
function Map:distance(from, options) end

---Returns, for each of up to 32 `sites`, the cells that it reaches more cheaply than every other site. A tie belongs to
---no site. The second result is `map:distance(sites, options)`, and both take one search.
---@param sites rmg.Place[]
---@param options? rmg.DistanceOptions
---@return rmg.Mask[] territories
---@return rmg.Field distance
function Map:compute_territories(sites, options) end

---@class rmg.PathOptions: rmg.StepOptions
---@field through? rmg.Mask the cells that the path may use, apart from its two ends; the open cells by default
---@field cost? rmg.Values the cost of entering each cell, from 1 to 250; that of `class`, or 1, by default
---@field elevation? rmg.Values makes steps on slopes cost more; level ground by default
---@field steep_slope? number the rise per cell at which a step costs twice as much; the mean slope by default
---@field road? boolean true gives a 4-connected path that follows any angle; by default true only for `map:road`

---Returns the cells of a lowest-cost path from `from` to `to`, including both, or nil if `to` is unreachable.
---Without `through`, the default `class` is "walk".
---@param from rmg.Place
---@param to rmg.Place
---@param options? rmg.PathOptions
---@return rmg.Cell[]?
function Map:path(from, to, options) end

---Returns a 4-connected mask of the lowest-cost path from `from` to `to`, or nil if `to` is unreachable. The path
---approximates straight lines at any angle.
---@param from rmg.Place
---@param to rmg.Place
---@param options? rmg.PathOptions
---@return rmg.Mask?
function Map:road(from, to, options) end

---Returns the length of a player's shortest path from `from` to the nearest of `to`. The path avoids objects, uses
---portals and treats guards as defeated. To choose the passable cells yourself, use `distance` with `through`.
---The default `class` is "walk".
---@param from rmg.Place
---@param to rmg.Cells
---@param options? rmg.StepOptions
---@return number? nil if `to` is unreachable
function Map:walk(from, to, options) end

---Returns the path length from `from` to every cell of this level, as `walk` measures it.
---@param from rmg.Place
---@param options? rmg.StepOptions
---@return rmg.Field
function Map:walks(from, options) end

---Returns a new, empty zone graph.
---@return rmg.Graph
function Map:graph() end

---Places the objects `what`, each as far as possible from other objects, without disconnecting anything. The attempt
---fails if there is too little space. Returns the objects in item order, each followed by its symmetric copies.
---@param what string|rmg.Item|(string|rmg.Item)[]
---@param options? rmg.PlaceOptions
---@return rmg.Object[]
function Map:place(what, options) end

---Places an object of `type` exactly at `at`, and returns it. It may block a path. The attempt fails if it would
---overlap another object.
---@param type string
---@param at rmg.Cell|rmg.Mask a mask denotes its centre cell
---@param options? rmg.PutOptions
---@return rmg.Object
function Map:put(type, at, options) end

---Like `map:put` on each of `cells`, but much faster. A cell that is a symmetric copy of an earlier one is skipped.
---@param types string|string[] each object's type is drawn from the list
---@param cells rmg.Cells
---@param options? { copies?: boolean, data?: table }
function Map:put_objects(types, cells, options) end

---Returns the objects of all levels that match `filter`, ordered by id.
---@param filter? rmg.ObjectFilter
---@return rmg.Object[]
function Map:objects(filter) end

---Returns the cells of this level that the objects which match `filter` cover. This is much faster than
---`map:mask(map:objects(filter))`.
---@param filter? rmg.ObjectFilter
---@return rmg.Mask
function Map:find_object_cells(filter) end

---Returns one list for each named property, with its values for the objects that match `filter`. This is much faster
---than reading each object. A missing value is `false`, and a reference to another object is its id.
---@param filter? rmg.ObjectFilter
---@param ... string
---@return any[] ...
function Map:columns(filter, ...) end

---Returns the object with the id `id`, or nil if there is none.
---@param id integer
---@return rmg.Object?
function Map:object(id) end

---Adds a start at the location `place` and at each of its symmetric copies. Returns the start's player: the owner of
---the zone that contains it, or else the next player number. If `place` is an object of this stage, its `player` is
---set.
---@param place rmg.Place
---@param options? rmg.CopyOptions
---@return integer
function Map:add_start(place, options) end

---Assigns `player`, who must have a start, to `team`.
---@param player integer
---@param team integer
function Map:set_team(player, team) end

---Adds the mask or field `values` to the studio's layers as `name`.
---@param name string
---@param values rmg.Values
function Map:show(name, values) end
