-- The `roads` stage adds the routes, then connects links, unused bridges, gates and ramps to them. The game allows no
-- dead end, so each of those roads leaves the network and returns to it.
local RoadBuilder = require "battlefield.road_builder"
local features = require "battlefield.features"
local flooding = require "battlefield.flooding"
local geometry = require "battlefield.geometry"
local lists = require "battlefield.lists"
local plan = require "battlefield.plan"
local rmg = require "rmg"
local shapes = require "battlefield.shapes"

local ARC_SEGMENT_COUNT = 16

---Roads stay off hills, so this adds a semicircle around the hill of `site`, from one ramp to the other, on the side
---that faces away from the network. Returns whether there was a path.
---@param builder battlefield.RoadBuilder
---@param site battlefield.Site
---@param width number
---@param radius number
---@return boolean
local function connect_hilltop_fort(builder, site, width, radius)
  local road_point = plan.find_nearest_point(builder.map, site.at, builder.center_lines)
  local side = geometry.get_alignment(geometry.get_bearing(site.at, road_point), site.rotation + 90) > 0 and -1 or 1
  local arc = {}
  for index = 0, ARC_SEGMENT_COUNT do
    arc[index + 1] = geometry.move_point(site.at, site.rotation + side * index * 180 / ARC_SEGMENT_COUNT, radius)
  end
  arc = builder.map:detour(arc, builder.routable) or arc
  local to_map = geometry.create_transform(site.at, site.rotation)
  local heading = site.rotation - 90 * side
  local front = { heading = heading, target = to_map(radius + 15, -side * 50) }
  local rear = { heading = heading, target = to_map(-radius - 15, -side * 50) }
  return builder:add_section("approach", width, arc, front, rear)
end

---Connects every gate of `site` to the network, and returns whether there was a path.
---@param builder battlefield.RoadBuilder
---@param site battlefield.Site
---@param width number
---@return boolean
local function connect_settlement(builder, site, width)
  local half_length = (site.radius or site.long) + plan.APPROACH_LENGTH
  if site.side_gate then
    local to_map = geometry.create_transform(site.at, site.rotation)
    local offset = site.side_gate * (site.wide + plan.APPROACH_LENGTH)
    local section = geometry.create_straight_line(site.at, to_map(0, offset))
    local outward = { heading = site.rotation + 90 * site.side_gate, target = to_map(0, offset + site.side_gate * 130) }
    return builder:add_section("link", width, section, nil, outward)
  elseif site.route then
    return true
  elseif site.hilltop then
    return connect_hilltop_fort(builder, site, width, half_length)
  end
  return builder:add_straight_section("approach", width, site, half_length)
end

