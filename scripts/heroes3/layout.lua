-- Turns a scenario's zones and connections into the map's zones and links.
local areas = require "heroes3.areas"
local connections = require "heroes3.connections"
local levels = require "heroes3.levels"
local portals = require "heroes3.portals"
local rmg = require "rmg"
local scenarios = require "heroes3.scenario"

local layout = {}

local LINK_KINDS = { guarded = "border", wide = "open", join = "portal", one_way = "portal" }
-- The `reason` of a fallback portal in the map file.
local DISCONNECTED_REASON = "nothing else joins their parts of the graph"
local NO_PASSAGE_REASON = "their border has no room for a passage"

-- A zone's area may deviate from its target by this fraction, and this fraction of the zones by more.
local AREA_TOLERANCE = 0.15
local MAX_DEVIATING_ZONE_FRACTION = 0.04

-- A town and the path around it fill about a disc of the first radius, and always fit in one of the second.
local TOWN_RADIUS = 6
local SUFFICIENT_TOWN_RADIUS = 9

-- Each trial compares several drawings, which together have about this many zones.
local DRAWN_ZONE_BUDGET = 400
local MAX_DRAWING_COUNT = 8
-- The alignment of more zones than this always has crossings, so the embedding cannot use it.
local MAX_ALIGNED_ZONE_COUNT = 64
-- All trials together partition about this many cells before a border is replaced by a portal.
local CELL_BUDGET = 1300000
local MIN_TRIAL_COUNT = 4
local MAX_TRIAL_COUNT = 30
-- The borders on which the first trials failed are replaced first.
local MAX_REPLACED_FAILURE_COUNT = 4
-- A zone with more borders than the maximum keeps only a few, because each trial would take seconds and fail.
local MAX_HUB_BORDER_COUNT = 120
local KEPT_HUB_BORDER_COUNT = 8

---A zone of the map with its description in the template.
---@class heroes3.ZoneEntry
---@field zone rmg.Zone
---@field spec heroes3.Zone

