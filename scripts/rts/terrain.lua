-- Turns the layout into elevation, in metres above the water, and paints the tiles that follow from it.
local biomes = require "rts.biomes"
local layout = require "rts.layout"
local passability = require "rts.passability"

local terrain = {}

local PLATEAU_HEIGHT = 13
local FORD_DEPTH = 0.9
-- Widths, in cells on each side of a line or an edge.
local ROUTE_WIDTH = 4.5
local BORDER_WIDTHS = { ridges = 10, rivers = 4.5, sea = 11 }
local COAST_WIDTH = 11
local RIM_WIDTH = 4
local CENTER_MARGIN = 3
local MIN_STRAIT_WIDTH = 8
-- The distance from a start within which its trails begin.
local BASE_REACH = 14
-- The standard deviations of the blur that turns a plateau's edge into a cliff, and into a ramp.
local CLIFF_SIGMA = 0.7
local RAMP_SIGMA = 3
-- The fraction of the free land that `hills = 1` or `lakes = 1` covers.
local MAX_HILL_FRACTION = 0.3
local MAX_LAKE_FRACTION = 0.15

-- Curves of `{ distance in cells, metres }`. The shore's distance is negative in the water.
local SHORE_PROFILE = { { -12, -10 }, { -2.5, -3.6 }, { 0, 0 }, { 3, 1.6 }, { 16, 14 } }
local MOUNTAIN_PROFILE = { { 0, 0 }, { 2, 12 }, { 4, 19 }, { 9, 30 }, { 20, 42 } }

---@class rts.Features
---@field water rmg.Mask
---@field fords rmg.Mask
---@field mountains rmg.Mask
---@field plateaus rmg.Mask
---@field routes rmg.Mask
---@field ramps rmg.Mask where the edges of plateaus are slopes instead of cliffs

---@class rts.Relief: rts.Features
---@field elevation rmg.Field

---Returns the outlines of the features that the layout prescribes.
---@param map rmg.Map
---@param p table
---@return rts.Features
local function outline_planned_features(map, p)
  local plan = map.data
  local distortion = map:noise { scale = 26, octaves = 3, roughness = 0.75 }:clamp(-0.7, 0.7)
  ---Returns `cells`, dilated by `width` plus or minus up to 0.7 times `variation`.
  local function dilate_unevenly(cells, width, variation)
    return (map:distance(cells) + distortion * variation):below(width)
  end
  local bases = dilate_unevenly(plan.bases:shrink(3), 5, 6)
  -- Four rotated copies of a rough outline would form a pinwheel.
  local center = dilate_unevenly(plan.center:shrink(6), 9, map.copies == 4 and 3 or 9)
  if p.borders == "sea" then
    center = center - bases:grow(MIN_STRAIT_WIDTH)
  end
  local expansions = dilate_unevenly(plan.expansions, 3, 4)
  local clearings = bases | expansions | (p.center == "lake" and map:mask() or center)
  local routes = dilate_unevenly(plan.routes, ROUTE_WIDTH, -1.5)
  local empty = map:mask()
  local features = { water = empty, mountains = empty, plateaus = empty }
  features.routes, features.fords, features.ramps = routes, routes, routes

  local width = BORDER_WIDTHS[p.borders]
  -- A border splits around the clearings in its way, which become islands or basins.
  local enclosed = (p.borders == "ridges" and expansions or clearings - bases):flood(plan.borders)
  if p.borders == "ridges" then
    -- The smallest maps need their land: they have no rim, and narrower ridges.
    local scale = math.min(map.width / 128 - 1, 1)
    local rim = dilate_unevenly(~plan.playable, RIM_WIDTH * scale, -3 * RIM_WIDTH * scale)
    local ridges = dilate_unevenly(plan.borders | enclosed:shrink(2), width * (0.7 + 0.3 * scale), -0.6 * width) | rim
    features.mountains = ridges - routes - clearings - center:grow(CENTER_MARGIN)
  elseif width then
    features.water = dilate_unevenly(plan.borders | enclosed:grow(0.6 * width), width, -0.6 * width)
    if p.borders == "sea" then
      features.water = features.water | dilate_unevenly(~plan.playable, COAST_WIDTH, -16)
      features.fords = empty
    end
  end
  if p.center == "lake" then
    features.water = features.water | center
  elseif p.center == "plateau" then
    features.plateaus = center:shrink(p.borders == "sea" and 3 or 0)
  end
  if p.bases == "plateau" then
    features.plateaus = features.plateaus | bases
  end
  features.water = (features.water - clearings):smooth()
  return features
end

