-- Builds the road network incrementally: each new road is connected to the existing ones at both ends.
local features = require "battlefield.features"
local geometry = require "battlefield.geometry"
local lists = require "battlefield.lists"
local plan = require "battlefield.plan"
local rmg = require "rmg"

---@class battlefield.RoadBuilder
---@field map rmg.Map
---@field routable rmg.Mask the cells that a road's centre line may cross
---@field regions rmg.Mask[] the connected components of `routable`
---@field center_lines { points: rmg.Line, cells: rmg.Mask }[] one for each road and each twin
---@field junction_cells rmg.Mask the cells of the centre lines where a junction may be
---@field interior rmg.Mask the cells that are far enough from the map's edge for a junction
---@field roads battlefield.Feature[] without twins
local RoadBuilder = {}
RoadBuilder.__index = RoadBuilder

---A new road that comes within this distance of another merges into it instead of running parallel to it.
RoadBuilder.MERGE_DISTANCE = 7
local ROUTE_BEND_AMPLITUDE = 4
local CONNECTOR_BEND_AMPLITUDE = 6
local MIN_REGION_AREA = 40

---The direction in which one end of a section continues to the network.
---@class battlefield.Connection
---@field heading? number the initial heading
---@field target rmg.Point the connector leads to the junction cell nearest to this point

---@param routable rmg.Mask
---@return rmg.Mask[]
local function find_regions(routable)
  return routable:without_specks(MIN_REGION_AREA):components()
end

---@param map rmg.Map
---@param routable rmg.Mask
---@return battlefield.RoadBuilder
function RoadBuilder.new(map, routable)
  return setmetatable({
    map = map,
    routable = routable,
    regions = find_regions(routable),
    center_lines = {},
    junction_cells = map:mask(),
    interior = plan.get_interior(map, 7),
    roads = {},
  }, RoadBuilder)
end

---@param role string
---@param width number
---@param points rmg.Line
---@return battlefield.Feature road
function RoadBuilder:add_road(role, width, points)
  local road = { role = role, width = width, points = geometry.round_line(points) }
  table.insert(self.roads, road)
  for _, copy in ipairs(features.list_with_twins(self.map, { road })) do
    local cells = self.map:line(copy.points, 2)
    table.insert(self.center_lines, { points = copy.points, cells = cells })
    self.junction_cells = self.junction_cells | (cells & self.interior)
  end
  return road
end

---Returns the centre lines that intersect `cells`.
---@param cells rmg.Mask
---@return table[]
function RoadBuilder:find_intersecting_lines(cells)
  return lists.filter(self.center_lines, function(line)
    return line.cells:meets(cells)
  end)
end

---Returns the point nearest to `cell` on the centre lines that pass through it.
---@param cell rmg.Cell
---@return rmg.Point
function RoadBuilder:snap_to_center_line(cell)
  return (plan.find_nearest_point(self.map, cell, self:find_intersecting_lines(self.map:mask(cell))))
end

