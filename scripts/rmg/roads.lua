-- Implements `map:connect`: chooses the cells and the costs for the core's road network, and paints the result.
local core = require "rmg.core"
local tables = require "rmg.tables"
local validation = require "rmg.validation"

local OPTIONS = {
  paint = "string",
  through = "userdata",
  cost = "userdata|number",
  width = "number",
  loops = "number",
  class = "string|table",
  bridge = "string|boolean",
  bridge_cost = "number",
  elevation = "userdata|number",
  steep_slope = "number",
  cross_prefabs = "boolean",
}

-- The costs of entering a cell.
local ROAD_COST = 1
local OFF_ROAD_COST = 1.5
local WATCHED_COST = 8
local IMPASSABLE_COST = 12
local PAINTED_COST = 4
local PAINTED_IMPASSABLE_COST = 200
local PREFAB_COST = 100

-- The feature size of the noise that makes roads wind, in cells.
local COST_NOISE_SCALE = 7

---Returns the cells where a road of `tile` needs a bridge. A road that is itself water, such as a canal, needs none.
---@param map rmg.Map
---@param tile string
---@param within rmg.Mask
---@return rmg.Mask
local function find_water(map, tile, within)
  local arguments = {}
  for name, spec in pairs(map.catalogue.tiles) do
    if spec.look == "water" then
      if name == tile then
        return map:mask()
      end
      table.insert(arguments, name)
    end
  end
  return map:tiles(table.unpack(tables.append_all(arguments, { within })))
end

---Returns the cost of entering each cell of `ground`.
---@param map rmg.Map
---@param ground rmg.Mask
---@param options rmg.ConnectOptions
---@return rmg.Field
local function compute_ground_cost(map, ground, options)
  local cost = options.cost
  if not cost then
    cost = map:noise { scale = COST_NOISE_SCALE, octaves = 1, on = ground, copies = false } / 2 + OFF_ROAD_COST
    if options.class or not options.through then
      cost = cost * map:get_costs(options.class)
    end
  end
  return map:field(cost, ground):with(map:watched() & ground, WATCHED_COST)
end

---Returns `cost` with the costs of the author's terrain `painted`, which covers any road or bridge. A road avoids it,
---but prefers its walkable cells to a bridge beside them.
---@param cost rmg.Field
---@param painted rmg.Mask
---@param impassable rmg.Mask
---@param bridge_cost? number
---@return rmg.Field
local function apply_painted_costs(cost, painted, impassable, bridge_cost)
  local walkable_cost = math.min(PAINTED_COST, ((bridge_cost or math.huge) + ROAD_COST) / 2)
  return cost:with(painted, walkable_cost):with(painted & impassable, PAINTED_IMPASSABLE_COST)
end

---@param map rmg.Map
---@param locations rmg.Place[]
---@param options? rmg.ConnectOptions
---@return rmg.Mask roads
local function connect_locations(map, locations, options)
  options = validation.check_options(options, OPTIONS)
  local tile = options.paint or "road"
  local bridge_tile = type(options.bridge) == "string" and options.bridge --[[@as string]] or "bridge"
  if options.bridge == false and options.bridge_cost then
    validation.raise_error("`bridge_cost` has no effect with `bridge = false`")
  end
  local cells = {}
  for index, location in ipairs(validation.check_type(locations, "table", "`locations`")) do
    cells[index] = map:cell(location)
  end

  local open = map:open { class = options.class }
  local through = options.through and (options.class and options.through & open or options.through) or open
  local impassable = ~map:walkable { class = options.class } - map:blocked()
  local water = find_water(map, tile, options.through or map.all)
  local cost = compute_ground_cost(map, through, options)
  -- Without zones that must stay sealed, a road that has no other path may cross impassable cells.
  local fallback = not options.through and #map.zones == 0 and through | impassable or nil
  if fallback then
    cost = cost:with(impassable, IMPASSABLE_COST)
  end
  if options.bridge == false then
    through = through - water
    fallback = fallback and fallback - water
  elseif options.bridge_cost then
    through = through | water & impassable
    cost = cost:with(water, options.bridge_cost)
  end
  local painted = core.find_painted_cells(map)
  if painted then
    cost = apply_painted_costs(cost, painted, impassable, options.bridge_cost)
  end
  local prefab_cells = not options.cross_prefabs and core.find_prefab_cells(map)
  if prefab_cells then
    -- A location may be in a prefab that has no door, such as a well. Its road then ends at the wall.
    local walls = prefab_cells - open
    through = through - walls
    fallback = fallback and fallback - walls | prefab_cells:flood(cells) - map:blocked()
    cost = cost:with(prefab_cells, PREFAB_COST)
  end
  local old_bridges = map.catalogue.tiles[bridge_tile] and map:tiles(bridge_tile, through) or map:mask()
  cost = cost:with(map:tiles(tile, through) | old_bridges, ROAD_COST)

  local ground = through - water - old_bridges
  local roads = core.route_roads(map, cells, {
    through = through,
    fallback = fallback,
    cost = cost,
    loops = options.loops,
    -- The elevation under painted terrain is that of the generated terrain, such as a sea floor.
    ground = painted and ground - painted or ground,
    elevation = options.elevation or map:has_layer("elevation") and map:get_layer("elevation") or nil,
    steep_slope = options.steep_slope,
  })
  if (options.width or 1) > 1 then
    local radius = options.width / 2
    roads = roads | roads:grow(radius) & (ground | old_bridges) | (roads & water):grow(radius) & water - map:blocked()
  end
  local reserved = roads - map:watched()
  if prefab_cells then
    roads = roads - prefab_cells
  end
  local bridges = roads & (water | old_bridges)
  map:paint(roads - bridges, tile)
  if type(options.bridge) == "string" or not bridges:is_empty() then
    map:paint(bridges, bridge_tile)
  end
  map:reserve(reserved)
  return roads
end

return connect_locations
