-- The land around the buildings: the river and the forest, and later the fields, gardens and clutter.
local rmg = require "rmg"

local land = {}

local RULES = rmg.read("scripts/village/rules.toml")
local SAMPLES = rmg.read("scripts/village/samples.toml")
local CROPS = { "wheat", "wheat", "wheat", "barley", "barley", "pasture", "pasture", "meadow" }
-- How far the fields extend from the square, as a fraction of the map's side, and the gardens from a house, in cells.
local FARMLAND_RADIUS = 0.56
local BACKYARD_DEPTH = 7
local SQUARE = { square = true }

---Returns a river from one edge of the map to the opposite one, which passes beside the centre.
---@param map rmg.Map
---@return rmg.Mask
local function create_river(map)
  local is_vertical = math.random(2) == 1
  local offset = rmg.choose { 0.24, 0.76 }
  local phase = rmg.between(0, 2 * math.pi)
  local points = {}
  for step = -1, 21 do
    local progress = step / 20
    local lateral = offset + 0.06 * math.sin(phase + 7 * progress) + 0.025 * math.sin(3 * phase + 17 * progress)
    local x = is_vertical and lateral or progress
    local y = is_vertical and progress or lateral
    points[#points + 1] = { x * map.width, y * map.height }
  end
  return map:line(points, rmg.between(3, 4.5)):smooth()
end

---@param map rmg.Map
---@param has_river boolean
function land.paint_ground(map, has_river)
  map:paint(map.all, "grass")
  if has_river then
    map:paint(create_river(map), "water")
    map:apply_rules(RULES.banks)
  end
end

---Returns the unused grass that has space around it for a fence and a path.
---@param map rmg.Map
---@return rmg.Mask
local function find_free_cells(map)
  return (map:tiles("grass") & map:vacant()):shrink(2, SQUARE)
end

---Synthesizes gardens near the houses and fields farther out, and fences them.
---@param map rmg.Map
function land.add_farmland(map)
  local remoteness = map:distance(map.data.square) + 14 * map:noise()
  local farmland = map.all:shrink(3) & remoteness:below(FARMLAND_RADIUS * math.min(map.width, map.height))
  local gardened = map:noise({ scale = 16, octaves = 1 }):above(0)
  local backyards = map:tiles("timber_wall"):grow(BACKYARD_DEPTH, SQUARE) & gardened
  map:synthesize_tiles(SAMPLES.gardens, { on = find_free_cells(map) & backyards })
  local fields = map:synthesize_tiles(SAMPLES.fields, { on = find_free_cells(map) & farmland }) & map:tiles("soil")
  for _, field in ipairs(fields:components()) do
    map:paint(field, rmg.choose(CROPS))
  end
  map:apply_rules(RULES.orchard, { on = fields })
  map:apply_rules(RULES.fences)
  map:apply_rules(RULES.farmland)
end

---Adds the forest around the village, and the trees and clutter inside it.
---@param map rmg.Map
---@param forest_fraction number the fraction of the unused land that becomes forest
function land.add_scenery(map, forest_fraction)
  local used = ~map:tiles("grass", "reeds", "water") | map:blocked()
  local remoteness = map:distance(used):min(8) + 7 * map:noise { scale = 14 } + map:distance(map.data.square) / 8
  local unused = map:tiles("grass") - used:grow(2)
  map:obstruct(remoteness:highest(forest_fraction, unused):smooth() & unused, "forest")
  map:apply_rules(RULES.clutter)
  map:paint(map:tiles("grass") & map:noise { scale = 7 }:above(0.35), "meadow")
  map:apply_rules(RULES.trees, { bias = remoteness / 8 })
end

return land
