-- The players' towns and the neutral ones.
local fairness = require "hommv.fairness_levels"
local metrics = require "hommv.metrics"
local rmg = require "rmg"
local shared_terrain = require "heroes.terrain"
local teams = require "heroes.teams"
local terrain = require "hommv.terrain"

local towns = {}

local MAX_PLAYERS = 8

-- The terrains that suit each faction, the best first.
local FACTION_TERRAINS = {
  haven = { "grass" },
  sylvan = { "grass" },
  academy = { "sand", "grass" },
  dungeon = { "dirt" },
  necropolis = { "lava", "dirt" },
  inferno = { "lava" },
}
local FACTION_NAMES = { "haven", "sylvan", "academy", "dungeon", "necropolis", "inferno" }

-- The minimum path length from a home town's entrance to a passage. It keeps other zones' mines farther away than
-- the home zone's.
local MIN_PASSAGE_DISTANCE = 8

local MAX_TRIAL_COUNT = 20
-- The paths to the nearest neutral town may differ by this fraction of the longest, or by this many steps.
local WALK_TOLERANCE = 0.1
local WALK_SLACK = 2

---Declares the parameters `terrain1` to `terrain8` and `town1` to `town8`.
---@param t rmg.Template
function towns.declare_player_parameters(t)
  for player = 1, MAX_PLAYERS do
    t:param("terrain" .. player, {
      stage = "terrain",
      label = "Terrain of player " .. player,
      default = "random",
      choices = { "random", table.unpack(terrain.NAMES) },
      help = "The terrain of this player's start zone; `random` matches the town",
    })
    t:param("town" .. player, {
      stage = "terrain",
      label = "Town of player " .. player,
      default = "random",
      choices = { "random", table.unpack(FACTION_NAMES) },
      help = "This player's faction; `random` matches the terrain",
    })
  end
end