---Adds lakes, mesas and crags on the land that the layout leaves free.
---@param map rmg.Map
---@param p table
---@param features rts.Features
local function scatter_features(map, p, features)
  local plan = map.data
  local used = plan.bases | plan.expansions | plan.center | features.water | features.mountains
  local free = plan.playable - used:grow(9)
  local noise = map:noise { scale = 42, octaves = 4, roughness = 0.55 }
  -- Fading the noise near the limits of the free land keeps those limits from showing as straight edges.
  local fade = (free - features.routes):clearance():remap { { 0, -0.6 }, { 9, 0 } }
  local lakes = layout.select_in_sectors(map, fade - noise, p.lakes * MAX_LAKE_FRACTION, free - features.routes:grow(3))
  local hills = layout.select_in_sectors(map, fade + noise, p.hills * MAX_HILL_FRACTION, free - lakes:grow(6))
  hills = hills:smooth():without_specks(30)
  local mesas = hills:flood(hills:shrink(7))
  features.water = features.water | lakes:smooth():without_specks(60)
  features.plateaus = features.plateaus | mesas
  -- A mesa has slopes on some sides, so that armies can take the high ground.
  features.ramps = features.ramps | mesas:grow(6) & map:noise { scale = 26, octaves = 1 }:above(0.12)
  features.mountains = (features.mountains | hills - mesas - features.routes):without_specks(20)
end

---@param map rmg.Map
---@param p table
---@return rts.Relief
function terrain.generate_relief(map, p)
  local features = outline_planned_features(map, p)
  scatter_features(map, p, features)

  local ground = (map:noise { scale = 44, octaves = 4, roughness = 0.42 } * 6 + 6):max(1.5)
  if not features.water:is_empty() then
    local shore_distance = (map:distance(features.water) - features.water:clearance()):blur(1.2)
    local ford_floor = map:field(features.fords):blur(1.2):remap { { 0, -10 }, { 0.5, -FORD_DEPTH } }
    ground = ground:min(shore_distance:remap(SHORE_PROFILE):max(ford_floor))
  end
  local plateaus = map:field(features.plateaus) * PLATEAU_HEIGHT
  local cliffs = plateaus:blur(CLIFF_SIGMA)
  local ramp_weight = map:field(features.ramps):blur(CLIFF_SIGMA)
  local elevation = ground + cliffs + (plateaus:blur(RAMP_SIGMA) - cliffs) * ramp_weight
  if not features.mountains:is_empty() then
    local crests = map:noise { scale = 14, octaves = 3, ridged = true, on = features.mountains } * 0.45 + 1
    elevation = elevation + features.mountains:clearance():remap(MOUNTAIN_PROFILE) * crests
  end
  local relief = features --[[@as rts.Relief]]
  relief.elevation = passability.quantize_elevation(elevation)
  return relief
end

---Paints the tiles of `biome`. A tile is walkable exactly where the game lets land units stand.
---@param map rmg.Map
---@param relief rts.Relief
---@param biome string
function terrain.paint_surface(map, relief, biome)
  map.data.biome = biome
  local steep, deep = passability.find_obstacles(relief.elevation)
  local moisture = map:noise { scale = 20, octaves = 3, roughness = 0.7 }
  for _, layer in ipairs {
    { map.all, "ground" },
    { moisture:above(0.18), "lush" },
    { moisture:below(-0.25), "dry" },
    { relief.plateaus & moisture:below(0.1), "highland" },
    { relief.mountains | steep:grow(1) & moisture:below(0), "scree" },
    { (relief.elevation + moisture):below(1.1) & relief.water:grow(5), "shore" },
    { relief.elevation:below(0), "shallows" },
    { steep, "cliff" },
    { deep, "deep" },
  } do
    biomes.paint_tiles(map, layer[1], layer[2])
  end
  map:paint(map.all - map.data.playable, "off_map")
end

---Paints a trail from each base to its passes and expansions, and keeps objects and forests off it.
---@param map rmg.Map
function terrain.paint_trails(map)
  local through = map:open():shrink(2)
  local cost = map:noise { scale = 9, octaves = 1 }:remap { { -0.5, 1.3 }, { 0.5, 6 } }
  local trails = map:mask()
  for _, sector in ipairs(map.data.sectors) do
    local start = through:nearest(map:disc(layout.offset_point(sector.base, sector.facing, 7), 1))
    local reachable = start and through:flood(start) or map:mask()
    for _, point in ipairs(sector.trail_ends) do
      local goal = (map:disc(point, 3) & reachable):middle()
      if start and goal then
        trails = trails | map:road(start, goal, { through = through, cost = cost:with(trails, 1) })
      end
    end
  end
  -- If the pass between two neighbours is under water, but they share a landmass, a direct trail joins them.
  for index = 2, #map.starts do
    local first, second = map:near(map.starts[index - 1], BASE_REACH), map:near(map.starts[index], BASE_REACH)
    if not trails:with_copies():flood(first):meets(second) then
      local start = through:nearest(map.starts[index - 1])
      local goal = start and (through:flood(start) & second):nearest(start)
      if start and goal then
        trails = trails | map:road(start, goal, { through = through, cost = cost:with(trails, 1) })
      end
    end
  end
  -- Blurring rounds the corners of the grid's paths.
  trails = map:field(trails:with_copies()):blur(1.5):above(0.22)
  local dry_land = map:walkable() - biomes.find_tiles(map, "shallows", "paving")
  biomes.paint_tiles(map, trails & dry_land, "trail")
  map:reserve(trails:grow(1.5) & map:open())
end

return terrain
