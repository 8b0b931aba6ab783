-- The worth of a start, and starts of equal worth.
local relief = require "world.relief"

local starts = {}

-- The scores of the starts differ by at most this fraction of the lowest.
starts.TOLERANCE = 0.05
-- The rest of the tolerance is for the resources that are added after the search.
local SEARCH_TOLERANCE = 0.035

local YIELD_WEIGHTS = { food = 3, production = 2, trade = 1 }
-- A river adds trade, and allows irrigation.
local RIVER_WORTH = 2
-- The standard deviations, in cells, of the areas of the first city and of the next few.
local CITY_SIGMA = 1.4
local SURROUNDINGS_SIGMA = 4.5
local MIN_LAND_PER_PLAYER = 50
local MIN_START_DISTANCE = 4.5
local DENSE_PATCH_SPACING = 2
local SQUARE_KERNEL = { square = true }
-- The search samples at most about this many cells.
local MAX_SITE_COUNT = 2000

---Returns the worth that its resource adds to each cell.
---@param map rmg.Map
---@return rmg.Field
local function compute_resource_worth(map)
  local cells_by_worth = {}
  for name, object_type in pairs(map.catalogue.objects) do
    local worth = 0
    for yield, weight in pairs(YIELD_WEIGHTS) do
      worth = worth + (object_type.data and object_type.data[yield] or 0) * weight
    end
    if worth > 0 then
      cells_by_worth[worth] = map:mask { map:find_object_cells { type = name }, cells_by_worth[worth] }
    end
  end
  local field = map:field(0)
  for worth, cells in pairs(cells_by_worth) do
    field = field:with(cells, worth)
  end
  return field
end

---Returns the score of a start on each cell: the worth of its city's surroundings, plus that of the land nearby.
---@param map rmg.Map
---@return rmg.Field
local function compute_scores(map)
  local worth = compute_resource_worth(map) + map:field(RIVER_WORTH, map:get_layer("rivers"):above(0))
  for yield, weight in pairs(YIELD_WEIGHTS) do
    worth = worth + map:get_tile_values(yield) * weight
  end
  return (worth:blur(CITY_SIGMA) + map:field(worth, map:walkable()):blur(SURROUNDINGS_SIGMA)) * 10
end

---@type rmg.Refusal
function starts.validate_map_size(p, width, height)
  local land_area = math.floor(p.land * width * height)
  if land_area < MIN_LAND_PER_PLAYER * p.players then
    local message = "%d players need %d cells of land, and a map of %d x %d has %d"
    return message:format(p.players, MIN_LAND_PER_PLAYER * p.players, width, height, land_area),
      "use a larger map, more `land` or fewer `players`"
  end
end

---Returns the cells on which a start or its extra food can be.
---@param map rmg.Map
---@return rmg.Mask
local function get_farmland(map)
  return map:tiles("grassland", "plains", "forest") & map:vacant()
end

---Returns a start for each player on fertile cells of `territory`. The attempt fails if there are none.
---@param map rmg.Map
---@param p table
---@param territory rmg.Mask
---@param spacing number
---@return rmg.Cell[]
local function find_starts(map, p, territory, spacing)
  local farmland = get_farmland(map)
  local scores = compute_scores(map)
  local sites = scores:highest(0.75, territory) & farmland & farmland:neighbours(1):above(p.start_resources)
  return map:find_starts(p.players, {
    score = scores,
    on = sites:sample(math.min(MAX_SITE_COUNT / #sites, 1)),
    territory = territory,
    tolerance = SEARCH_TOLERANCE,
    spacing = spacing,
  })
end

---Converts patches of `land` that are `spacing` apart to farmland.
---@param map rmg.Map
---@param land rmg.Mask
---@param spacing number
local function paint_plains(map, land, spacing)
  local patches = land:sample_poisson_disc(spacing):grow(1, SQUARE_KERNEL)
  map:paint(patches & land & map:vacant() - get_farmland(map), "plains")
end

---Places the starts on the larger land masses, and adds the same number of food resources to each.
---@type rmg.StageFunction
function starts.place_starts(map, p)
  local land = relief.get_land(map)
  local land_per_player = #land / p.players
  local territory = land:without_specks(math.min(land_per_player, #land:largest()) / 3)
  local is_found, cells = map:try(find_starts, map, p, territory, math.sqrt(land_per_player) * 0.7)
  -- A barren or crowded world gets closer starts, and patches of plains: sparse ones, and then dense ones.
  if not is_found then
    paint_plains(map, land, math.sqrt(land_per_player) / 2)
    is_found, cells = map:try(find_starts, map, p, land, MIN_START_DISTANCE)
  end
  if not is_found then
    paint_plains(map, land, DENSE_PATCH_SPACING)
    cells = find_starts(map, p, land, MIN_START_DISTANCE)
  end
  local farmland = get_farmland(map)
  for _, cell in ipairs(cells) do
    map:add_start(cell)
    -- Both resources add 2 food, so the scores stay close.
    local sites = map:near(cell, 1, SQUARE_KERNEL) & farmland - map:mask(cell)
    for _, site in ipairs(sites:pick(p.start_resources)) do
      local is_forest = map:tile(site) == "forest"
      map:paint(site, is_forest and "forest" or "plains")
      map:put(is_forest and "pheasant" or "wheat", site)
    end
  end
end

---Returns the score of each player's start.
---@param map rmg.Map
---@return number[]
function starts.list_scores(map)
  local scores = compute_scores(map)
  local values = {}
  for index, start in ipairs(map.starts) do
    values[index] = scores:at(start.at)
  end
  return values
end

---Returns, for each player, the number of land cells that are nearer to their start than to any other.
---@param map rmg.Map
---@return number[]
function starts.list_land_areas(map)
  local land = relief.get_land(map)
  local areas = {}
  for index, region in ipairs(map:voronoi(map.starts)) do
    areas[index] = #(region & land)
  end
  return areas
end

return starts