---Returns whether `line` has no sharp turn, and is not much longer than the distance between its ends.
---@param line rmg.Line
---@return boolean
local function is_valid_spur(line)
  for index = 2, #line - 1 do
    local incoming = geometry.get_bearing(line[math.max(1, index - 2)], line[index])
    local outgoing = geometry.get_bearing(line[index], line[math.min(#line, index + 2)])
    if geometry.get_alignment(incoming, outgoing) < 0.1 then
      return false
    end
  end
  local chord_length = geometry.get_distance(line[1], line[#line])
  return chord_length > 30 and geometry.get_length(line) < 1.7 * chord_length
end

---Adds a side road that passes the bottom of one of the hill's ramps. Returns its line, or nil if none fits.
---@param builder battlefield.RoadBuilder
---@param hill battlefield.Feature
---@param width number
---@param occupied rmg.Mask the cells near settlements and other side roads
---@return rmg.Line?
local function add_spur(builder, hill, width, occupied)
  local map = builder.map
  for _, ramp in ipairs(hill.entrances) do
    local approach = geometry.move_point(ramp.at, geometry.get_bearing(ramp.to, ramp.at), plan.APPROACH_LENGTH)
    local road_cell = builder.junction_cells:nearest(geometry.round_to_cell(approach)) --[[@as rmg.Cell]]
    local distance = geometry.get_distance(approach, road_cell)
    -- The path search is skipped if an obstacle blocks the straight line to the nearest road.
    if distance > 12 and distance < 100 and (map:line { approach, road_cell } - builder.routable):is_empty() then
      local heading = geometry.get_bearing(approach, road_cell) + 90
      local half_span = 26 + 0.8 * distance
      local backward = { heading = heading + 180, target = geometry.move_point(road_cell, heading, -half_span) }
      local forward = { heading = heading, target = geometry.move_point(road_cell, heading, half_span) }
      local line = builder:connect_section({ approach }, backward, forward)
      if line and is_valid_spur(line) and not map:line(line):meets(occupied) then
        builder:add_road("spur", width, line)
        return line
      end
    end
  end
end

---Returns a bridge for each crossing of each river.
---@param map rmg.Map
---@param params table
---@return battlefield.Feature[]
local function create_bridges(map, params)
  local width = math.max(plan.MIN_BRIDGE_WIDTH, params.roads.width + 3)
  local bridges = {}
  for _, river in ipairs(map.data.rivers) do
    for _, crossing in ipairs(river.crossings) do
      bridges[#bridges + 1] = { at = crossing.at, rotation = crossing.rotation, span = river.width, width = width }
    end
  end
  return bridges
end

---@param map rmg.Map
---@param roads battlefield.Feature[]
---@param bridges battlefield.Feature[]
local function paint_roads(map, roads, bridges)
  local surface = shapes.rasterize_all(map, roads, shapes.rasterize_road)
  local walkable = map:walkable()
  map:paint((surface:grow(1) & walkable) - shapes.get_cells(map, "settlements"), "verge")
  map:paint(surface & walkable, "road")
  map:paint(shapes.rasterize_all(map, bridges, shapes.rasterize_bridge), "bridge")
end

---@type rmg.StageFunction
return function(map, params)
  local obstacles = shapes.get_cells(map, "hills", "lakes", "rivers", "settlements")
  local open_ground = plan.get_routable_area(map, obstacles | map:blocked():with_copies())
  local routable = open_ground - flooding.rasterize_moat_floods(map):grow(flooding.ROAD_CLEARANCE)
  local builder = RoadBuilder.new(map, routable)
  local main_width = params.roads.width
  local side_width = math.max(3, 0.8 * main_width)

  for _, route in ipairs(features.list_originals(map.data.routes)) do
    builder:add_route(route, main_width)
  end
  -- Only the ends of routes need the second row from the edge, where rounding could put a road on the outermost row.
  builder.routable = routable & plan.get_interior(map, 2)
  -- A moat's flood may divide a sector. A road that the map requires crosses the flood if it has no other path.
  local fallback_area = open_ground & plan.get_interior(map, 2)
  for _, boundary in ipairs(features.list_originals(map.data.boundaries)) do
    for _, crossing in ipairs(lists.filter_by(boundary.crossings or {}, "routed", nil)) do
      local half_length = boundary.valley + plan.APPROACH_LENGTH
      local is_connected = builder:connect_with_fallback(fallback_area, function()
        return builder:add_straight_section("crossing", main_width, crossing, half_length, boundary.central)
      end)
      if not is_connected then
        rmg.fail(("no path connects the bridge at (%.0f, %.0f) to the routes"):format(crossing.at[1], crossing.at[2]))
      end
    end
  end
  for _, link in ipairs(features.list_originals(map.data.links)) do
    local from, midpoint, to = table.unpack(link.points)
    local heading = geometry.get_bearing(from, to) + rmg.between(-12, 12)
    local section = { routable:nearest(geometry.round_to_cell(midpoint)) }
    local backward = { heading = heading + 180, target = from }
    local forward = { heading = heading, target = to }
    builder:add_section(link.base and "link" or "loop", main_width, section, backward, forward)
  end
  for _, site in ipairs(features.list_originals(map.data.settlements)) do
    local is_connected = builder:connect_with_fallback(fallback_area, function()
      return connect_settlement(builder, site, side_width)
    end)
    if not is_connected then
      rmg.fail(("no path connects the settlement %s to the routes"):format(site.name))
    end
  end
  for _ = 1, 2 * params.roads.routes do
    if not builder:connect_components(main_width) then
      break
    end
  end
  local occupied = shapes.get_cells(map, "settlements"):grow(plan.ROAD_CLEARANCE + 2)
  for _, hill in ipairs(features.list_originals(map.data.hills)) do
    if hill.entrances[1] and not hill.pedestal and math.random() < params.roads.secondary then
      local line = add_spur(builder, hill, side_width, occupied)
      if line then
        occupied = occupied | map:line(line, 2 * RoadBuilder.MERGE_DISTANCE):with_copies()
      end
    end
  end
  local bridges = create_bridges(map, params)
  paint_roads(map, builder.roads, bridges)
  map.data.bridges = bridges
  map.data.roads = features.list_with_twins(map, builder.roads)
end
