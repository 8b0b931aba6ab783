-- The `water` stage adds rivers in the valleys that the layout reserved, the sea, lakes along the edges, and the moat.
local AreaAllocator = require "battlefield.area_allocator"
local biomes = require "battlefield.biomes"
local features = require "battlefield.features"
local flooding = require "battlefield.flooding"
local geometry = require "battlefield.geometry"
local lists = require "battlefield.lists"
local names = require "battlefield.names"
local plan = require "battlefield.plan"
local rmg = require "rmg"
local shapes = require "battlefield.shapes"

local MAX_LAKE_ATTEMPTS = 150
---Before this attempt, a lake is only tried on a flank.
local FIRST_ANY_EDGE_ATTEMPT = 40
---The vertices on each side of a bridge at which a river has no meanders. They span the reach of its flood.
local STRAIGHT_VERTEX_COUNT = 6
local FADE_VERTEX_COUNT = 5
---The amplitudes of meanders that are tried, as fractions of the widest that fits the valley.
local MEANDER_FRACTIONS = { 1, 0.8, 0.6, 0.4, 0.2, 0 }

---Returns the centre line of `boundary`, displaced by `amplitude` times `wave`. It is straight at every crossing, so
---that the bridges of a locked `roads` stage still fit.
---@param map rmg.Map
---@param boundary table
---@param wave fun(index: number): number
---@param amplitude number
---@return rmg.Line
local function create_meanders(map, boundary, wave, amplitude)
  local u_bearing = plan.get_frame(map).rotation
  local center_line = boundary.points
  local points = {}
  for index, point in ipairs(center_line) do
    local fade = 1
    for _, crossing in ipairs(boundary.crossings) do
      fade = math.min(fade, math.max(0, math.abs(index - crossing.place) - STRAIGHT_VERTEX_COUNT) / FADE_VERTEX_COUNT)
    end
    local offset = boundary.central and (wave(index) - wave(#center_line + 1 - index)) / 2 or wave(index)
    points[index] = geometry.move_point(point, u_bearing, amplitude * offset * fade * fade * (3 - 2 * fade))
  end
  return points
end

---Returns the cells of the roads that will lead to the bridges of `boundary`, without the decks.
---@param map rmg.Map
---@param boundary table
---@param river_width number
---@return rmg.Mask
local function rasterize_approaches(map, boundary, river_width)
  local half_length = boundary.valley + plan.APPROACH_LENGTH
  return shapes.rasterize_all(map, boundary.crossings, function(_, crossing)
    local to_map = geometry.create_transform(crossing.at, crossing.rotation)
    local deck = { at = crossing.at, rotation = crossing.rotation, span = river_width, width = plan.MIN_BRIDGE_WIDTH }
    return map:line({ to_map(-half_length, 0), to_map(half_length, 0) }, 3) - shapes.rasterize_bridge(map, deck)
  end)
end

---Returns a river in the valley of `boundary`, with the widest meanders whose flood stays near the valley and off the
---bridges' approaches.
---@param map rmg.Map
---@param params table
---@param boundary table
---@return battlefield.Feature
local function create_river(map, params, boundary)
  local width = math.min(params.water.river_width * boundary.width_factor, (boundary.valley - 1.6) / 0.81)
  width = rmg.round(width * 10) / 10
  local half_width = shapes.get_river_half_width(width)
  local wave = geometry.create_random_wave(rmg.between(16, 22) + width / 2)
  local dry_land = ~map:line(boundary.points, 2 * (boundary.valley + flooding.VALLEY_MARGIN))
    | rasterize_approaches(map, boundary, width)
  local points
  for _, fraction in ipairs(MEANDER_FRACTIONS) do
    points = create_meanders(map, boundary, wave, fraction * (boundary.valley - half_width - 0.5))
    if not dry_land:meets(flooding.rasterize_flood(map, { points = points, width = width })) then
      break
    end
  end
  local authored_cells = map:mask(features.list_authored_objects(map)):with_copies()
  if not authored_cells:is_empty() then
    points = map:detour(points, ~authored_cells:grow(half_width + 2)) or points
  end
  return {
    points = geometry.round_line(points),
    width = width,
    central = boundary.central,
    crossings = boundary.crossings,
  }
end

---Returns the sea as overlapping lakes along the coast's edge, or an empty list if the layout has no coast.
---@param map rmg.Map
---@return battlefield.Feature[]
local function create_sea(map)
  local coast = map.data.field.coast
  if not coast then
    return {}
  end
  local frame = plan.get_frame(map)
  local count = math.ceil(frame.length / 150) + 1
  local lakes = {}
  for index = 1, count do
    local center = frame.to_map(frame.length * ((index - 1) / (count - 1) - 0.5), coast.side * frame.breadth / 2)
    local width = frame.length / (count - 1) * rmg.between(1.6, 2)
    local depth = 2 * coast.depth * rmg.between(0.68, 0.92)
    lakes[index] = { role = "sea", at = center, rotation = frame.rotation, width = width, depth = depth }
  end
  return lakes
end

---Returns a lake over one end of `river`, shrunk until it avoids `occupied`, or nil if that makes it too small.
---@param map rmg.Map
---@param river battlefield.Feature
---@param occupied rmg.Mask
---@return battlefield.Feature?
local function create_terminal_lake(map, river, occupied)
  local frame = plan.get_frame(map)
  local coast = map.data.field.coast
  local is_at_start = coast and coast.side > 0 or not coast and math.random() < 0.5
  local size = rmg.between(56, 76) * frame.scale
  local half_width = shapes.get_river_half_width(river.width)
  local lake = {
    role = "tarn",
    at = river.points[is_at_start and 3 or #river.points - 2],
    rotation = frame.rotation,
    width = 2 * half_width + 0.7 * size,
    depth = size + half_width,
  }
  while lake.width > 2 * half_width + 6 and lake.depth > 28 do
    if not occupied:meets(shapes.rasterize_lake(map, lake)) then
      return lake
    end
    lake.width = lake.width - 4
    lake.depth = lake.depth - 4
  end
end

---Returns a lake on a flank or, if none fits there, on any edge. Returns nil if no attempt fits.
---@param map rmg.Map
---@param allocator battlefield.AreaAllocator
---@return battlefield.Feature?
local function create_edge_lake(map, allocator)
  local frame = plan.get_frame(map)
  for attempt = 1, MAX_LAKE_ATTEMPTS do
    local scale = frame.scale * math.max(0.4, 1.15 - attempt / 120)
    local lake = { role = "lake", width = rmg.between(48, 84) * scale, depth = rmg.between(36, 56) * scale }
    local edge_fraction = rmg.between(-0.48, 0.48)
    local side = rmg.choose { -1, 1 }
    local inset = lake.depth * rmg.between(0.15, 0.42)
    if attempt < FIRST_ANY_EDGE_ATTEMPT or attempt % 2 == 0 then
      lake.at = frame.to_map(edge_fraction * frame.length, side * (frame.breadth / 2 - inset))
      lake.rotation = frame.rotation
    else
      lake.at = frame.to_map(side * (frame.length / 2 - inset), edge_fraction * frame.breadth)
      lake.rotation = frame.rotation + 90
    end
    lake.rotation = lake.rotation + rmg.between(-20, 20)
    local is_center_free = not allocator.occupied:has(geometry.round_to_cell(lake.at))
    if is_center_free and allocator:try_allocate(shapes.rasterize_lake(map, lake)) then
      return lake
    end
  end
end

---Shortens `river` to its longest section outside the sea and the terminal lakes.
---@param map rmg.Map
---@param river battlefield.Feature
---@param lakes battlefield.Feature[]
local function trim_river(map, river, lakes)
  local land = map.all
  for _, lake in ipairs(lakes) do
    if lake.role ~= "lake" then
      land = land - shapes.rasterize_lake(map, lake)
    end
  end
  local sections = map:clip(river.points, land)
  table.sort(sections, function(a, b)
    return #a > #b
  end)
  river.points = geometry.round_line(sections[1])
end

---@param map rmg.Map
---@param params table
---@param rivers battlefield.Feature[]
---@param lakes battlefield.Feature[]
local function paint_water(map, params, rivers, lakes)
  local shore_width = biomes.get_biome(params).shore_width
  local lake_cells = shapes.rasterize_all(map, lakes, shapes.rasterize_lake)
  local water = shapes.rasterize_all(map, rivers, shapes.rasterize_river) | lake_cells
  local shore = water:grow(shore_width / 2) | lake_cells:grow(shore_width)
  map:paint((shore & map:walkable()) - shapes.get_cells(map, "hills"), biomes.get_tile_names(params).shore)
  water = water - map:mask(features.list_authored_objects(map)):with_copies()
  local land = ~water
  map:paint(water, "shallows")
  map:paint(water - land:grow(3), "water")
  map:paint(lake_cells - land:grow(16), "deep_water")
end

---Returns the cells that no lake may cover.
---@param map rmg.Map
---@return rmg.Mask
local function get_reserved_cells(map)
  local bridge_approaches = {}
  for _, boundary in ipairs(map.data.boundaries) do
    for _, crossing in ipairs(boundary.crossings or {}) do
      table.insert(bridge_approaches, shapes.rasterize_box(map, crossing, boundary.valley + plan.OBSTACLE_GAP, 14))
    end
  end
  local obstacles = shapes.get_cells(map, "hills") | shapes.rasterize_all(map, map.data.sites, shapes.rasterize_site)
  local reserved = obstacles:grow(plan.OBSTACLE_GAP - 2) | map:kept():grow(8) | plan.get_road_corridors(map, 12)
  return (reserved | map:mask(bridge_approaches)):with_copies()
end

---@type rmg.StageFunction
return function(map, params)
  local reserved = get_reserved_cells(map)
  local lakes = create_sea(map)
  local rivers = {}
  local remaining_rivers = params.water.rivers
  for _, boundary in ipairs(features.list_originals(map.data.boundaries)) do
    if boundary.valley and remaining_rivers > 0 then
      local river = create_river(map, params, boundary)
      rivers[#rivers + 1] = river
      remaining_rivers = remaining_rivers - (boundary.central and 1 or map.copies)
      if math.random() >= params.water.edge_to_edge and not (map.turned and map.data.field.coast) then
        local other_valleys = plan.get_water_reserve(map) - map:line(boundary.points, 2 * boundary.valley + 2)
        local occupied = reserved | other_valleys | shapes.rasterize_all(map, lakes, shapes.rasterize_lake)
        local lake = create_terminal_lake(map, river, occupied)
        if lake then
          lakes[#lakes + 1] = lake
        end
      end
    end
  end
  local water = plan.get_water_reserve(map) | shapes.rasterize_all(map, lakes, shapes.rasterize_lake)
  local allocator = AreaAllocator.new(map, reserved | water:grow(10), 8)
  for _ = 1, params.water.lakes do
    local lake = create_edge_lake(map, allocator)
    if lake then
      lakes[#lakes + 1] = lake
    end
  end
  for _, site in ipairs(features.list_originals(map.data.sites)) do
    if site.moat then
      rivers[#rivers + 1] = shapes.create_moat(site)
    end
  end
  paint_water(map, params, rivers, lakes)

  lakes = features.list_with_twins(map, lakes)
  local generate_name = names.create_generator("rivers")
  rivers = features.list_with_twins(map, rivers)
  -- A moat is the only river that has a `shape`. In the game, a twin lake's shore is not the image of the original's.
  for _, river in ipairs(lists.filter_by(rivers, "shape", nil)) do
    trim_river(map, river, lakes)
    river.name, river.id = generate_name()
  end
  map.data.rivers = rivers
  map.data.lakes = lakes
end
