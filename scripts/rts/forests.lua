-- Forests. Each cell of the tile `tree` is one tree, and every player gets as many near the base.
local biomes = require "rts.biomes"
local layout = require "rts.layout"
local scores = require "rts.scores"

local forests = {}

-- Distances from the middle of a base, in cells.
local CLEARING_RADIUS = 14
local HOME_RADIUS = 36
-- The fractions of forest cells, and of other cells, that have a tree.
local FOREST_DENSITY = 0.42
local LONE_TREE_DENSITY = 0.004
local BANK_BONUS = 0.25
-- Compensation stops when all scores are within this fraction, or after this many rounds.
local SCORE_TOLERANCE = 0.02
local MAX_COMPENSATION_ROUNDS = 5
local FOREST_EXTENSION = 2

---Returns the cells on which a tree leaves objects, trails and expansions accessible.
---@param map rmg.Map
---@return rmg.Mask
local function find_soil(map)
  local occupied = map:walkable() - map:vacant()
  return biomes.find_tiles(map, "ground", "lush", "dry", "highland") - occupied:grow(1.5) - map.data.expansions
end

---@param map rmg.Map
---@param amount number from 0 to 1
function forests.paint_forests(map, amount)
  local soil = find_soil(map)
  local land = soil & map:walkable():flood(map:objects { visitable = true })
  -- Trees prefer the banks of rivers and lakes.
  local water_distance = map:distance(biomes.find_tiles(map, "deep"))
  local values = map:noise { scale = 24, octaves = 3 } + water_distance:remap { { 6, BANK_BONUS }, { 16, 0 } }
  local homes = map:mask()
  local forest = map:mask()
  local home_cell_count = 200 + 450 * amount
  for _, sector in ipairs(map.data.sectors) do
    land = land - map:disc(sector.base, CLEARING_RADIUS):with_copies()
    local home = map:distance(map:disc(sector.base, 1), { class = "walk" }):below(HOME_RADIUS)
    local home_land = home & land & sector.area
    forest = forest | values:highest(math.min(1, home_cell_count / math.max(1, #home_land)), home_land)
    homes = homes | home
  end
  local wilderness = land - homes:with_copies()
  forest = forest:with_copies() | layout.select_in_sectors(map, values, 0.04 + 0.3 * amount, wilderness)
  biomes.paint_tiles(map, forest, "undergrowth")
  local lone_trees = (soil - map.data.bases):sample(LONE_TREE_DENSITY * (0.5 + amount))
  biomes.paint_tiles(map, forest:sample(FOREST_DENSITY) | lone_trees, "tree")
end

---Adds trees to the forests of the players whose start scores are lower, because their terrain differs.
---@type rmg.StageFunction
function forests.compensate_starts(map, p)
  local sectors = map.data.sectors
  if #sectors == 1 then
    return
  end
  local weights = table.move(scores.compute_weights(map, p), 1, #sectors, 1, {})
  for _ = 1, MAX_COMPENSATION_ROUNDS do
    local sums = scores.sum_resources(map, weights)
    local target = math.max(table.unpack(sums))
    if target <= (1 + SCORE_TOLERANCE) * math.min(table.unpack(sums)) then
      return
    end
    local undergrowth = biomes.find_tiles(map, "undergrowth")
    for index, sector in ipairs(sectors) do
      local cells = weights[index]:highest(0.6, undergrowth & sector.area)
      local tree_worth = biomes.WOOD_PER_TREE * (weights[index]:mean(cells) or 0)
      local tree_count = tree_worth > 0 and math.floor((target - sums[index]) / tree_worth) or 0
      biomes.paint_tiles(map, cells:pick(math.min(#cells, tree_count)), "tree")
      if tree_count > #cells then
        local clearing = map:disc(sector.base, CLEARING_RADIUS):with_copies()
        biomes.paint_tiles(map, cells:grow(FOREST_EXTENSION) & sector.area & find_soil(map) - clearing, "undergrowth")
      end
    end
  end
end

return forests