---Returns `line` with a random smooth lateral offset, which fades to zero at both ends.
---@param line rmg.Line
---@param amplitude number
---@return rmg.Line
local function add_bends(line, amplitude)
  local wave = geometry.create_random_wave(rmg.between(12, 20))
  local result = {}
  for index, point in ipairs(line) do
    local fade = math.min(1, (index - 1) / 5, (#line - index) / 5)
    local offset = amplitude * fade * fade * (3 - 2 * fade) * wave(index)
    result[index] = geometry.move_point(point, geometry.get_heading(line, index) + 90, offset)
  end
  return result
end

---Adds a planned route, with bends in the legs that need not be straight.
---@param route table an entry of `map.data.routes`
---@param width number
function RoadBuilder:add_route(route, width)
  local points = {}
  local pending = {}
  for index, leg in ipairs(route.legs) do
    geometry.extend_line(pending, table.move(route.points, leg.first, leg.last, 1, {}))
    -- Two curved legs are treated as one if an authored object blocks the point where they meet.
    local next_leg = route.legs[index + 1]
    local can_merge = not leg.straight and next_leg and not next_leg.straight
    if not can_merge or self.routable:has(geometry.round_to_cell(pending[#pending])) then
      local curved = not leg.straight and self.map:detour(add_bends(pending, ROUTE_BEND_AMPLITUDE), self.routable)
      geometry.extend_line(points, curved or pending)
      pending = {}
    end
  end
  self:add_road("route", width, points).route = route.route
end

---Returns `line`, ended with a junction where it first comes within `MERGE_DISTANCE` of `road_cells`.
---@param line rmg.Line
---@param road_cells rmg.Mask
---@return rmg.Line
function RoadBuilder:merge_into_roads(line, road_cells)
  local map = self.map
  local merge_area = (road_cells & map:line(line, 2 * self.MERGE_DISTANCE + 2)):grow(self.MERGE_DISTANCE)
  for index = 2, #line - 2 do
    if merge_area:has(geometry.round_to_cell(line[index])) then
      local cell = road_cells:nearest(geometry.round_to_cell(line[index + 1])) --[[@as rmg.Cell]]
      local last_segment = { line[index], self:snap_to_center_line(cell) }
      if (map:line(last_segment) - self.routable):is_empty() then
        return geometry.extend_line(table.move(line, 1, index, 1, {}), last_segment)
      end
    end
  end
  return line
end

---Returns a line from `from` to the first road that it meets in the same region, or nil if there is no path.
---@param from rmg.Point
---@param connection battlefield.Connection
---@return rmg.Line?
function RoadBuilder:find_connector(from, connection)
  local map = self.map
  local start_cells = map:disc(from, 2)
  local region = lists.filter(self.regions, function(candidate)
    return candidate:meets(start_cells)
  end)[1]
  local target = region and (self.junction_cells & region):nearest(geometry.round_to_cell(connection.target))
  if not target then
    return nil
  end
  local curve = geometry.create_curve(from, connection.heading, self:snap_to_center_line(target), nil)
  local line = map:detour(add_bends(curve, CONNECTOR_BEND_AMPLITUDE), self.routable)
  if not line then
    return nil
  end
  for _, road in ipairs(self:find_intersecting_lines(map:line(line, 2))) do
    local crossing = map:crossings(line, road.points)[1]
    if crossing then
      line = table.move(line, 1, crossing.segment, 1, {})
      line[#line + 1] = crossing.at
    end
  end
  return self:merge_into_roads(line, self.junction_cells & region)
end

---Returns `section` extended to the network at both ends, or nil if either end has no path.
---@param section rmg.Line
---@param start_connection? battlefield.Connection nil if the section starts on a road
---@param end_connection battlefield.Connection
---@return rmg.Line?
function RoadBuilder:connect_section(section, start_connection, end_connection)
  ---@type rmg.Line?
  local prefix = { section[1] }
  if start_connection then
    prefix = self:find_connector(section[1], start_connection)
  end
  local suffix = prefix and self:find_connector(section[#section], end_connection)
  if not (prefix and suffix) then
    return nil
  end
  return geometry.extend_line(geometry.extend_line(geometry.reverse_line(prefix), section), suffix)
end

---Adds the result of `connect_section` as a road, and returns whether there was a path.
---@param role string
---@param width number
---@param section rmg.Line
---@param start_connection? battlefield.Connection
---@param end_connection battlefield.Connection
---@return boolean
function RoadBuilder:add_section(role, width, section, start_connection, end_connection)
  local points = self:connect_section(section, start_connection, end_connection)
  if points and geometry.get_length(points) > 1 then
    self:add_road(role, width, points)
  end
  return points ~= nil
end

---Adds a road with a straight section through `pose`, and returns whether there was a path.
---@param role string
---@param width number
---@param pose { at: rmg.Point, rotation: number }
---@param half_length number
---@param is_central? boolean whether to add only the rear half, whose twin is the front half
---@return boolean
function RoadBuilder:add_straight_section(role, width, pose, half_length, is_central)
  local to_map = geometry.create_transform(pose.at, pose.rotation)
  local section = geometry.create_straight_line(to_map(is_central and 0 or half_length, 0), to_map(-half_length, 0))
  local front = not is_central and { heading = pose.rotation, target = to_map(half_length + 40, 0) } or nil
  local rear = { heading = pose.rotation + 180, target = to_map(-half_length - 40, 0) }
  return self:add_section(role, width, section, front, rear)
end

---Calls `connect`, and if it finds no path, calls it again with `fallback_area` as the routable cells.
---@param fallback_area rmg.Mask
---@param connect fun(): boolean
---@return boolean is_connected
function RoadBuilder:connect_with_fallback(fallback_area, connect)
  if connect() then
    return true
  end
  local routable, regions = self.routable, self.regions
  self.routable, self.regions = fallback_area, find_regions(fallback_area)
  local is_connected = connect()
  self.routable, self.regions = routable, regions
  return is_connected
end

---Connects the first road's component of the network to another component with a short road. The network can be
---disconnected when routes are too close together for a planned link.
---@param width number
---@return boolean added false if the network is already connected, or if there is no path
function RoadBuilder:connect_components(width)
  local map = self.map
  local lines = {}
  for index, line in ipairs(self.center_lines) do
    lines[index] = line.points
  end
  local components = map:network(lines, plan.CONTACT_TOLERANCE).line_parts
  local main_lines = {}
  local main_masks = {}
  local other_lines = {}
  for index, line in ipairs(self.center_lines) do
    if components[index] == components[1] then
      table.insert(main_lines, line)
      table.insert(main_masks, line.cells)
    else
      table.insert(other_lines, line)
    end
  end
  if #other_lines == 0 then
    return false
  end
  for _, region in ipairs(self.regions) do
    local main_cells = region & self.junction_cells & map:mask(main_masks)
    local other_cells = (region & self.junction_cells) - main_cells
    local start = not other_cells:is_empty() and main_cells:nearest(other_cells)
    if start then
      local from = plan.find_nearest_point(map, start, main_lines)
      local to = plan.find_nearest_point(map, other_cells:nearest(start) --[[@as rmg.Cell]], other_lines)
      local line = map:detour(geometry.create_straight_line(from, to), self.routable)
      if line then
        self:add_road("link", width, line)
        return true
      end
    end
  end
  return false
end

return RoadBuilder
