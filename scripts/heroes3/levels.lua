-- Assigns the zones to two levels of equal area, with few gates, and with homes on the surface where possible.
local rmg = require "rmg"

local levels = {}

local LEVEL_INDICES = { surface = 0, underground = 1 }
local MAX_SEARCH_COUNT = 6
-- The number of searches times the number of zones is at most about this.
local SEARCH_BUDGET = 200

-- Costs, relative to 1 for a gate.
local UNDERGROUND_HOME_COST = 1.5
local IMBALANCE_COST = 400
local EMPTY_LEVEL_COST = 1e6
-- The levels' areas may differ by this fraction of the total at no cost.
local IMBALANCE_TOLERANCE = 0.04
local CUT_COSTS = { fictive = 0.3, repulsive = -0.3, portal = 0, one_way = 0, join = 0 }

---@class heroes3.Bisection
---@field scenario heroes3.Scenario
---@field zone_areas heroes3.ZoneAreas
---@field total_area number
---@field edges table<heroes3.Zone, { zone: heroes3.Zone, cost: number }[]>

---Returns the cost of putting the zones of `connection` on different levels.
---@param connection heroes3.Connection
---@return number
local function get_cut_cost(connection)
  if CUT_COSTS[connection.type] then
    return CUT_COSTS[connection.type]
  elseif connection.link.gate then
    return -4
  elseif connection.type == "wide" then
    return 8
  end
  return connection.link.gate == false and 4 or 1
end

---@param underground_area number
---@param total_area number
---@return number
local function get_imbalance_cost(underground_area, total_area)
  local smaller_area = 2 * underground_area < total_area and underground_area or total_area - underground_area
  local imbalance = 1 - 2 * smaller_area / total_area - IMBALANCE_TOLERANCE
  return (imbalance > 0 and IMBALANCE_COST * imbalance or 0) + (smaller_area < 1 and EMPTY_LEVEL_COST or 0)
end

---Runs the Fiduccia-Mattheyses heuristic from a random assignment. Each pass moves every zone once, in order of gain,
---and keeps the best intermediate assignment.
---@param problem heroes3.Bisection
---@return table<heroes3.Zone, integer> level_by_zone
---@return number cost
local function search_bisection(problem)
  local zones = problem.scenario.zones
  local zone_areas = problem.zone_areas
  local level_by_zone = {}
  local gains = {}
  for _, zone in ipairs(zones) do
    level_by_zone[zone] = 0
    gains[zone] = problem.scenario.player_by_home[zone] and -UNDERGROUND_HOME_COST or 0
    for _, edge in ipairs(problem.edges[zone]) do
      gains[zone] = gains[zone] - edge.cost
    end
  end
  local underground_area = 0
  local cut_cost = 0
  local function move_zone(zone)
    cut_cost = cut_cost - gains[zone]
    gains[zone] = -gains[zone]
    level_by_zone[zone] = 1 - level_by_zone[zone]
    underground_area = underground_area + (2 * level_by_zone[zone] - 1) * zone_areas[zone]
    for _, edge in ipairs(problem.edges[zone]) do
      gains[edge.zone] = gains[edge.zone] + (level_by_zone[edge.zone] == level_by_zone[zone] and -2 or 2) * edge.cost
    end
  end
  local function get_total_cost()
    return cut_cost + get_imbalance_cost(underground_area, problem.total_area)
  end

  local movable = {}
  for _, zone in ipairs(rmg.shuffled(zones)) do
    if not zone.level then
      movable[#movable + 1] = zone
    end
    if (LEVEL_INDICES[zone.level] or math.random(0, 1)) == 1 then
      move_zone(zone)
    end
  end
  repeat
    local min_cost = get_total_cost()
    local kept_move_count = 0
    for step = 1, #movable do
      local best_index = step
      local best_cost = math.huge
      for index = step, #movable do
        local zone = movable[index]
        -- The imbalance can only add to the cost.
        if -gains[zone] < best_cost then
          local area_after_move = underground_area + (1 - 2 * level_by_zone[zone]) * zone_areas[zone]
          local cost = get_imbalance_cost(area_after_move, problem.total_area) - gains[zone]
          if cost < best_cost then
            best_index = index
            best_cost = cost
          end
        end
      end
      movable[step], movable[best_index] = movable[best_index], movable[step]
      move_zone(movable[step])
      if get_total_cost() < min_cost - 1e-6 then
        min_cost = get_total_cost()
        kept_move_count = step
      end
    end
    for step = kept_move_count + 1, #movable do
      move_zone(movable[step])
    end
  until kept_move_count == 0
  return level_by_zone, get_total_cost()
end

---Returns each zone's level index.
---@param scenario heroes3.Scenario
---@param zone_areas heroes3.ZoneAreas
---@return table<heroes3.Zone, integer>
function levels.assign_levels(scenario, zone_areas)
  local problem = { scenario = scenario, zone_areas = zone_areas, total_area = 0, edges = {} }
  for _, zone in ipairs(scenario.zones) do
    problem.edges[zone] = {}
    problem.total_area = problem.total_area + zone_areas[zone]
  end
  for _, connection in ipairs(scenario.connections) do
    if connection.a ~= connection.b then
      table.insert(problem.edges[connection.a], { zone = connection.b, cost = get_cut_cost(connection) })
      table.insert(problem.edges[connection.b], { zone = connection.a, cost = get_cut_cost(connection) })
    end
  end
  local best_assignment, min_cost = search_bisection(problem)
  for _ = 2, rmg.clamp(SEARCH_BUDGET // #scenario.zones, 1, MAX_SEARCH_COUNT) do
    local assignment, cost = search_bisection(problem)
    if cost < min_cost then
      best_assignment = assignment
      min_cost = cost
    end
  end
  return best_assignment
end

return levels
