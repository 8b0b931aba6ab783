-- Measures how fairly the villages are divided, by the movement costs of each kind of land unit.
local metrics = {}

---The movement classes of scripts/catalogues/wesnoth.toml for which the map is fair.
metrics.CLASSES = { "walk", "orcish", "elvish", "dwarvish", "mounted" }

-- The players' mean costs to their villages differ by at most these fractions: over all classes, and in each class.
local ARMY_COST_TOLERANCE = 0.04
local CLASS_COST_TOLERANCE = 0.1
local MIN_DEFENCE_OF_COVER = 50

---Returns the hexes that each player reaches first, and the cost from the nearest keep, as the game counts it.
---@param map rmg.Map
---@param class string
---@param land_villages? rmg.Mask these cost 1 to enter, whatever their tile
---@return rmg.Mask[] territories
---@return rmg.Field distance
function metrics.compute_territories(map, class, land_villages)
  local cost = map:get_costs(class)
  cost = land_villages and cost:with(land_villages, 1) or cost
  return map:compute_territories(map.starts, { cost = cost, through = cost:below(math.huge) })
end

---The values of each player for one movement class.
---@class skirmish.Division
---@field counts integer[] the number of villages that the player reaches first
---@field costs number[] the mean cost to reach them
---@field territories rmg.Mask[] the hexes that the player reaches first

---Returns the division in each movement class.
---@param map rmg.Map
---@return table<string, skirmish.Division>
local function divide_villages(map)
  if map.cache.divisions then
    return map.cache.divisions
  end
  local villages = map:find_object_cells { kind = "village" }
  local land_villages = villages - map:tiles("water", "reef", "ford", "bridge")
  local divisions = {}
  for _, class in ipairs(metrics.CLASSES) do
    local territories, distance = metrics.compute_territories(map, class, land_villages)
    local division = { counts = {}, costs = {}, territories = territories }
    for player, territory in ipairs(territories) do
      division.counts[player] = #(villages & territory)
      division.costs[player] = distance:mean(villages & territory) or 0
    end
    divisions[class] = division
  end
  map.cache.divisions = divisions
  return divisions
end

---Returns the largest result of `measure` over the movement classes. It receives the lowest and the highest of the
---players' values of `key`.
---@param map rmg.Map
---@param key "counts"|"costs"
---@param measure fun(lowest: number, highest: number): number
---@return number
local function find_worst_spread(map, key, measure)
  local worst = 0
  for _, division in pairs(divide_villages(map)) do
    local values = division[key]
    worst = math.max(worst, measure(math.min(table.unpack(values)), math.max(table.unpack(values))))
  end
  return worst
end

---@param map rmg.Map
---@return string
local function get_check_level(map)
  return map.has_edits and "warn" or "fail"
end

---Declares the metrics of `t`, and the checks that limit them.
---@param t rmg.Template
function metrics.declare_metrics(t)
  t:metric("villages", { per_player = true }, function(map)
    return divide_villages(map).walk.counts
  end)
  t:metric("village_cost", { per_player = true }, function(map)
    local costs = {}
    for _, division in pairs(divide_villages(map)) do
      for player, cost in ipairs(division.costs) do
        costs[player] = (costs[player] or 0) + cost / #metrics.CLASSES
      end
    end
    return costs
  end)
  t:metric("village_gap", function(map)
    return find_worst_spread(map, "counts", function(lowest, highest)
      return highest - lowest
    end)
  end)
  t:metric("village_cost_gap", function(map)
    return find_worst_spread(map, "costs", function(lowest, highest)
      return (highest - lowest) / math.max(lowest, 1)
    end)
  end)
  t:metric("cover_fraction", { per_player = true }, function(map)
    local cover = map:get_tile_values("defence"):above(MIN_DEFENCE_OF_COVER - 1)
    local fractions = {}
    for player, territory in ipairs(divide_villages(map).walk.territories) do
      fractions[player] = #(cover & territory) / math.max(#territory, 1)
    end
    return fractions
  end)
  t:metric("keep_distance", function(map)
    return map:count_steps(map.starts[1], map.starts[2])
  end)

  t:check("village_gap", { metric = "village_gap", max = 0, level = get_check_level })
  t:check("village_cost_gap", { metric = "village_cost_gap", max = CLASS_COST_TOLERANCE, level = get_check_level })
  t:fairness { metrics = { village_cost = ARMY_COST_TOLERANCE } }
end

return metrics