---@param map rmg.Map
---@param spec heroes3.Spec
---@param level integer
---@return heroes3.ZoneEntry[]
function layout.list_zone_entries(map, spec, level)
  local entries = {}
  for _, zone in ipairs(map.all_zones) do
    if zone.level == level then
      entries[#entries + 1] = { zone = zone, spec = spec.zones[zone.entry] }
    end
  end
  return entries
end

---Returns each zone's level, its target area, and the area that its `size` alone would give it.
---@param map rmg.Map
---@param scenario heroes3.Scenario
---@param level_count integer the number of levels that the zones are distributed over
---@return table<heroes3.Zone, { level: integer, area: number, proportional_area: number }>
local function allocate_zones(map, scenario, level_count)
  local cell_count = map.width * map.height
  local level_by_zone
  if level_count > 1 then
    local estimated_areas = areas.allocate_cells(scenario.zones, areas.compute_min_areas(scenario), 2 * cell_count)
    level_by_zone = levels.assign_levels(scenario, estimated_areas)
  end
  local min_areas = areas.compute_min_areas(scenario, level_by_zone)
  local allocations = {}
  local enlarged_ids = {}
  for level = 0, level_count - 1 do
    local zones = {}
    for _, zone in ipairs(scenario.zones) do
      if not level_by_zone or level_by_zone[zone] == level then
        zones[#zones + 1] = zone
      end
    end
    areas.pad_min_areas(zones, min_areas, cell_count, AREA_TOLERANCE)
    local allocated_areas, proportional_areas = areas.allocate_cells(zones, min_areas, cell_count)
    for _, zone in ipairs(zones) do
      -- Rounding keeps the layout independent of the order of summation, which depends on the zones' contents.
      local area = rmg.round(allocated_areas[zone] + 1e-3)
      allocations[zone] = { level = level, area = area, proportional_area = proportional_areas[zone] }
      if allocated_areas[zone] > (1 + AREA_TOLERANCE) * proportional_areas[zone] then
        enlarged_ids[#enlarged_ids + 1] = zone.id
      end
    end
  end
  if #enlarged_ids > 0 then
    local note = "these zones got more than their share, to hold their towns and mines: "
    map:note(note .. table.concat(enlarged_ids, ", "))
  end
  return allocations
end

---Returns the name of `zone` in the graph. `side` is 1 for a mirror's copy, and otherwise 0.
---@param zone heroes3.Zone
---@param side integer
---@return string
local function get_zone_name(zone, side)
  return zone.id .. ("'"):rep(side)
end

---@param map rmg.Map
---@param spec heroes3.Spec
---@param scenario heroes3.Scenario
---@return rmg.Graph
local function build_graph(map, spec, scenario)
  local graph = map:graph()
  local allocations = allocate_zones(map, scenario, spec.mirror and 1 or map.levels)
  local has_town = {}
  for _, zone in ipairs(scenario.zones) do
    has_town[zone] = scenarios.has_town(zone, scenario.player_by_home[zone] ~= nil)
      or scenarios.has_density_town(zone, allocations[zone].area)
  end
  local has_road = map:scope("roads", connections.choose_roads, scenario, has_town)
  local last_side = spec.mirror and 1 or 0
  local nodes_by_side = {}
  for side = 0, last_side do
    nodes_by_side[side] = {}
    for _, zone in ipairs(scenario.zones) do
      local allocation = allocations[zone]
      local is_home = scenario.player_by_home[zone] ~= nil
      local player = scenario.player_by_home[zone] or zone.owner and scenario.player_by_owner[zone.owner]
      local proportional_area = math.floor(allocation.proportional_area)
      nodes_by_side[side][zone] = graph:zone(get_zone_name(zone, side), {
        size = allocation.area,
        room = scenarios.has_town(zone, is_home) and TOWN_RADIUS or nil,
        level = allocation.level + side,
        start = is_home,
        player = player and player + side * scenario.player_count // 2,
        data = {
          entry = zone.entry,
          type = zone.type,
          size = zone.size,
          fair_area = proportional_area,
          target_area = allocation.area,
        },
      })
    end
  end
  for side = 0, last_side do
    local nodes = nodes_by_side[side]
    for _, connection in ipairs(scenario.connections) do
      if connection.b or side == 0 then
        local options = { kind = LINK_KINDS[connection.type] or connection.type }
        if connection.type == "join" then
          options.fallback = DISCONNECTED_REASON
        elseif connection.is_fallback then
          options.fallback = NO_PASSAGE_REASON
        end
        if scenarios.is_passable(connection) then
          options.data = {
            value = connection.link.guard,
            road = connections.allows_road(connection) and (has_road[connection] or nil),
            one_way = connection.type == "one_way" or nil,
            teleport = connection.type == "portal" or connection.type == "join" or nil,
          }
        end
        graph:link(nodes[connection.a], nodes[connection.b] or nodes_by_side[1][connection.a], options)
      end
    end
  end
  return graph
end

---Returns whether a town fits in `zone`. If its clearance does not prove that, a town is placed and rolled back.
---@param map rmg.Map
---@param zone rmg.Zone
---@return boolean
local function can_hold_town(map, zone)
  local has_space = not (zone.area & map:vacant()):shrink(SUFFICIENT_TOWN_RADIUS):is_empty()
  if not has_space then
    map:try(function()
      has_space = #map:place("town", { zone = zone, at_least = 0 }) > 0
      rmg.fail("the trial placement is rolled back")
    end)
  end
  return has_space
end

---Returns the number of zones whose area deviates from the target. Fails if a zone is too narrow for its town.
---@param map rmg.Map
---@param spec heroes3.Spec
---@return integer
local function count_deviating_zones(map, spec)
  local count = 0
  for level = 0, map.levels - 1 do
    for _, entry in ipairs(layout.list_zone_entries(map, spec, level)) do
      local zone = entry.zone
      if scenarios.has_town(entry.spec, zone.depth == 0) and not can_hold_town(map:level(level), zone) then
        rmg.fail(("zone `%s` is too narrow for a town"):format(zone.name), "use a larger map")
      end
      if math.abs(zone.area:count() / zone.target_area - 1) > AREA_TOLERANCE then
        count = count + 1
      end
    end
  end
  return count
end

---Replaces the border between the zones `zone_names` by a portal. Of a repeated border, the last is replaced, so that
---the first stays a passage.
---@param scenario heroes3.Scenario
---@param zone_names string[]
local function replace_border(scenario, zone_names)
  local function has_name(zone, name)
    return name == get_zone_name(zone, 0) or name == get_zone_name(zone, 1)
  end
  for index = #scenario.connections, 1, -1 do
    local connection = scenario.connections[index]
    local is_border = scenarios.is_border(connection)
    if is_border and has_name(connection.a, zone_names[1]) and has_name(connection.b, zone_names[2]) then
      connection.is_fallback = true
      return
    end
  end
end

---@param scenario heroes3.Scenario
local function replace_hub_borders(scenario)
  local borders_by_zone = scenarios.list_borders(scenario)
  for _, zone in ipairs(scenario.zones) do
    local borders = borders_by_zone[zone]
    if #borders > MAX_HUB_BORDER_COUNT then
      for index = KEPT_HUB_BORDER_COUNT + 1, #borders do
        borders[index].is_fallback = true
      end
    end
  end
end

---Partitions the map. It takes the first trial whose areas are within the tolerance and whose gates are aligned, or
---else the best. Only if every trial fails does it replace borders by portals.
---@param map rmg.Map
---@param spec heroes3.Spec
---@param scenario heroes3.Scenario
function layout.partition_map(map, spec, scenario)
  for _, connection in ipairs(connections.connect_components(scenario, spec.mirror)) do
    table.insert(scenario.connections, connection)
  end
  replace_hub_borders(scenario)
  local trial_count = rmg.clamp(CELL_BUDGET // (map.width * map.height * map.levels), MIN_TRIAL_COUNT, MAX_TRIAL_COUNT)
  local drawing_count = rmg.clamp(DRAWN_ZONE_BUDGET // #scenario.zones, 1, MAX_DRAWING_COUNT)
  local can_align = #scenario.zones <= MAX_ALIGNED_ZONE_COUNT
  local best_trial
  local min_defect_count = math.huge
  -- Each trial has a random stream of its own, so it can be repeated.
  local function run_trial(trial, spare_link_count, is_strict)
    map:scope(trial, function()
      -- Aligning the levels constrains the embedding, so the later trials do without it.
      local is_aligned = can_align and map.levels > 1 and not spec.mirror and trial > 0 and trial < trial_count / 2 + 1
      local options = { drawings = drawing_count, spare_links = spare_link_count, align_levels = is_aligned }
      map:partition(build_graph(map, spec, scenario):embed(options), { warp = 0.3 })
      local misaligned_count = portals.replace_portals(map, spec.mirror)
      local tolerated_count = math.floor(MAX_DEVIATING_ZONE_FRACTION * #scenario.zones)
      local defect_count = math.max(0, count_deviating_zones(map, spec) - tolerated_count)
      defect_count = defect_count + (can_align and misaligned_count or 0)
      local is_final_best = trial >= trial_count / 2 and defect_count < min_defect_count
      if is_strict and defect_count > 0 and not is_final_best then
        if defect_count < min_defect_count then
          best_trial = trial
          min_defect_count = defect_count
        end
        rmg.fail("the zones' areas deviate too much from their targets, or their gates are not aligned")
      end
    end)
  end

  local failed_links = {}
  for trial = 1, trial_count do
    local ok, _, failed_link = map:try(run_trial, trial, 0, true)
    if ok then
      return
    elseif best_trial and trial >= trial_count / 2 then
      return run_trial(best_trial, 0, false)
    end
    failed_links[trial] = failed_link
  end
  for trial = 1, MAX_REPLACED_FAILURE_COUNT do
    if failed_links[trial] then
      replace_border(scenario, failed_links[trial])
    end
  end
  if map:try(run_trial, 1, 0, false) then
    return
  end
  -- The number of portals grows geometrically, and faster on a large map, where each trial costs more.
  local connection_count = #scenario.connections
  local spare_link_count = math.ceil(connection_count / math.min(25, 3 * trial_count))
  while spare_link_count < connection_count do
    if map:try(run_trial, -spare_link_count, spare_link_count, false) then
      return
    end
    spare_link_count = math.ceil(spare_link_count * (1.4 + 4 / trial_count))
  end
  run_trial(0, connection_count, false)
end

---Returns the fraction of the zones whose area is within the tolerance of what their `size` gives.
---@param map rmg.Map
---@return number
function layout.measure_area_accuracy(map)
  local count = 0
  for _, zone in ipairs(map.all_zones) do
    if math.abs(zone.area:count() - zone.fair_area) <= AREA_TOLERANCE * zone.fair_area then
      count = count + 1
    end
  end
  return count / #map.all_zones
end

---@param map rmg.Map
---@return integer
function layout.count_fallback_portals(map)
  local count = 0
  for _, link in ipairs(map.all_links) do
    if link.fallback then
      count = count + 1
    end
  end
  return count
end

---@type rmg.CheckFunction
function layout.check_connectivity(map)
  local added_links = {}
  for _, link in ipairs(map.all_links) do
    if link.reason == DISCONNECTED_REASON then
      added_links[#added_links + 1] = ("%s to %s"):format(link.a.name, link.b.name)
    end
  end
  if #added_links == 0 then
    return true, "the template's own links join all its zones"
  end
  return false, "the template's zones form separate parts; fallback portals join " .. table.concat(added_links, ", ")
end

return layout
