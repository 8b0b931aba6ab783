-- Gives every player the same number of villages, at the same total movement cost from the keep.
local climates = require "skirmish.climates"
local layout = require "skirmish.layout"
local metrics = require "skirmish.metrics"
local rmg = require "rmg"

-- The fraction of the board that is villages, at `villages = 1`.
local VILLAGE_FRACTION = 0.019
-- The minimum distance between two villages, in hexes.
local SPACING = 3
-- The fraction of a player's territory in which villages lie.
local CONTESTED_FRACTION = 0.85
-- The cost to a player's merfolk village differs from the mean of the first player's sites by at most this much.
local WATER_COST_TOLERANCE = 3
-- With fewer villages for each player, all are on land.
local MIN_COUNT_WITH_WATER = 6
local MAX_BAND_COUNT = 8
-- A band that has too little room is widened up to this many times.
local MAX_WIDENINGS = 6

---@class skirmish.Territory
---@field sites rmg.Mask the hexes on which a village would belong to the player in every movement class
---@field water_sites rmg.Mask the same in shallow water, which `sites` omits
---@field distance rmg.Field the mean over the classes of the cost from the keep to a village
---@field total_cost number the sum of `distance` over the player's villages

local villages = {}

---Returns the territory of each player whose surroundings are generated.
---@param map rmg.Map
---@return skirmish.Territory[]
local function list_territories(map)
  local player_count = layout.count_original_players(map)
  -- If all players are copies of one, the symmetry makes the map fair in every class.
  local classes = player_count == 1 and { "walk" } or metrics.CLASSES
  local sites = (map:vacant() & map.all:shrink(2)) - map:tiles("reef", "ford") - map:near(map.starts, 2)
  local water = map:tiles("water")
  local distance = map:field(0)
  local territories = {}
  for _, class in ipairs(classes) do
    local areas, class_distance = metrics.compute_territories(map, class)
    distance = distance + class_distance / #classes
    if player_count > 1 then
      -- A land village costs 1 to enter, whatever its tile.
      distance = distance - map:field(map:get_costs(class) - 1, map:walkable { class = class } - water) / #classes
    end
    for player = 1, player_count do
      -- Villages change the costs, which can move the frontier, so the hexes beside it are omitted.
      local interior = areas[player] - (class_distance:below(math.huge) - areas[player]):grow(1)
      territories[player] = territories[player] or { sites = sites, total_cost = 0 }
      territories[player].sites = territories[player].sites & interior
    end
  end
  for player, territory in ipairs(territories) do
    territory.distance = distance
    territory.water_sites = territory.sites & water
    -- Sites behind the keep cannot be contested, so the hexes that are farthest from the other players are omitted.
    local other_starts = { table.unpack(map.starts) }
    table.remove(other_starts, player)
    local detour = map:distance(other_starts) + map:distance(map.starts[player])
    territory.sites = detour:lowest(CONTESTED_FRACTION, territory.sites - water)
  end
  return territories
end

---Returns the cost within which every player has at most `fraction` of its sites.
---@param territories skirmish.Territory[]
---@param fraction number
---@return number
local function compute_quantile(territories, fraction)
  local quantile = math.huge
  for _, territory in ipairs(territories) do
    local cost = territory.distance:max(territory.distance:lowest(fraction, territory.sites))
    quantile = math.min(quantile, cost or 0)
  end
  return quantile
end

---Places `count` villages whose cost is within `tolerance` of `cost`, or as near to it as there is room.
---@param map rmg.Map
---@param territory skirmish.Territory
---@param count integer
---@param cost number
---@param tolerance number
local function fill_band(map, territory, count, cost, tolerance)
  for _ = 0, MAX_WIDENINGS do
    local band = territory.distance:between(cost - tolerance, cost + tolerance) & territory.sites
    local placed = map:place("village", { on = band, count = count, at_least = 0, spacing = SPACING, guarded = false })
    for index = 1, #placed, map.copies do
      territory.total_cost = territory.total_cost + territory.distance:at(placed[index].at)
      count = count - 1
    end
    if count == 0 then
      return
    end
    tolerance = 2 * tolerance + 0.5
  end
  rmg.fail("a player's territory has no room for all villages")
end

---Gives every player a merfolk village, which rewards control of the water, or none if one has no site for it. Their
---costs are as near as possible to the first player's. Returns the number of villages for each player.
---@param map rmg.Map
---@param territories skirmish.Territory[]
---@return integer
local function place_water_villages(map, territories)
  local cost = territories[1].distance:mean(territories[1].water_sites)
  if not cost then
    return 0
  end
  local deviation = (territories[1].distance - cost):abs()
  local cells = {}
  for player, territory in ipairs(territories) do
    local min_deviation = deviation:min(territory.water_sites)
    if not min_deviation or min_deviation > WATER_COST_TOLERANCE then
      return 0
    end
    cells[player] = assert((deviation:between(0, min_deviation) & territory.water_sites):pick())
  end
  for player, territory in ipairs(territories) do
    map:put("village", cells[player])
    territory.total_cost = territory.distance:at(cells[player])
  end
  return 1
end

---Surrounds some villages with farmland, which changes no movement cost.
---@param map rmg.Map
local function paint_fields(map)
  local ground = map:tiles(table.unpack(climates.get_climate(map).ground))
  local farms = (map:find_object_cells { kind = "village" } & ground):sample(0.4)
  climates.paint_role(map, (farms:grow(1) & ground & map:vacant()):sample(0.5), "field")
end

---Fills bands of equal area around each keep. The first player's villages are spread freely in a band, and each other
---player's are shifted so that the total costs stay equal. The middle bands come last, since they can shift either way.
---@param map rmg.Map
---@param p table
function villages.place_villages(map, p)
  local territories = list_territories(map)
  local count = math.max(3, rmg.round(#map.all * VILLAGE_FRACTION * p.villages / p.players))
  count = count - (count >= MIN_COUNT_WITH_WATER and place_water_villages(map, territories) or 0)
  local band_count = math.min(count, MAX_BAND_COUNT)
  local limits = { [0] = 0 }
  for band = 1, band_count do
    -- The exponent puts more villages near the keep, where a player can take them in the first turns.
    limits[band] = compute_quantile(territories, 0.96 * (band / band_count) ^ 1.25)
  end
  for step = 1, band_count do
    local band = step % 2 == 1 and band_count - step // 2 or step // 2
    local band_village_count = count * band // band_count - count * (band - 1) // band_count
    local half_width = (limits[band] - limits[band - 1]) / 2
    fill_band(map, territories[1], band_village_count, limits[band] - half_width, half_width)
    for player = 2, #territories do
      local cost = (territories[1].total_cost - territories[player].total_cost) / band_village_count
      fill_band(map, territories[player], band_village_count, cost, band_village_count > 1 and half_width or 0.5)
    end
  end
  paint_fields(map)
end

return villages