---Returns each player's home terrain. Random terrains differ as long as there are unused ones.
---@param p table
---@return string[]
function towns.choose_home_terrains(p)
  local shuffled_names = rmg.shuffled(terrain.NAMES)
  local terrains = {}
  for player = 1, p.players do
    local requested = p["terrain" .. player]
    local faction_terrains = FACTION_TERRAINS[p["town" .. player]]
    if requested ~= "random" then
      terrains[player] = requested
    elseif faction_terrains then
      terrains[player] = faction_terrains[1]
    else
      terrains[player] = shuffled_names[(player - 1) % #shuffled_names + 1]
    end
  end
  return terrains
end

---Returns a random faction that `terrain_name` suits.
---@param terrain_name string
---@return string
local function choose_faction(terrain_name)
  return rmg.choose(FACTION_NAMES, function(faction)
    local terrains = FACTION_TERRAINS[faction]
    return terrains[1] == terrain_name and 2 or terrains[2] == terrain_name and 1 or 0
  end)
end

---Gives each of `placed` its faction, and its owner a team.
---@param map rmg.Map
---@param placed rmg.Object[]
---@param p table
local function assign_factions(map, placed, p)
  for _, town in ipairs(placed) do
    local requested = town.player and p["town" .. town.player] or "random"
    town.faction = requested ~= "random" and requested or choose_faction(map.data.terrains[town:get_zone().id])
    teams.assign_team(map, town, p)
  end
end

---Returns whether the players' paths to their nearest neutral town are about equally long, and a description of them.
---@param lengths number[]? by player
---@param max_lengths? number[] what the lengths may grow to in later stages
---@return boolean, string
local function compare_town_walks(lengths, max_lengths)
  if not lengths then
    return true, "the map has no neutral town"
  end
  local longest = math.max(table.unpack(max_lengths or lengths))
  local is_fair = longest - math.min(table.unpack(lengths)) <= math.max(WALK_SLACK, WALK_TOLERANCE * longest)
  return is_fair, "the players' walks to their nearest neutral town are " .. table.concat(lengths, ", ")
end

---@type rmg.CheckFunction
function towns.check_town_walks(_, p, metric_values)
  if not fairness.is_strict(p) then
    return true, "`fairness` is below `expert`"
  end
  return compare_town_walks(metric_values.walk_to_town)
end

---Returns the severity of `check_town_walks`. It is a warning if the towns are not those that `place_towns` balanced.
---@param map rmg.Map
---@return string
function towns.get_check_level(map)
  return map.data.has_balanced_towns and not map.has_edits and "fail" or "warn"
end

---Keeps the path from `home` to `town` open if it is shorter than `max_length`. Returns the lesser of both lengths.
---@param map rmg.Map
---@param home rmg.Object
---@param town rmg.Object
---@param max_length number
---@return number
local function reserve_shorter_path(map, home, town, max_length)
  local path = map:path(home, town, { diagonal = false })
  if not path or #path - 1 >= max_length then
    return max_length
  end
  map:reserve(path, { guards = true })
  return #path - 1
end

---Places a town in each copy of `zone` at the same path length from its home, and keeps those paths open. Returns the
---towns, the lengths of the paths, and the cells that are farther from every home.
---@param map rmg.Map
---@param zone rmg.Zone
---@param homes rmg.Object[]
---@param preference rmg.Field
---@return rmg.Object[], number[], rmg.Mask
local function place_nearest_towns(map, zone, homes, preference)
  local entrances = {}
  for index, home in ipairs(homes) do
    entrances[index] = home.entrance
  end
  local open = map:open()
  local distances = map:distance(entrances, { through = open, diagonal = false })
  -- Path lengths are matched from the first contour of `distances` that is inside every copy.
  local contour = 0
  for _, copy in ipairs(zone.copies) do
    contour = math.max(contour, distances:min(copy.area & open) --[[@as number]])
  end
  local walk = { from = distances:below(contour + 1), min = 3 }
  local placed = map:place("town", { zone = zone, prefer = preference, walk = walk, guarded = true })
  local lengths = {}
  for index, town in ipairs(placed) do
    lengths[index] = reserve_shorter_path(map, homes[index], town, math.huge)
  end
  return placed, lengths, distances:above(math.max(table.unpack(lengths)) + 1)
end

---Places every town. All home towns are equally far from their nearest passage and, from `fairness=expert` on, from
---their nearest neutral town.
---@param map rmg.Map
---@param p table
---@param preference rmg.Field
---@return rmg.Object[] homes by player
function towns.place_towns(map, p, preference)
  local homes = {}
  local walk = { from = shared_terrain.find_passages(map), min = MIN_PASSAGE_DISTANCE }
  local balanced_zone, lengths, far_cells
  for _, zone in ipairs(map.zones) do
    if zone.name == "home" then
      homes = map:place("town", { zone = zone, prefer = preference, walk = walk, start = true })
      assign_factions(map, homes, p)
    elseif zone.has_nearest_town and fairness.is_strict(p) then
      balanced_zone = zone
    end
  end
  if balanced_zone then
    local placed
    placed, lengths, far_cells = place_nearest_towns(map, balanced_zone, homes, preference)
    assign_factions(map, placed, p)
  end
  for _, zone in ipairs(map.zones) do
    if zone.name == "town" and zone ~= balanced_zone then
      local options = { zone = zone, prefer = preference, guarded = true, on = far_cells, at_least = 0 }
      local placed = map:place("town", options)
      if not placed[1] then
        placed = map:place("town", { zone = zone, prefer = preference, guarded = true })
        -- One of these towns may be a player's nearest.
        for index, length in ipairs(lengths or {}) do
          for _, town in ipairs(placed) do
            length = reserve_shorter_path(map, homes[index], town, length)
          end
          lengths[index] = length
        end
      end
      assign_factions(map, placed, p)
    end
  end
  if balanced_zone then
    -- Another player's town may be nearer than a player's own, so the reserved paths are only upper bounds.
    local is_fair, message = compare_town_walks(metrics.measure_town_distances(map), lengths)
    if not is_fair then
      rmg.fail(message)
    end
    map.data.has_balanced_towns = true
  end
  return homes
end

---Calls `place_all` with a preference for the middle of the zones, and with random preferences until a call succeeds.
---@param map rmg.Map
---@param place_all fun(preference: rmg.Field)
function towns.search_positions(map, place_all)
  local clearance = map:walkable():clearance()
  local preference = clearance
  for _ = 2, MAX_TRIAL_COUNT do
    if map:try(place_all, preference) then
      return
    end
    preference = clearance + map:noise { scale = 12, octaves = 1 } * 6
  end
  place_all(preference)
end

return towns
